// Checks robot states and edges, in bulk, against a loop of pair calls. See docs/testing.md.
#include <cstdio>
#include <iostream>

#include "robots/fault.hpp"
#include "robots/plain_scene.hpp"
#include "robots/surroundings.hpp"

namespace robots {
namespace {

constexpr size_t kStatesAScene = 2000, kEdgesAScene = 200, kProblems = 70;
// These many of each scene's are drawn at random. The rest close in on a contact by bisection.
constexpr size_t kDrawnStates = 1500, kDrawnEdges = 170;
// Enough to end within microns of the contact.
constexpr int kHalvings = 16;
// In radians. A case this near to one with the other answer counts as near contact.
constexpr double kNear = 1e-3;
constexpr double kSweepTolerance = 1e-4;
// A share of an edge, in which a link moves by about that tolerance or more.
constexpr double kJustAfter = 0.002;

// Shares of the scenes. A robot with many pairs of links is slow to check.
const std::pair<std::string, size_t> kRobots[] = {{"panda", 50},  {"ur5", 15},   {"xarm7", 20},
                                                  {"kinova", 10}, {"baxter", 3}, {"talos", 1},
                                                  {"pr2", 1}};

struct Count {
  size_t all = 0, hits = 0, near = 0;
};

struct Tally {
  Count states, edges;
  size_t undecided = 0, lids = 0, faults = 0;
};

// A state is a case with no `to`.
struct Case {
  State from, to;
};

class Comparison {
 public:
  Comparison(const Workload& workload, const Furnisher& furnisher, uint64_t seed, Tally& tally)
      : robot_(workload.robot),
        name_(workload.name + ", scene " + std::to_string(seed)),
        random_(seed),
        around_(furnisher.furnish(workload, random_)),
        plain_(around_.scene, robot_, around_.options),
        tally_(tally) {}

  void run() {
    std::vector<Case> cases(kDrawnStates);
    for (Case& drawn : cases) drawn.from = draw_state();
    const std::vector<State> clear = compare(cases, kStatesAScene, tally_.states);
    // A planner's edges start from clear states.
    cases.resize(kDrawnEdges);
    for (auto& [from, to] : cases) {
      from = clear.empty() ? around_.home : clear[random_.below(clear.size())];
      to = robot_.state_near(step_from(from, random_.log_uniform(0.02, 1.5), random_), 0, random_);
    }
    compare(cases, kEdgesAScene, tally_.edges);
  }

 private:
  State draw_state() {
    if (random_.chance(0.4)) return robot_.uniform_state(random_);
    return robot_.state_near(around_.home, random_.log_uniform(0.02, 0.6), random_);
  }

  bpa::State view(const State& state) const { return {robot_.joint_ids, state}; }

  bool ask(const Case& asked) const {
    if (asked.to.empty()) return around_.scene.query(view(asked.from), around_.options);
    return around_.scene.sweep(view(asked.from), view(asked.to), around_.options, kSweepTolerance);
  }

  std::vector<int8_t> ask_together(const std::vector<Case>& cases) const {
    State from, to;
    for (const Case& each : cases) {
      from.insert(from.end(), each.from.begin(), each.from.end());
      to.insert(to.end(), each.to.begin(), each.to.end());
    }
    std::vector<int8_t> hits;
    const auto& ids = robot_.joint_ids;
    if (to.empty()) {
      around_.scene.query_many({ids, from}, hits, around_.options);
    } else {
      around_.scene.sweep_many({ids, from}, {ids, to}, hits, around_.options, kSweepTolerance);
    }
    return hits;
  }

  // Judges the cases, and then others between them up to `total`. Returns the clear ones' starts.
  std::vector<State> compare(const std::vector<Case>& cases, size_t total, Count& count) {
    const size_t last = count.all + total;
    const auto answers = random_.chance(0.5) ? ask_together(cases) : std::vector<int8_t>();
    std::vector<const Case*> hits, clears;
    std::vector<State> starts;
    for (size_t i = 0; i < cases.size(); ++i) {
      const bool hit = answers.empty() ? ask(cases[i]) : answers[i] == BPA_HIT;
      judge(cases[i], hit, count);
      (hit ? hits : clears).push_back(&cases[i]);
      if (!hit) starts.push_back(cases[i].from);
    }
    while (count.all < last && !hits.empty() && !clears.empty()) {
      Case hit = *hits[random_.below(hits.size())], clear = *clears[random_.below(clears.size())];
      Case middle;
      for (int i = 0; i < kHalvings && count.all < last; ++i) {
        interpolate(hit.from, clear.from, 0.5, middle.from);
        interpolate(hit.to, clear.to, 0.5, middle.to);
        const double apart =
            std::max(separation(hit.from, middle.from), separation(hit.to, middle.to));
        count.near += apart < kNear;
        const bool is_hit = ask(middle);
        judge(middle, is_hit, count);
        std::swap(is_hit ? hit : clear, middle);
      }
    }
    return starts;
  }

  void judge(const Case& asked, bool hit, Count& count) {
    ++count.all;
    count.hits += hit;
    if (!asked.to.empty()) return hit ? confirm_hit(asked) : confirm_clear(asked);
    if (hit && !plain_.may_hit(asked.from)) fault("a state is a false hit", asked);
    if (!hit && plain_.surely_hits(asked.from)) fault("a state's hit is MISSED", asked);
  }

  void confirm_clear(const Case& edge) {
    const PlainScene::Verdict verdict = plain_.sweep(edge.from, edge.to);
    tally_.undecided += verdict == PlainScene::Verdict::undecided;
    if (verdict == PlainScene::Verdict::hit) fault("an edge's hit is MISSED", edge);
  }

  void confirm_hit(const Case& edge) {
    // The answer with a time is checked for one edge in eight, as it is the slower.
    if (random_.below(8) != 0 && plain_.may_hit(edge.to)) return;
    bpa::Options options = around_.options;
    double time = 0, slack = kSweepTolerance;
    const auto sweep = [&] {
      return around_.scene.sweep(view(edge.from), view(edge.to), options, kSweepTolerance, &time);
    };
    State reached;
    if (!sweep()) {
      // The two answers may differ within the tolerance.
      confirm_clear(edge);
      options.margin += kSweepTolerance;
      options.self_margin += kSweepTolerance;
      slack += kSweepTolerance;
      if (!sweep()) return fault("asking for the time changes an edge's answer", edge);
    } else if (time > 0 && random_.below(8) == 0) {
      interpolate(edge.from, edge.to, time * 0.999, reached);
      confirm_clear({edge.from, reached});
    }
    interpolate(edge.from, edge.to, time, reached);
    if (plain_.may_hit(reached, slack)) return;
    // A sweep also stops at the lid over a solid's hole, whatever the gap. So does a pair's.
    State beyond;
    interpolate(edge.from, edge.to, time + kJustAfter, beyond);
    if (plain_.sweep(reached, beyond) == PlainScene::Verdict::clear && !is_beside_lid(reached)) {
      return fault("an edge is a false hit", edge);
    }
    ++tally_.lids;
  }

  // At a lid, a slight move of some joint turns a state to a hit while its gap is still wide.
  bool is_beside_lid(const State& state) {
    constexpr double kSteps[] = {1e-4, -1e-4, 1e-3, -1e-3, 1e-2, -1e-2};
    for (const double step : kSteps) {
      for (size_t joint = 0; joint < state.size(); ++joint) {
        State clear = state, hit = state, middle;
        hit[joint] += step;
        if (!plain_.may_hit(hit)) continue;
        for (int i = 0; i < kHalvings; ++i) {
          interpolate(clear, hit, 0.5, middle);
          (plain_.may_hit(middle) ? hit : clear) = middle;
        }
        if (!plain_.may_hit(clear, kSweepTolerance / 10)) return true;
      }
    }
    return false;
  }

  void fault(const char* what, const Case& asked) {
    ++tally_.faults;
    report_fault(name_, what, asked.from, asked.to);
  }

  const Robot& robot_;
  std::string name_;
  support::Random random_;
  Surroundings around_;
  PlainScene plain_;
  Tally& tally_;
};

void print(const char* name, const Count& count) {
  std::printf("  %zu %s: %zu hit, %zu near contact\n", count.all, name, count.hits, count.near);
}

}  // namespace
}  // namespace robots

int main(int count, char** arguments) try {
  using namespace robots;
  if (count != 4 && count != 5) {
    std::cerr
        << "Usage: differential STATES SEED ROBOT_DATA [DATA]\n"
           "  Checks that many states, such as 1e8, and a tenth as many edges.\n"
           "  ROBOT_DATA holds example-robot-data. DATA adds MotionBenchMaker's Panda and UR5.\n";
    return 2;
  }
  const auto is_at_hand = [&](auto& name) { return count == 5 || !has_motion_bench_maker(name); };
  double shares = 0;
  for (const auto& [name, share] : kRobots) shares += is_at_hand(name) ? share : 0;
  const Furnisher furnisher;
  uint64_t seed = std::stoull(arguments[2]) << 32;
  size_t states = 0, edges = 0, faults = 0;
  for (const auto& [name, share] : kRobots) {
    if (!is_at_hand(name)) continue;
    const Workload workload =
        load(arguments[has_motion_bench_maker(name) ? 4 : 3], name, kProblems);
    const double wanted = std::stod(arguments[1]) * share / shares;
    Tally tally;
    while (tally.states.all < wanted || tally.edges.all < wanted / 10) {
      Comparison(workload, furnisher, seed++, tally).run();
    }
    std::printf("%s\n", name.c_str());
    print("states", tally.states);
    print("edges", tally.edges);
    std::printf("  %zu clear edges pass too close to decide; %zu hits are at lids\n",
                tally.undecided, tally.lids);
    std::fflush(stdout);
    states += tally.states.all;
    edges += tally.edges.all;
    faults += tally.faults;
  }
  std::printf("%zu faults in %zu states and %zu edges\n", faults, states, edges);
  return faults == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "differential: " << error.what() << '\n';
  return 2;
}
