// What an optimiser asks at each step: every pair that is near, with depths for those that hit.
#include <set>

#include "bench/bodies.hpp"
#include "robots/robot.hpp"
#include "support/read_mesh.hpp"

namespace bench {
namespace {

constexpr double kNearby = 0.1, kVoxel = 0.01;

enum class States { free, penetrating };

// A robot by an obstacle, in uniform states that are clear of itself, and near the obstacle or in
// it.
struct Cell {
  Cell(const robots::Robot& robot, bpa::Scene with_obstacle, States wanted, size_t count)
      : scene(std::move(with_obstacle)), joints(robot.joint_ids) {
    options.flags = BPA_SIGNED;
    options.margin = options.self_margin = kNearby;
    bpa::Options near_obstacle;
    near_obstacle.margin = kNearby;
    support::Random random(13);
    while (states.size() < count) {
      const robots::State values = robot.uniform_state(random);
      const bpa::State state{joints, values};
      if (!robot.scene.query(state) && scene.query(state, near_obstacle) &&
          scene.query(state) == (wanted == States::penetrating)) {
        states.push_back(values);
      }
    }
  }

  double least_of_pairs(size_t i) const {
    double least = kNearby;
    scene.pairs({joints, states[i]}, options,
                [&](const bpa_pair& pair) { least = std::min(least, pair.contact.distance); });
    return least;
  }

  double least_of_gradients(size_t i, uint32_t per_pair) {
    scene.gradients({joints, states[i]}, options, per_pair, found);
    double least = kNearby;
    for (const bpa_pair& pair : found.pairs) least = std::min(least, pair.contact.distance);
    return least;
  }

  bpa::Scene scene;
  std::vector<uint32_t> joints;
  bpa::Options options;
  std::vector<robots::State> states;
  bpa::Gradients found;
};

using MakeCell = std::function<std::shared_ptr<Cell>()>;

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

std::vector<std::pair<std::string, MakeCell>> cells(const Run& run) {
  const auto by = [&run](const char* name, const bpa::Tree& obstacle, const bpa::Pose& pose,
                         States states) {
    const robots::Robot robot = robots::load(run.data_folder, name, 1).robot;
    bpa::Scene scene = robot.scene;
    scene.add("", obstacle, pose);
    return std::make_shared<Cell>(robot, std::move(scene), states, run.cases);
  };
  const auto in_shelves = [&run, by](States states) {
    const Body shelves(support::read_mesh(run.data_folder + "/scenes/shelves.stl"));
    return by("ur5", shelves.tree, {0.55, 0, 0.7}, states);
  };
  const auto among_primitives = [&run] {
    const robots::Workload workload = robots::load(run.data_folder, "panda", 1);
    return std::make_shared<Cell>(workload.robot,
                                  workload.robot.among(workload.problems[0].obstacles),
                                  States::penetrating, run.cases);
  };
  return {{"panda that penetrates primitives", among_primitives},
          {"panda that penetrates 1 cm voxels",
           [=] { return by("panda", voxels_ahead(), {}, States::penetrating); }},
          {"ur5 in shelves, free", [=] { return in_shelves(States::free); }},
          {"ur5 in shelves, penetrating", [=] { return in_shelves(States::penetrating); }}};
}

Contender all_pairs(const char* name, const std::shared_ptr<Cell>& cell) {
  return {name, [cell](size_t i) { return cell->least_of_pairs(i); }};
}

Row gradients_row(const std::shared_ptr<Cell>& cell, uint32_t per_pair) {
  return {cell->states.size(),
          {"bpa", [=](size_t i) { return cell->least_of_gradients(i, per_pair); }},
          {all_pairs("bpa pairs", cell)},
          [](size_t, double ours, double theirs) {
            return ours == theirs ? Verdict::same : Verdict::differs;
          }};
}

}  // namespace

void bench_signed_pairs(Run& run) {
  if (run.data_folder.empty()) return;
  {
    Table table(
        run, "signed-pairs",
        "`bpa_scene_pairs` with `BPA_SIGNED` and both margins at 0.1. No peer has these depths.",
        {}, is_no_gap);
    for (const auto& [name, make] : cells(run)) {
      table.add(name, [&, &make = make] { return Row{run.cases, all_pairs("bpa", make())}; });
    }
  }
  for (const uint32_t per_pair : {1, 4}) {
    Table table(run, "gradients-" + std::to_string(per_pair),
                "`bpa_scene_gradients` on the same with `per_pair` " + std::to_string(per_pair) +
                    ", against those distances alone.",
                {{1 / 1.2, kEachRow}}, is_no_gap);
    for (const auto& [name, make] : cells(run)) {
      table.add(name, [&, &make = make] { return gradients_row(make(), per_pair); });
    }
  }
}

}  // namespace bench
