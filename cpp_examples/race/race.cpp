#include "race/race.hpp"

#include <chrono>
#include <cstdio>
#include <numeric>

#include "bpa/plan.hpp"
#include "race/checker.hpp"
#include "race/surfaces.hpp"
#include "robots/peer_robot.hpp"

namespace race {
namespace {

using bpa::plan::Path;
using robots::State;

// About 13,000 points a scene.
constexpr double kCloudSpacing = 0.026;
// Two of each family. VAMP's tree of one such cloud takes tens of megabytes.
constexpr size_t kSurfaceProblems = 14;
// Four times as fine as VAMP's own sampling.
constexpr double kJudgeSamplesARadian = 128;

class Meshes final : public Checker {
 public:
  Meshes(bpa::Scene scene, const bpa::plan::Space& space)
      : scene_(std::move(scene)), checker_(scene_, space) {}
  bool state_is_clear(const double* values) const override {
    return checker_.state_is_clear(values);
  }
  bool edge_is_clear(const double* from, const double* to) const override {
    return checker_.edge_is_clear(from, to);
  }

 private:
  bpa::Scene scene_;
  bpa::plan::SceneChecker checker_;
};

// Notes each edge that the planner asks about.
struct Recorder {
  bool state_is_clear(const double* values) const { return checker.state_is_clear(values); }
  bool edge_is_clear(const double* from, const double* to) {
    for (const double* end : {from, to}) edges.insert(edges.end(), end, end + joints);
    return checker.edge_is_clear(from, to);
  }

  const Checker& checker;
  size_t joints;
  std::vector<double> edges{};
};

enum Side { ours, vamp };

// A scene in each checker. VAMP has none for a mesh.
struct Heat {
  const robots::Problem* problem;
  std::array<std::unique_ptr<Checker>, 2> checkers;
};

// For each heat, its states or the two ends of its edges, one after another.
using Cases = std::vector<std::vector<double>>;
// For each side and heat, in seconds.
using Times = std::array<std::vector<double>, 2>;

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double percentile(std::vector<double> values, size_t percent) {
  std::sort(values.begin(), values.end());
  return values[values.size() * percent / 100];
}

class Race {
 public:
  Race(const std::string& name, const Options& options)
      : options_(options),
        workload_(robots::motion_bench_maker(options.data_folder, name, options.problems)),
        robot_(workload_.robot),
        joints_(robot_.joint_ids.size()),
        space_(robot_.scene.joints(0)),
        // VAMP's own ranges for the two robots.
        planner_(space_, {60, name == "ur5" ? 1.5 : 1.0}) {
    for (const robots::Problem& problem : workload_.problems) {
      Heat heat{&problem,
                {meshes(robot_.among(problem.obstacles)), vamp_checker(workload_, problem)}};
      if (both_clear(heat, problem.start) && both_clear(heat, problem.goal)) {
        heats_.push_back(std::move(heat));
      }
    }
    if (heats_.empty()) throw std::runtime_error("no problem has ends that both call clear");
  }

  bool run() {
    std::printf(
        "\n## %s\n\n%zu problems whose ends both call clear, of %zu.\n\n"
        "| Row | Cases | libbpa's hits | VAMP's hits | libbpa, us | VAMP, us | Ratio |\n"
        "|---|--:|--:|--:|--:|--:|--:|\n",
        workload_.name.c_str(), heats_.size(), workload_.problems.size());
    race_states();
    race_edges();
    race_surfaces();
    return race_plans();
  }

 private:
  bool wants(const char* row) const { return std::regex_search(row, options_.rows); }

  std::unique_ptr<Checker> meshes(bpa::Scene scene) const {
    return std::make_unique<Meshes>(std::move(scene), space_);
  }

  static bool both_clear(const Heat& heat, const State& state) {
    return heat.checkers[ours]->state_is_clear(state.data()) &&
           heat.checkers[vamp]->state_is_clear(state.data());
  }

  // Each heat's least time. A pass visits every heat, so that no branch predictor learns one, and
  // the sides take turns, so that a change in the machine's speed falls on both.
  template <class Work>
  Times time(const std::vector<Heat>& heats, Work work) const {
    Times least;
    for (size_t pass = 0; pass < options_.passes; ++pass) {
      for (const Side side : {ours, vamp}) {
        if (!heats[0].checkers[side]) continue;
        least[side].resize(heats.size(), bpa::unlimited);
        for (size_t i = 0; i < heats.size(); ++i) {
          const auto start = std::chrono::steady_clock::now();
          work(side, i);
          const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
          least[side][i] = std::min(least[side][i], taken.count());
        }
      }
    }
    return least;
  }

  static void print_times(double our_time, double their_time) {
    std::printf(" %.3f |", 1e6 * our_time);
    if (their_time > 0) {
      std::printf(" %.3f | %.2fx |\n", 1e6 * their_time, their_time / our_time);
    } else {
      std::printf(" | |\n");
    }
    std::fflush(stdout);
  }

  template <class Clear>
  void row(const std::string& name, const std::vector<Heat>& heats, const Cases& cases,
           size_t width, Clear is_clear) const {
    size_t hits[2] = {}, count = 0;
    const Times times = time(heats, [&](Side side, size_t i) {
      for (size_t at = 0; at < cases[i].size(); at += width) {
        hits[side] += !is_clear(*heats[i].checkers[side], &cases[i][at]);
      }
    });
    for (size_t i = 0; i < heats.size(); ++i) count += cases[i].size() / width;
    std::printf("| %s | %zu | %zu | %s |", name.c_str(), count, hits[ours] / options_.passes,
                times[vamp].empty() ? "" : std::to_string(hits[vamp] / options_.passes).c_str());
    print_times(sum(times[ours]) / count, sum(times[vamp]) / count);
  }

  void edge_row(const std::string& name, const std::vector<Heat>& heats, const Cases& cases) const {
    row(name, heats, cases, 2 * joints_, [&](const Checker& checker, const double* ends) {
      return checker.edge_is_clear(ends, ends + joints_);
    });
  }

  template <class Draw>
  Cases draw(Draw one_case) const {
    support::Random random(1);
    Cases cases;
    for (const Heat& heat : heats_) {
      std::vector<double>& all = cases.emplace_back();
      for (size_t i = 0; i < options_.cases; ++i) {
        const std::vector<double> values = one_case(heat, random);
        all.insert(all.end(), values.begin(), values.end());
      }
    }
    return cases;
  }

  void race_states() const {
    const auto state_row = [&](const char* name, auto one_state) {
      if (!wants(name)) return;
      row(name, heats_, draw(one_state), joints_,
          [](const Checker& checker, const double* at) { return checker.state_is_clear(at); });
    };
    state_row("state uniform",
              [&](const Heat&, support::Random& random) { return robot_.uniform_state(random); });
    state_row("state near the goal", [&](const Heat& heat, support::Random& random) {
      return robot_.state_near(heat.problem->goal, 0.1, random);
    });
  }

  // What the planner asks of libbpa in the first problems.
  Cases record(size_t count) {
    Cases cases;
    for (size_t i = 0; i < count; ++i) {
      Recorder recorder{*heats_[i].checkers[ours], joints_};
      planner_.solve(recorder, heats_[i].problem->start, heats_[i].problem->goal);
      cases.push_back(std::move(recorder.edges));
    }
    return cases;
  }

  void race_edges() {
    if (wants("edge 1 rad")) {
      edge_row("edge 1 rad", heats_, draw([&](const Heat& heat, support::Random& random) {
                 State ends = robot_.uniform_state(random);
                 while (!both_clear(heat, ends)) ends = robot_.uniform_state(random);
                 const State to = robots::step_from(ends, 1, random);
                 ends.insert(ends.end(), to.begin(), to.end());
                 return ends;
               }));
    }
    if (!wants("edge recorded") && !wants("edge clear for both")) return;
    const Cases recorded = record(heats_.size());
    if (wants("edge recorded")) edge_row("edge recorded", heats_, recorded);
    if (!wants("edge clear for both")) return;
    Cases clear(heats_.size());
    for (size_t i = 0; i < heats_.size(); ++i) {
      for (size_t at = 0; at < recorded[i].size(); at += 2 * joints_) {
        const double *from = &recorded[i][at], *to = from + joints_;
        if (heats_[i].checkers[ours]->edge_is_clear(from, to) &&
            heats_[i].checkers[vamp]->edge_is_clear(from, to)) {
          clear[i].insert(clear[i].end(), from, to + joints_);
        }
      }
    }
    edge_row("edge clear for both", heats_, clear);
  }

  std::unique_ptr<Checker> meshes_with(const bpa::Tree& obstacle) const {
    bpa::Scene scene = robot_.scene;
    scene.add("", obstacle);
    return meshes(std::move(scene));
  }

  void race_surfaces() {
    if (!wants("cloud") && !wants("mesh")) return;
    const size_t count = std::min(heats_.size(), kSurfaceProblems);
    const Cases recorded = record(count);
    const auto surface_row = [&](const std::string& name, const char* parts, auto fill) {
      if (!wants(name.c_str())) return;
      std::vector<Heat> heats(count);
      size_t total = 0;
      for (size_t i = 0; i < count; ++i) total += fill(*heats_[i].problem, heats[i].checkers);
      edge_row(name + " of " + std::to_string(total / count) + parts + ", recorded edges", heats,
               recorded);
    };
    surface_row("cloud", " points", [&](const robots::Problem& problem, auto& checkers) {
      const auto points = as_cloud(problem, kCloudSpacing);
      const auto xyz = support::Mesh{points, {}}.vertices_f32();
      checkers = {meshes_with(bpa::Tree(bpa::cloud(xyz, kPointRadius))),
                  vamp_checker(workload_, points)};
      return points.size();
    });
    surface_row("mesh", " triangles", [&](const robots::Problem& problem, auto& checkers) {
      const support::Mesh mesh = as_mesh(problem);
      checkers[ours] = meshes_with(bpa::Tree(
          bpa::mesh(mesh.vertices_f32(), {mesh.triangles[0].data(), 3 * mesh.triangles.size()})));
      return mesh.triangles.size();
    });
  }

  // `judge_of(heat)` gives a test of whether an edge collides. Returns the count of our paths.
  template <class Judge>
  size_t count_row(const char* name, const std::array<std::vector<Path>, 2>& paths,
                   Judge judge_of) const {
    size_t counts[2] = {};
    for (size_t i = 0; i < heats_.size(); ++i) {
      auto collides = judge_of(heats_[i]);
      for (const Side side : {ours, vamp}) {
        const Path& path = paths[side][i];
        counts[side] +=
            std::adjacent_find(path.begin(), path.end(), std::ref(collides)) != path.end();
      }
    }
    std::printf("| %s | %zu | %zu | %zu | | | |\n", name, heats_.size(), counts[ours],
                counts[vamp]);
    return counts[ours];
  }

  bool race_plans() {
    if (!wants("plan") && !wants("paths")) return true;
    std::array<std::vector<Path>, 2> paths;
    paths.fill(std::vector<Path>(heats_.size()));
    const Times times = time(heats_, [&](Side side, size_t i) {
      const Heat& heat = heats_[i];
      paths[side][i] =
          planner_.solve(*heat.checkers[side], heat.problem->start, heat.problem->goal);
    });
    const auto plan_row = [&](const char* name, auto statistic) {
      std::printf("| plan, %s | %zu | | |", name, heats_.size());
      print_times(statistic(times[ours]), statistic(times[vamp]));
    };
    plan_row("median", [](const auto& all) { return percentile(all, 50); });
    plan_row("mean", [](const auto& all) { return sum(all) / all.size(); });
    plan_row("99th percentile", [](const auto& all) { return percentile(all, 99); });
    const auto unsolved = [&](Side side) -> size_t {
      return std::count(paths[side].begin(), paths[side].end(), Path{});
    };
    std::printf("| plans that found no path | %zu | %zu | %zu | | | |\n", heats_.size(),
                unsolved(ours), unsolved(vamp));
    size_t faults = unsolved(ours);
    if (!wants("paths")) return faults == 0;
    faults += count_row("paths that collide on the meshes, by libbpa's sweep", paths,
                        [](const Heat& heat) {
                          return [&heat](const State& from, const State& to) {
                            return !heat.checkers[ours]->edge_is_clear(from.data(), to.data());
                          };
                        });
    const auto fcl = peers::fcl(peers::Volume::obb);
    const robots::PeerRobot judge(*fcl, robot_.description, robot_.joint_names);
    faults += count_row("paths that collide on the meshes, by FCL's samples", paths,
                        [&](const Heat& heat) {
                          return [scene = robots::PeerScene(judge, heat.problem->obstacles)](
                                     const State& from, const State& to) mutable {
                            return scene.edge_collides(from, to, kJudgeSamplesARadian);
                          };
                        });
    return faults == 0;
  }

  const Options& options_;
  const robots::Workload workload_;
  const robots::Robot& robot_;
  const size_t joints_;
  const bpa::plan::Space space_;
  bpa::plan::Planner planner_;
  std::vector<Heat> heats_;
};

}  // namespace

bool run(const std::string& robot, const Options& options) { return Race(robot, options).run(); }

}  // namespace race
