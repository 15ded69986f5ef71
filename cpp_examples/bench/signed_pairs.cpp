// What an optimiser asks at each step: every pair that is near, with depths for those that hit.
#include <set>

#include "bench/bodies.hpp"
#include "robots/robot.hpp"
#include "support/read_mesh.hpp"

namespace bench {
namespace {

constexpr double kNearby = 0.1, kVoxel = 0.01;

enum class States { free, penetrating };

// Uniform states that are clear of the robot itself, and near the obstacle or in it.
Row pairs_row(const Run& run, const robots::Robot& robot, const bpa::Tree& obstacle,
              const bpa::Pose& pose, States wanted) {
  const auto scene = std::make_shared<bpa::Scene>(robot.scene);
  scene->add("", obstacle, pose);
  bpa::Options options;
  options.flags = BPA_SIGNED;
  options.margin = options.self_margin = kNearby;
  bpa::Options near_obstacle;
  near_obstacle.margin = kNearby;
  support::Random random(13);
  std::vector<robots::State> states;
  while (states.size() < run.cases) {
    const robots::State values = robot.uniform_state(random);
    const bpa::State state{robot.joint_ids, values};
    if (!robot.scene.query(state) && scene->query(state, near_obstacle) &&
        scene->query(state) == (wanted == States::penetrating)) {
      states.push_back(values);
    }
  }
  const auto least = [=, joints = robot.joint_ids](size_t i) {
    double distance = kNearby;
    scene->pairs({joints, states[i]}, options, [&](const bpa_pair& pair) {
      distance = std::min(distance, pair.contact.distance);
    });
    return distance;
  };
  return {run.cases, {"bpa", least}};
}

// A depth frame from a camera that is 0.5 behind the robot and 0.6 up, and looks along x.
bpa::Tree voxels_ahead() {
  std::vector<Vec3> points = depth_frame(320, 240);
  for (Vec3& point : points) point = {point.z - 0.5, -point.x, 0.6 - point.y};
  std::set<std::array<float, 3>> cells;
  for (const Vec3& point : points) {
    std::array<float, 3> cell{};
    for (int i = 0; i < 3; ++i)
      cell[i] = static_cast<float>(std::round(point[i] / kVoxel) * kVoxel);
    // As a self-filter would, leave room for the robot's base.
    if (std::hypot(cell[0], cell[1]) > 0.3) cells.insert(cell);
  }
  const std::vector<std::array<float, 3>> centres(cells.begin(), cells.end());
  return bpa::Tree(bpa_cloud{centres.data(), centres.size(), 0, nullptr, kVoxel / 2, BPA_VERTEX_F32,
                             BPA_CLOUD_CUBES});
}

}  // namespace

void bench_signed_pairs(Run& run) {
  if (run.data_folder.empty()) return;
  Table table(
      run, "signed-pairs",
      "`bpa_scene_pairs` with `BPA_SIGNED` and both margins at 0.1. No peer has these depths.", {},
      is_no_gap);
  const auto robot = [&](const char* name) { return robots::load(run.data_folder, name, 1).robot; };
  table.add("panda that penetrates 1 cm voxels", [&] {
    return pairs_row(run, robot("panda"), voxels_ahead(), {}, States::penetrating);
  });
  for (const States states : {States::free, States::penetrating}) {
    table.add(states == States::free ? "ur5 in shelves, free" : "ur5 in shelves, penetrating", [&] {
      const Body shelves(support::read_mesh(run.data_folder + "/scenes/shelves.stl"));
      return pairs_row(run, robot("ur5"), shelves.tree, {0.55, 0, 0.7}, states);
    });
  }
}

}  // namespace bench
