// Tests bpa/plan.hpp. Paths are judged by geometry worked out here, not by libbpa.
#include "bpa/plan.hpp"
#include "support/expect.hpp"
#include "support/random.hpp"

namespace {

using bpa::plan::Configuration;
using bpa::plan::Path;
using bpa::plan::Planner;
using bpa::plan::SceneChecker;
using bpa::plan::Space;
using support::Vec3;

size_t allocations = 0;

// A ball on a slide that turns without end, and a wall 1 mm thick across its way.
struct Turret {
  Turret() {
    scene.add_robot(R"(<robot name="turret"><link name="base"/><link name="boom"/>
      <link name="tip"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
      <joint name="turn" type="continuous"><parent link="base"/><child link="boom"/>
        <axis xyz="0 0 1"/></joint>
      <joint name="slide" type="prismatic"><parent link="boom"/><child link="tip"/>
        <axis xyz="1 0 0"/><limit lower="0" upper="1" effort="1" velocity="1"/></joint></robot>)");
    scene.add("wall", bpa::Tree::box(1, 0.001, 1), {0.7, 0, 0});
  }
  static double gap(const Configuration& at) {
    const double x = at[1] * std::cos(at[0]), y = at[1] * std::sin(at[0]);
    return std::hypot(std::max(0.0, 0.2 - x), std::max(0.0, std::abs(y) - 0.0005)) - 0.05;
  }

  bpa::Scene scene;
  const Configuration start{-1, 0.9}, goal{7, 0.9};
};

template <class Visit>
void sample_path(const Space& space, const Path& path, Visit visit) {
  Configuration at(space.size());
  for (size_t i = 1; i < path.size(); ++i) {
    for (int step = 0; step <= 1000; ++step) {
      space.interpolate(path[i - 1].data(), path[i].data(), step / 1000.0, at.data());
      visit(at);
    }
  }
}

double length(const Space& space, const Path& path) {
  double sum = 0;
  for (size_t i = 1; i < path.size(); ++i) sum += space.distance(&path[i - 1][0], &path[i][0]);
  return sum;
}

void joints_keep_their_margin_and_limits() {
  const Turret turret;
  const Space space(turret.scene.joints(0));
  bpa::Options options;
  options.margin = 0.02;
  const SceneChecker checker(turret.scene, space, options);
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Planner planner(space, {600, 0, 30, seed});
    const Path found = planner.search(checker, turret.start, turret.goal);
    Path path = found;
    planner.shorten(checker, path);
    EXPECT(length(space, path) < length(space, found));
    EXPECT(path == planner.solve(checker, turret.start, turret.goal));
    for (const Path& each : {found, path}) {
      EXPECT(each.front() == turret.start && each.back() == turret.goal);
      sample_path(space, each, [](const Configuration& at) {
        EXPECT(Turret::gap(at) > 0.02 && at[1] >= 0 && at[1] <= 1);
      });
    }
  }
}

support::Pose pose_of(const Configuration& c) {
  return {{c[0], c[1], c[2]}, {c[3], c[4], c[5], c[6]}};
}

void a_body_moves_as_a_sweep_does() {
  const Space space({0, {-1, -1, -1}, {1, 1, 1}, 0.5});
  support::Random random(1);
  const auto draw = [&] {
    const auto [p, q] = random.pose(1);
    return Configuration{p.x, p.y, p.z, q.x, q.y, q.z, q.w};
  };
  for (int i = 0; i < 100; ++i) {
    const Configuration from = draw(), to = i == 0 ? from : draw();
    Configuration at(7);
    space.interpolate(from.data(), to.data(), 0.3, at.data());
    const Vec3 point{1, 2, 3};
    EXPECT(support::length(pose_of(at) * point -
                           support::interpolate(pose_of(from), pose_of(to), 0.3) * point) < 1e-7);
  }
}

// A rod must turn to pass between two half-walls, also far from the origin.
void a_rod_goes_through_a_slot(double x) {
  bpa::Scene scene;
  const uint32_t rod = scene.add("rod", bpa::Tree::capsule(0.02, 1));
  for (const double z : {-5.15, 5.15}) scene.add("", bpa::Tree::box(0.01, 10, 10), {x, 0, z});
  const Space space({rod, {x - 1, -1, -1}, {x + 1, 1, 1}, 0.52});
  const Configuration start{x - 0.8, 0, 0, 0, 0, 0, 1}, goal{x + 0.8, 0, 0, 0, 0, 0, -2};
  const Path path = Planner(space, {600}).solve(SceneChecker(scene, space), start, goal);
  EXPECT(path.size() > 2 && path.front() == start && path.back()[6] == -1);
  sample_path(space, path, [&](const Configuration& at) {
    const Vec3 a = pose_of(at) * Vec3{0, 0, -0.5}, b = pose_of(at) * Vec3{0, 0, 0.5};
    if ((a.x < x) != (b.x < x))
      EXPECT(std::abs(a.z + (b.z - a.z) * (x - a.x) / (b.x - a.x)) < 0.15);
  });
}

void half_a_turn_gets_a_waypoint() {
  bpa::Scene scene;
  const Space space({scene.add("", bpa::Tree::sphere(1)), {0, 0, 0}, {0, 0, 0}, 1});
  const Configuration start{0, 0, 0, 0, 0, 0, 1}, goal{0, 0, 0, 1, 0, 0, 0};
  EXPECT(Planner(space).solve(SceneChecker(scene, space), start, goal).size() == 3);
}

// Any class with the two calls is a checker. This one has a wall at 0 with no way round.
struct Divided {
  bool state_is_clear(const double*) const { return true; }
  bool edge_is_clear(const double* from, const double* to) {
    if (++edges == most_edges) throw std::runtime_error("enough");
    return from[0] * to[0] > 0;
  }
  size_t most_edges, edges = 0;
};

void a_search_gives_up_and_allocates_nothing_a_step() {
  const Turret turret;
  const Space space(turret.scene.joints(0));
  EXPECT(Planner(space, {0.01}).solve(Divided{0}, turret.start, turret.goal).empty());
  Planner planner(space, {600});
  const auto allocations_for = [&](size_t edges) {
    const size_t before = allocations;
    EXPECT_THROWS("enough", planner.solve(Divided{edges}, turret.start, turret.goal));
    return allocations - before;
  };
  allocations_for(3000);
  EXPECT(allocations_for(3000) == allocations_for(2));
}

void a_search_gives_up_among_tiny_steps() {
  const Turret turret;
  // Were the clock read only between connections, one would take millions of steps.
  Planner planner(Space(turret.scene.joints(0)), {0.001, 1e-8});
  EXPECT(planner.solve(Divided{5000000}, turret.start, turret.goal).empty());
}

void vast_limits_stand_for_none() {
  const Turret turret;
  const bpa::Span<bpa_joint> given = turret.scene.joints(0);
  const auto solve = [&](double limit) {
    std::vector<bpa_joint> joints(given.begin(), given.end());
    joints[0] = {"turn", -limit, limit, joints[0].id, BPA_REVOLUTE};
    const Space space(joints);
    return Planner(space).solve(SceneChecker(turret.scene, space), turret.start, turret.goal);
  };
  const Path wanted = solve(bpa::unlimited);
  EXPECT(!wanted.empty());
  for (const double limit : {999999.0, 1e16, 1.79769e308}) EXPECT(solve(limit) == wanted);
}

void bad_input_is_named() {
  const Turret turret;
  const Space space(turret.scene.joints(0));
  const auto solve = [&](const Configuration& start, const Configuration& goal) {
    return Planner(space).solve(SceneChecker(turret.scene, space), start, goal);
  };
  EXPECT_THROWS("the start needs 2 values", solve({0}, turret.goal));
  EXPECT_THROWS("at the goal, slide must stay between", solve(turret.start, {1, 1.1}));
  EXPECT_THROWS("at the start, turn must stay", solve({NAN, 0}, turret.goal));
  EXPECT_THROWS("the start is not clear", solve({0, 0.9}, turret.goal));
  EXPECT_THROWS("the goal is not clear", solve(turret.start, {0, 0.9}));
  EXPECT_THROWS("tolerance", Planner(space).solve(SceneChecker(turret.scene, space, {}, -1),
                                                  turret.start, turret.goal));
  EXPECT_THROWS("range", Planner(space, {1, -1}));
  EXPECT_THROWS("seconds", Planner(space, {NAN}));
  EXPECT_THROWS("a joint or a body", Planner(Space(bpa::Span<bpa_joint>())));
  EXPECT_THROWS("reach", Space({0, {0, 0, 0}, {1, 1, 1}, 0}));
  EXPECT_THROWS("the body's y has a lower limit", Space({0, {0, 2, 0}, {1, 1, 1}, 1}));
  const Space free({0, {0, 0, 0}, {1, 1, 1}, 1});
  const Configuration zero(7);
  EXPECT_THROWS("quaternion", Planner(free).solve(Divided{0}, zero, zero));
}

}  // namespace

// Kept out of line, where GCC would take free() for a mismatch with new.
[[gnu::noinline]] void* operator new(size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }

int main() {
  joints_keep_their_margin_and_limits();
  a_body_moves_as_a_sweep_does();
  a_rod_goes_through_a_slot(0);
  a_rod_goes_through_a_slot(5e6);
  half_a_turn_gets_a_waypoint();
  a_search_gives_up_and_allocates_nothing_a_step();
  a_search_gives_up_among_tiny_steps();
  vast_limits_stand_for_none();
  bad_input_is_named();
}
