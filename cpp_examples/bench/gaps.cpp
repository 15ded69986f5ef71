// Motions that are clear, but pass ever nearer to a surface.
#include <iostream>

#include "bench/bodies.hpp"
#include "robots/robot.hpp"

namespace bench {
namespace {

using robots::State;
using support::about;
using support::kPi;

constexpr double kGaps[] = {1e-3, 1e-4, 1e-5, 1e-6};
constexpr double kCanRadius = 0.033, kCanHeight = 0.12;
constexpr Vec3 kUp{0, 0, 1}, kBoard{1, 0.6, 0.02};

// Sweeps that must all be clear.
struct Sweeps {
  size_t count;
  Contender sweep;
};

class GapTable {
 public:
  explicit GapTable(Run& run) : run_(run) {}

  void add(const std::string& row, const std::function<Sweeps(double gap)>& make) {
    if (!run_.wants("gaps", row)) return;
    ++run_.rows;
    if (rows_++ == 0) {
      std::cout << "\n## gaps\n\nClear motions, by how near they pass: the mean time, and the "
                   "worst. A hit is Disputed.\n\n| Row | 1 mm | 100 µm | 10 µm | 1 µm | Disputed "
                   "|\n|---|--:|--:|--:|--:|--:|\n";
    }
    std::cout << "| " << row;
    size_t hits = 0;
    for (const double gap : kGaps) {
      const Sweeps sweeps = make(gap);
      const Result result = measure({sweeps.count, sweeps.sweep}, run_.seconds);
      hits += std::count_if(result.answers.begin(), result.answers.end(), is_positive);
      std::cout << " | " << format_time(result.mean) << ", " << format_time(result.worst);
    }
    std::cout << " | " << hits << " |" << std::endl;
    run_.disputed += hits;
  }

 private:
  Run& run_;
  size_t rows_ = 0;
};

using Shared = std::shared_ptr<const bpa::Tree>;

Shared share(bpa::Tree tree) { return std::make_shared<bpa::Tree>(std::move(tree)); }

Shared share(const Mesh& mesh) {
  const bpa::Span<double> coordinates(&mesh.vertices[0].x, 3 * mesh.vertices.size());
  const std::vector<double> precise(coordinates.begin(), coordinates.end());
  return share(bpa::Tree(bpa::mesh(precise, MeshInput(mesh).indices)));
}

// A closed profile of radii and heights, turned about z.
Mesh lathe(const std::vector<std::array<double, 2>>& profile, uint32_t sides) {
  Mesh mesh;
  const auto count = static_cast<uint32_t>(profile.size());
  for (uint32_t side = 0; side < sides; ++side) {
    const double angle = 2 * kPi * side / sides;
    const uint32_t own = side * count, next = (side + 1) % sides * count;
    for (uint32_t i = 0; i < count; ++i) {
      const auto [radius, z] = profile[i];
      const uint32_t j = (i + 1) % count;
      mesh.vertices.push_back({radius * std::cos(angle), radius * std::sin(angle), z});
      if (radius > 0) mesh.triangles.push_back({own + i, next + i, next + j});
      if (profile[j][0] > 0) mesh.triangles.push_back({own + i, next + j, own + j});
    }
  }
  return mesh;
}

Mesh prism(double radius, double height, uint32_t sides) {
  return lathe({{0, -height / 2}, {radius, -height / 2}, {radius, height / 2}, {0, height / 2}},
               sides);
}

// `draw` gives the first and the last pose of the mover, in the frame of the still body.
template <class Draw>
Sweeps free_sweeps(const Run& run, const Shared& still, const Shared& mover, Draw draw) {
  support::Random random(14);
  std::vector<std::array<bpa::Pose, 3>> poses;
  while (poses.size() < (run.quick ? 2 : 20)) {
    const Pose frame{random.direction(), random.rotation()};
    const std::array<Pose, 2> ends = draw(random);
    poses.push_back(
        {peers::to_bpa(frame), peers::to_bpa(frame * ends[0]), peers::to_bpa(frame * ends[1])});
  }
  return {poses.size(), {"", [=](size_t i) {
                           const auto& [frame, from, to] = poses[i];
                           return bpa::sweep(*still, frame, frame, *mover, from, to);
                         }}};
}

// A can is lifted, slid and turned, or set down, 1 mm deep in a board. Its margin leaves it the
// gap.
void add_resting(GapTable& table, const std::string& name, const Shared& board, const Shared& can) {
  constexpr double kDepth = 0.001, kRest = (kBoard.z + kCanHeight) / 2 - kDepth;
  const bpa::Pose rest(0, 0, kRest),
      aloft = peers::to_bpa({{0, 0.05, kRest + 0.1}, about(kUp, 0.2)});
  const auto add = [&](const std::string& motion, const bpa::Pose& from, const bpa::Pose& to) {
    table.add(name + ", 1 mm deep, " + motion, [&](double gap) {
      bpa::Scene scene;
      const uint32_t still = scene.add("", *board), mover = scene.add("", *can);
      scene.pair_margin(still, mover, -kDepth - gap);
      return Sweeps{8, {"", [=](size_t) { return scene.sweep({mover, from}, {mover, to}); }}};
    });
  };
  add("is lifted", rest, aloft);
  add("slides and turns", rest, peers::to_bpa({{0.3, 0.05, kRest}, about(kUp, 1)}));
  add("is set down", aloft, rest);
}

// Each still body has its top at z = 0.01.
void add_cans(GapTable& table, const Run& run) {
  const auto add = [&](const std::string& name, const Shared& still, const Shared& can) {
    for (const double turn : {0, 1}) {
      table.add(name + (turn > 0 ? ", slides and turns" : ", slides"), [&](double gap) {
        return free_sweeps(run, still, can, [&](support::Random& random) {
          const double z = (kBoard.z + kCanHeight) / 2 + gap, angle = random.uniform(0, kPi);
          return std::array{Pose{{-0.15, random.uniform(-0.1, 0.1), z}, about(kUp, angle)},
                            Pose{{0.15, random.uniform(-0.1, 0.1), z}, about(kUp, angle + turn)}};
        });
      });
    }
    add_resting(table, name, still, can);
  };
  Mesh shelf = support::make_box(kBoard);
  shelf.append(support::make_box(kBoard), {{0, 0, 0.3}});
  for (const double x : {-0.52, 0.52}) shelf.append(support::make_box({0.02, 0.6, 1}), {{x, 0, 0}});
  add("cylinder on a box", share(bpa::Tree::box(kBoard.x, kBoard.y, kBoard.z)),
      share(bpa::Tree::cylinder(kCanRadius, kCanHeight)));
  add("can of 64 sides in a shelf", share(shelf), share(prism(kCanRadius, kCanHeight, 64)));
}

void add_pegs(GapTable& table, const Run& run) {
  constexpr uint32_t kSides = 256;
  constexpr double kRadius = 0.02, kDepth = 0.04;
  const auto add = [&](const std::string& name, const Mesh& peg) {
    table.add(name + " of 256 sides turns in a bore", [&](double gap) {
      const double inner = (kRadius + gap) / std::cos(kPi / kSides), outer = 3 * kRadius;
      const Mesh bore = lathe({{inner, -kDepth}, {outer, -kDepth}, {outer, 0}, {inner, 0}}, kSides);
      return free_sweeps(run, share(bore), share(peg), [](support::Random& random) {
        const double angle = random.uniform(0, kPi);
        return std::array{Pose{{}, about(kUp, angle)}, Pose{{0, 0, -0.005}, about(kUp, angle + 1)}};
      });
    });
  };
  add("peg", prism(kRadius, kDepth, kSides));
  Mesh bolt = prism(kRadius, kDepth, kSides);
  bolt.append(prism(2 * kRadius, 0.01, 6), {{0, 0, kDepth / 2}});
  add("bolt", bolt);
}

// Two bars cross, edge to edge, and one rocks about the line between them, so that both edges tilt.
void add_rocking(GapTable& table, const Run& run) {
  table.add("an edge rolls over an edge", [&](double gap) {
    const auto bar = [](Vec3 axis, double z) {
      constexpr double kSide = 0.05;
      const Vec3 sides = Vec3{kSide, kSide, kSide} + axis * 0.5;
      const Pose pose{kUp * (z * kSide / std::sqrt(2.0)), about(axis, kPi / 4)};
      const bpa::Tree box = bpa::Tree::box(sides.x, sides.y, sides.z);
      return share(bpa::Tree::group({box}, {peers::to_bpa(pose)}));
    };
    return free_sweeps(run, bar({1, 0, 0}, -1), bar({0, 1, 0}, 1), [&](support::Random& random) {
      const Vec3 between{1, 1, 0};
      return std::array{Pose{kUp * gap, about(between, random.uniform(-0.3, -0.1))},
                        Pose{kUp * gap, about(between, random.uniform(0.1, 0.3))}};
    });
  });
}

// Edges of 1 rad, each with a box that is pushed towards a link until it is at the gap.
Sweeps passing_edges(const Run& run, const robots::Robot& robot, double gap) {
  struct Edge {
    State from, to;
    bpa::Scene scene;
  };
  const auto edges = std::make_shared<std::vector<Edge>>();
  const auto state = [ids = robot.joint_ids](const State& values) {
    return bpa::State(ids, values);
  };
  support::Random random(15);
  while (edges->size() < (run.quick ? 3 : 300)) {
    Edge edge{robot.uniform_state(random), {}, robot.scene};
    edge.to = robots::step_from(edge.from, 1, random);
    const Pose away{random.direction(), random.rotation()};
    State middle = edge.from;
    robots::interpolate(edge.from, edge.to, 0.5, middle);
    const uint32_t link = robot.joint_ids[random.below(robot.joint_ids.size())];
    const Vec3 aim = support::to_vec3(edge.scene.body(link, state(middle)).pose.position);
    const uint32_t box = edge.scene.add("", bpa::Tree::box(0.1, 0.2, 0.3));
    bpa::Options options;
    options.margin = gap;
    const auto hits_from = [&](double distance) {
      edge.scene.move({box, peers::to_bpa({aim + away.position * distance, away.rotation})});
      return edge.scene.sweep(state(edge.from), state(edge.to), options, gap / 100);
    };
    double near = 0, far = 2;
    if (hits_from(far) || !hits_from(near)) continue;
    while (far - near > gap / 20) (hits_from((near + far) / 2) ? near : far) = (near + far) / 2;
    hits_from(far);
    // Only a pass between the ends is hard.
    options.margin = 0.005;
    if (edge.scene.query(state(edge.from), options) || edge.scene.query(state(edge.to), options)) {
      continue;
    }
    edges->push_back(std::move(edge));
  }
  return {edges->size(), {"", [=](size_t i) {
                            const Edge& edge = (*edges)[i];
                            return edge.scene.sweep(state(edge.from), state(edge.to));
                          }}};
}

}  // namespace

void bench_gaps(Run& run) {
  GapTable table(run);
  add_cans(table, run);
  add_pegs(table, run);
  add_rocking(table, run);
  if (run.robot_folder.empty()) return;
  std::optional<robots::Workload> xarm;
  table.add("an xArm's edge passes a box", [&](double gap) {
    if (!xarm) xarm = robots::load(run.robot_folder, "xarm7", 1);
    return passing_edges(run, xarm->robot, gap);
  });
}

}  // namespace bench
