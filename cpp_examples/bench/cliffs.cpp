// Inputs that should cost about as much as a plain one that differs in nothing that matters.
#include "bench/bodies.hpp"
#include "bench/cliff_table.hpp"
#include "robots/robot.hpp"

namespace bench {
namespace {

using robots::State;

constexpr size_t kProblems = 7;
constexpr double kRoomSide = 8;
// A place in the Alps, in UTM coordinates.
constexpr Vec3 kFarOff{500'000, 5'200'000, 1000};

bpa::Tree build(const Mesh& mesh, uint32_t flags = 0) {
  return bpa::Tree(MeshInput(mesh).view(flags));
}

bpa::Tree build(const std::vector<Vec3>& points) {
  return bpa::Tree(bpa::cloud(Mesh{points, {}}.vertices_f32(), 0.002));
}

Mesh six_slabs() {
  Mesh room;
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 sides{kRoomSide, kRoomSide, kRoomSide}, centre;
    sides[axis] = 0.1;
    for (const double side : {-1, 1}) {
      centre[axis] = side * (kRoomSide + sides[axis] + 0.01) / 2;
      room.append(support::make_box(sides), {centre});
    }
  }
  return room;
}

// A robot among each problem's obstacles, with uniform states and edges of 1 rad from clear ones.
class Arm {
 public:
  using Scenes = std::vector<bpa::Scene>;

  Arm(robots::Workload workload, size_t cases) : workload_(std::move(workload)) {
    const robots::Robot& robot = workload_.robot;
    for (const auto& problem : workload_.problems) plain.push_back(robot.among(problem.obstacles));
    support::Random random(10);
    while (states_.size() < cases) {
      const bpa::Scene& scene = scene_of(plain, states_.size());
      states_.push_back(robot.uniform_state(random));
      State from = robot.uniform_state(random);
      while (scene.query(state(from))) from = robot.uniform_state(random);
      edges_.emplace_back(from, robots::step_from(from, 1, random));
    }
  }

  Scenes with(const bpa::Tree& tree, const bpa::Pose& pose = {}) const {
    Scenes scenes = plain;
    for (bpa::Scene& scene : scenes) scene.add("", tree, pose);
    return scenes;
  }

  Scenes with_floor_margin(double margin) const {
    Scenes scenes = plain;
    for (bpa::Scene& scene : scenes) {
      const uint32_t floor = scene.add("", bpa::Tree::halfspace(), {0, 0, -3});
      scene.pair_margin(floor, workload_.robot.joint_ids.back(), margin);
    }
    return scenes;
  }

  Scenes moved_by(Vec3 shift) const {
    Scenes scenes;
    for (robots::Problem problem : workload_.problems) {
      for (auto& obstacle : problem.obstacles) obstacle.pose = shifted(obstacle.pose, shift);
      scenes.push_back(workload_.robot.among(problem.obstacles));
      scenes.back().move({kRoot, bpa::Pose(shift.x, shift.y, shift.z)});
    }
    return scenes;
  }

  Contender query(const Scenes& scenes, const bpa::Options& options = {}) const {
    return {"", [=](size_t i) { return scene_of(scenes, i).query(state(states_[i]), options); }};
  }

  Contender sweep(const Scenes& scenes, const bpa::Options& options = {}) const {
    return {"", [=](size_t i) {
              const auto& [from, to] = edges_[i];
              return scene_of(scenes, i).sweep(state(from), state(to), options);
            }};
  }

  // The same states, as the world pose of each link that the joints move.
  Contender query_by_poses() const {
    const bpa::Scene& robot = workload_.robot.scene;
    const uint32_t after_links = bpa::Scene(robot).add("", nullptr);
    std::vector<uint32_t> links;
    for (uint32_t link = kRoot; link < after_links; ++link) {
      const bpa::Pose a = robot.body(link).pose, b = robot.body(link, state(states_[0])).pose;
      if (!std::equal(a.orientation, a.orientation + 4, b.orientation)) links.push_back(link);
    }
    std::vector<std::vector<bpa_pose>> poses;
    for (const State& values : states_) {
      poses.emplace_back();
      for (const uint32_t link : links)
        poses.back().push_back(robot.body(link, state(values)).pose);
    }
    return {"", [=](size_t i) { return scene_of(plain, i).query({links, poses[i]}); }};
  }

  Scenes plain;

 private:
  // The robot is the first thing in its scene.
  static constexpr uint32_t kRoot = 0;

  // A planner stays in one scene for a while.
  static const bpa::Scene& scene_of(const Scenes& scenes, size_t i) {
    return scenes[i / 16 % scenes.size()];
  }
  bpa::State state(const State& values) const { return {workload_.robot.joint_ids, values}; }

  robots::Workload workload_;
  std::vector<State> states_;
  std::vector<std::pair<State, State>> edges_;
};

// Bodies on a grid, each of which every state turns. None touch.
Contender crowd_query(const Body& body, size_t count) {
  constexpr size_t kStates = 16, kRow = 7;
  const auto scene = std::make_shared<bpa::Scene>();
  std::vector<uint32_t> ids;
  while (ids.size() < count) ids.push_back(scene->add("", body.tree));
  support::Random random(11);
  std::vector<std::vector<bpa_pose>> poses(kStates);
  for (auto& state : poses) {
    for (size_t i = 0; i < count; ++i) {
      const size_t x = i % kRow, y = i / kRow % kRow, z = i / kRow / kRow;
      const Vec3 place = Vec3{1.0 * x, 1.0 * y, 1.0 * z} * 1.5 * body.bounds.diagonal();
      state.push_back(peers::to_bpa({place, random.rotation()}));
    }
  }
  return {"", [=](size_t i) { return scene->query({ids, poses[i % kStates]}); }};
}

void bench_robot_cliffs(Run& run) {
  CliffTable table(run, "cliff-robot",
                   "A robot's uniform states and 1 rad edges, with one thing changed that is far "
                   "away or should not matter. The crowd's ratio is for each body.");
  table.add("300 moving bodies, against 250", [&] {
    const Body& body = link_couple(run).a();
    return Cliff{run.cases, crowd_query(body, 250), crowd_query(body, 300), Answers::same, 1.2};
  });
  if (run.data_folder.empty() && run.robot_folder.empty()) return;
  std::optional<Arm> made;
  const auto arm = [&]() -> const Arm& {
    if (made) return *made;
    return made.emplace(run.data_folder.empty() ? robots::load(run.robot_folder, "xarm7", kProblems)
                                                : robots::load(run.data_folder, "panda", kProblems),
                        run.cases);
  };
  const auto add = [&](const std::string& name, const std::function<Arm::Scenes()>& scenes,
                       const bpa::Options& options = {}, Answers answers = Answers::same) {
    table.add("state, " + name, [&] {
      return Cliff{run.cases, arm().query(arm().plain), arm().query(scenes(), options), answers};
    });
    table.add("edge, " + name, [&] {
      return Cliff{run.cases, arm().sweep(arm().plain), arm().sweep(scenes(), options), answers};
    });
  };
  add("half-space 3 below", [&] { return arm().with(bpa::Tree::halfspace(), {0, 0, -3}); });
  add("room of 12 triangles",
      [&] { return arm().with(build(support::make_cube(kRoomSide), BPA_MESH_SURFACE)); });
  add("room of six slabs in one mesh", [&] { return arm().with(build(six_slabs())); });
  add("cloud of far walls", [&] {
    return arm().with(build(support::make_box({kRoomSide, kRoomSide, kRoomSide}, 130).vertices));
  });
  add("base at UTM coordinates", [&] { return arm().moved_by(kFarOff); });
  const auto with_pair_margin = [&](double margin) {
    return [&arm, margin] { return arm().with_floor_margin(margin); };
  };
  add("a link's own margin of 0.5 to a floor 3 below", with_pair_margin(0.5));
  add("a link's own margin of -0.002 to it", with_pair_margin(-0.002));
  bpa::Options wary;
  wary.self_margin = 0.001;
  add(
      "self margin of 0.001", [&] { return arm().plain; }, wary, Answers::may_differ);
  table.add("state, link poses in place of joints", [&] {
    return Cliff{run.cases, arm().query(arm().plain), arm().query_by_poses()};
  });
}

void bench_point_cliffs(Run& run) {
  CliffTable table(run, "cliff-points",
                   "`bpa_distance` from a link to a depth frame or a fine mesh, with points added "
                   "that are far away or all at one spot.");
  const auto add = [&](const std::string& name, support::Box region,
                       const std::function<std::pair<bpa::Tree, bpa::Tree>()>& make) {
    table.add(name, [&] {
      support::Random random(12);
      std::vector<bpa::Pose> poses;
      while (poses.size() < run.cases) {
        Pose pose{{}, random.rotation()};
        for (int i = 0; i < 3; ++i) pose.position[i] = random.uniform(region.min[i], region.max[i]);
        poses.emplace_back(peers::to_bpa(pose));
      }
      const auto distance = [&, &link = link_couple(run).a().tree](bpa::Tree tree) -> Contender {
        return {"", [poses, &link, kept = std::make_shared<bpa::Tree>(std::move(tree))](size_t i) {
                  return bpa::distance(*kept, {}, link, poses[i]).distance;
                }};
      };
      auto [plain, hard] = make();
      return Cliff{run.cases, distance(std::move(plain)), distance(std::move(hard))};
    });
  };
  const auto frame = [&] { return run.quick ? depth_frame(80, 60) : depth_frame(640, 480); };
  const support::Box in_view{{-0.3, -0.2, 0.4}, {0.3, 0.1, 0.8}};
  for (const int kilometres : {10, 1000}) {
    add("one stray point at " + std::to_string(kilometres) + " km", in_view, [&] {
      std::vector<Vec3> stray = frame();
      stray.push_back({0, 0, 1000.0 * kilometres});
      return std::pair(build(frame()), build(stray));
    });
  }
  add("a 10 km floor in a fine mesh", {{-0.7, -0.7, 0.4}, {0.7, 0.7, 0.6}}, [&] {
    const auto on_floor = [&](double side) {
      Mesh mesh = support::make_knot(run.quick ? 2000 : 200'000);
      mesh.append(support::make_box({side, side, 0.1}), {{0, 0, -1}});
      return build(mesh);
    };
    return std::pair(on_floor(4), on_floor(10'000));
  });
  // Pixels with no return, which many drivers put at the camera. The plain frame has one there.
  add("a third of a frame at one spot", {{-0.3, -0.3, -0.3}, {0.3, 0.3, 0.3}}, [&] {
    std::vector<Vec3> repeated = frame(), plain{Vec3{}};
    for (size_t i = 0; i < repeated.size(); ++i) {
      if (i % 3 == 0) {
        repeated[i] = {};
      } else {
        plain.push_back(repeated[i]);
      }
    }
    return std::pair(build(plain), build(repeated));
  });
}

}  // namespace

void bench_cliffs(Run& run) {
  bench_robot_cliffs(run);
  bench_point_cliffs(run);
}

}  // namespace bench
