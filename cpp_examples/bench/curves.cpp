// Timed curves through a planner's waypoints, against the straight edges between them.
#include <bpa/plan.hpp>

#include "bench/cliff_table.hpp"
#include "robots/robot.hpp"

namespace bench {
namespace {

using robots::State;
using Values = std::vector<double>;

struct Timing {
  std::string name;
  bool has_accelerations, stops;
  // Edges are cut into pieces of at most this many radians.
  double spacing;
};

// At 1 rad a second.
struct Timed {
  Timed(const bpa::plan::Path& path, const Timing& timing) : points{path[0]}, times{0} {
    for (size_t i = 1; i < path.size(); ++i) {
      const double length = robots::separation(path[i - 1], path[i]);
      const int pieces = std::max(1, static_cast<int>(std::ceil(length / timing.spacing)));
      for (int piece = 1; piece <= pieces; ++piece) {
        robots::interpolate(path[i - 1], path[i], 1.0 * piece / pieces, points.emplace_back());
        times.push_back(times.back() + length / pieces);
      }
    }
    for (const State& point : points) positions.insert(positions.end(), point.begin(), point.end());
    velocities = timing.stops ? Values(positions.size()) : slopes(positions);
    if (timing.has_accelerations) accelerations = slopes(velocities);
  }

  // Zero at the ends, and elsewhere from one neighbour to the other.
  Values slopes(const Values& rows) const {
    const size_t width = points[0].size();
    Values out(rows.size());
    for (size_t i = width; i + width < rows.size(); ++i) {
      out[i] = (rows[i + width] - rows[i - width]) / (times[i / width + 1] - times[i / width - 1]);
    }
    return out;
  }

  std::vector<State> points;
  Values times, positions, velocities, accelerations;
};

class Plans {
 public:
  explicit Plans(const robots::Workload& workload) : joints_(workload.robot.joint_ids) {
    // The robot is the first thing in its scene.
    std::vector<bpa_joint> joints;
    for (const uint32_t id : joints_) {
      for (const bpa_joint& joint : workload.robot.scene.joints(0)) {
        if (joint.id == id) joints.push_back(joint);
      }
    }
    const bpa::plan::Space space(joints);
    bpa::plan::Planner planner(space);
    for (const auto& problem : workload.problems) {
      bpa::Scene scene = workload.robot.among(problem.obstacles);
      if (scene.query({joints_, problem.start}) || scene.query({joints_, problem.goal})) continue;
      auto path = planner.solve(bpa::plan::SceneChecker(scene, space), problem.start, problem.goal);
      if (!path.empty()) plans_.emplace_back(std::move(scene), std::move(path));
    }
  }

  // A hit ends a sweep early, so only the curves that are clear count.
  Cliff compare(const Timing& timing) const {
    const auto curve_hits = [this](const bpa::Scene& scene, const Timed& it) {
      return scene.sweep_trajectory(
          {joints_, it.times, it.positions, it.velocities, it.accelerations});
    };
    std::vector<std::pair<const bpa::Scene*, Timed>> clear;
    for (const auto& [scene, path] : plans_) {
      const Timed timed(path, timing);
      if (!curve_hits(scene, timed)) clear.emplace_back(&scene, timed);
    }
    if (clear.empty()) throw std::runtime_error("no curve is clear");
    const auto edges = [=](size_t i) {
      const auto& [scene, timed] = clear[i];
      const auto state = [&, rows = timed.positions.data()](size_t point) {
        return bpa::State(joints_,
                          bpa::Span<double>(rows + point * joints_.size(), joints_.size()));
      };
      for (size_t to = 1; to < timed.times.size(); ++to) {
        if (scene->sweep(state(to - 1), state(to))) return true;
      }
      return false;
    };
    const auto curve = [=](size_t i) { return curve_hits(*clear[i].first, clear[i].second); };
    return {clear.size(), {"", edges}, {"", curve}};
  }

 private:
  std::vector<uint32_t> joints_;
  std::vector<std::pair<bpa::Scene, bpa::plan::Path>> plans_;
};

}  // namespace

void bench_curves(Run& run) {
  CliffTable table(
      run, "curves",
      "`bpa_scene_sweep_trajectory` on clear curves through planned waypoints, against "
      "`bpa_scene_sweep` on the straight edges between the same points.");
  const Timing timings[] = {{"cubic", false, false, INFINITY},
                            {"quintic", true, false, INFINITY},
                            {"quintic that stops at each waypoint", true, true, INFINITY},
                            {"cubic, a point each 0.1 rad", false, false, 0.1},
                            {"quintic, a point each 0.1 rad", true, false, 0.1}};
  for (const std::string name : {"panda", "ur5", "xarm7"}) {
    const auto& folder = robots::has_motion_bench_maker(name) ? run.data_folder : run.robot_folder;
    if (folder.empty()) continue;
    std::optional<Plans> plans;
    for (const Timing& timing : timings) {
      table.add(name + ", " + timing.name, [&] {
        if (!plans) plans.emplace(robots::load(folder, name, run.quick ? 7 : 140));
        return plans->compare(timing);
      });
    }
    if (run.quick) break;
  }
}

}  // namespace bench
