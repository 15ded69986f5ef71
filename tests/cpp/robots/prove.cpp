// Checks libbpa's robot states and proved edges against FCL.
#include <iostream>

#include "robots/fault.hpp"
#include "robots/peer_robot.hpp"

namespace robots {
namespace {

constexpr int kStatesAProblem = 100, kEdgesAProblem = 16;
constexpr double kDenseSamples = 512, kUsualSamples = 32;
// In metres: what rounding and FCL's iterations may leave, and what a sweep may call a hit.
constexpr double kStateTolerance = 1e-5, kSweepTolerance = 1e-4;

struct Tally {
  size_t problems = 0, states = 0, hits = 0, contained = 0, clearances = 0;
  size_t edges = 0, passed = 0, missed_by_usual = 0, missed_by_dense = 0, faults = 0;
};

class Prover {
 public:
  Prover(const Workload& workload, const PeerRobot& peer_robot, size_t index, Tally& tally)
      : robot_(workload.robot),
        problem_(workload.problems[index]),
        ours_(robot_.among(problem_.obstacles)),
        theirs_(peer_robot, problem_.obstacles),
        random_(index),
        tally_(tally) {}

  void run() {
    ++tally_.problems;
    check_clearance(problem_.start);
    check_clearance(problem_.goal);
    for (int i = 0; i < kStatesAProblem; ++i) check_state(sample(i));
    for (int edges = 0, tries = 0; edges < kEdgesAProblem && tries < 100 * kEdgesAProblem;
         ++tries) {
      // A planner has checked both ends before it asks about an edge.
      const State from = sample(edges), to = step_from(from, 1, random_);
      if (hits(from) || hits(to)) continue;
      check_edge(from, to);
      ++edges;
    }
  }

 private:
  State sample(int i) {
    return i % 2 ? robot_.uniform_state(random_) : robot_.state_near(problem_.goal, 0.1, random_);
  }

  bool hits(const State& state) const { return ours_.query({robot_.joint_ids, state}); }

  void fault(const std::string& what, const State& state, const State& to = {}) {
    ++tally_.faults;
    report_fault(problem_.name, what, state, to);
  }

  void check_state(const State& state) {
    const bool hit = hits(state);
    ++tally_.states;
    tally_.hits += hit;
    if (theirs_.collides(state)) {
      if (!hit) fault("FCL finds a collision", state);
      return;
    }
    // Between the two bounds a mesh has holes, and may count as a solid or as a surface.
    const double enclosure = theirs_.enclosure(state);
    if (!hit) {
      if (enclosure > 0.99) fault("one part is inside another", state);
    } else if (enclosure > 0.5) {
      ++tally_.contained;
    } else if (theirs_.clearance(state) > kStateTolerance) {
      fault("nothing explains a hit", state);
    }
  }

  void check_clearance(const State& state) {
    check_state(state);
    if (hits(state)) return;
    ++tally_.clearances;
    const bpa_pair nearest = ours_.distance({robot_.joint_ids, state});
    const double ours = nearest.contact.distance, theirs = theirs_.clearance(state);
    if (std::abs(ours - theirs) <= kSweepTolerance) return;
    fault("bodies " + std::to_string(nearest.body_a) + " and " + std::to_string(nearest.body_b) +
              " are " + std::to_string(ours) + " apart, but FCL's clearance is " +
              std::to_string(theirs),
          state);
  }

  void check_edge(const State& from, const State& to) {
    const bpa::State start(robot_.joint_ids, from), end(robot_.joint_ids, to);
    double time = 0;
    const bool hit = ours_.sweep(start, end, {}, kSweepTolerance);
    const bool timed_hit = ours_.sweep(start, end, {}, kSweepTolerance, &time);
    ++tally_.edges;
    tally_.passed += !hit;
    const bool dense_hit = theirs_.edge_collides(from, to, kDenseSamples);
    if (dense_hit && !(hit && timed_hit)) return fault("a passed edge collides", from, to);
    if (dense_hit) tally_.missed_by_usual += !theirs_.edge_collides(from, to, kUsualSamples);
    if (hit && !dense_hit) ++tally_.missed_by_dense;
    if (!timed_hit) {
      // The two may differ only within the tolerance, so twice as much must make it a hit.
      bpa::Options wider;
      wider.margin = wider.self_margin = 2 * kSweepTolerance;
      if (hit && !ours_.sweep(start, end, wider, kSweepTolerance, &time)) {
        fault("asking for the time changes the answer", from, to);
      }
      return;
    }
    State contact, before;
    // FCL calls a gap of nanometres a hit, so stop a tenth of a milliradian short.
    interpolate(from, to, std::max(0.0, time - 1e-4), before);
    if (theirs_.edge_collides(from, before, kDenseSamples)) {
      fault("an edge collides before its time of contact", from, to);
    }
    // FCL's GJK sometimes stops 0.05 mm too far, so it is asked again a few microradians earlier.
    for (int tries = 0; tries < 8; ++tries) {
      interpolate(from, to, std::max(0.0, time - tries * 1e-6), contact);
      if (theirs_.clearance(contact) <= kSweepTolerance + kStateTolerance) return;
    }
    fault("an edge is not in contact at its time of contact", from, to);
  }

  const Robot& robot_;
  const Problem& problem_;
  bpa::Scene ours_;
  PeerScene theirs_;
  support::Random random_;
  Tally& tally_;
};

size_t prove(const Workload& workload) {
  const auto fcl = peers::fcl();
  const PeerRobot peer_robot(*fcl, workload.robot.description, workload.robot.joint_names);
  Tally tally;
  for (size_t i = 0; i < workload.problems.size(); ++i) {
    Prover(workload, peer_robot, i, tally).run();
    if ((i + 1) % 50 == 0) std::cerr << workload.name << ": " << i + 1 << " problems\n";
  }
  std::cout << workload.name << ", " << tally.problems << " problems\n  " << tally.states
            << " states: " << tally.hits << " hit, " << tally.contained
            << " of them by containment only; " << tally.clearances << " clearances\n  "
            << tally.edges << " edges of 1 rad between clear states: " << tally.passed
            << " proved clear\n  32 samples a radian pass " << tally.missed_by_usual
            << " that collide at 512; 512 pass " << tally.missed_by_dense
            << " that come within 0.1 mm\n  " << tally.faults << " faults" << std::endl;
  if (tally.hits == 0 || tally.passed == 0 || tally.passed == tally.edges) {
    throw std::runtime_error("the sample is too small to hold both hits and clear cases");
  }
  return tally.faults;
}

}  // namespace
}  // namespace robots

int main(int count, char** arguments) try {
  if (count < 4) {
    std::cerr << "Usage: prove_robots FOLDER PROBLEMS ROBOT...\n"
                 "  panda, ur5: FOLDER has the MotionBenchMaker data, 700 problems each\n"
                 "  xarm7, baxter, talos, kinova, pr2, romeo: FOLDER holds example-robot-data\n";
    return 2;
  }
  size_t faults = 0;
  for (int i = 3; i < count; ++i) {
    faults += robots::prove(robots::load(arguments[1], arguments[i], std::stoul(arguments[2])));
  }
  return faults == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "prove_robots: " << error.what() << '\n';
  return 2;
}
