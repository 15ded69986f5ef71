#include "plan/solve.hpp"

namespace plan {
namespace {

using Clock = std::chrono::steady_clock;

// Enough to leave no detour that shows in the picture.
constexpr size_t kCornerCuts = 300;

template <class Ask>
bool counted(Tally& tally, Ask ask) {
  const auto start = Clock::now();
  const bool answer = ask();
  tally.time += Clock::now() - start;
  ++tally.calls;
  return answer;
}

struct CountingChecker {
  bool state_is_clear(const double* values) {
    return counted(result.states, [&] { return scene.state_is_clear(values); });
  }
  bool edge_is_clear(const double* from, const double* to) {
    return counted(result.edges, [&] { return scene.edge_is_clear(from, to); });
  }

  bpa::plan::SceneChecker scene;
  Result& result;
};

}  // namespace

Result solve(const Problem& problem, uint64_t seed, double seconds) {
  bpa::plan::Settings settings;
  settings.seconds = seconds;
  settings.corner_cuts = kCornerCuts;
  settings.seed = seed;
  bpa::plan::Planner planner(problem.space, settings);
  Result result;
  CountingChecker checker{{problem.scene, problem.space}, result};
  const auto start = Clock::now();
  result.path = planner.search(checker, problem.start, problem.goal);
  const auto found = Clock::now();
  planner.shorten(checker, result.path);
  result.searching = found - start;
  result.shortening = Clock::now() - found;
  return result;
}

}  // namespace plan
