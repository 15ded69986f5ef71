// RRTConnect on MotionBenchMaker's problems: libbpa against FCL with OMPL's default sampling.
#include <ompl/geometric/PathGeometric.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

#include <bpa/ompl.hpp>
#include <cstdio>
#include <ctime>
#include <iostream>

#include "robots/peer_robot.hpp"
#include "support/plot.hpp"

namespace {

namespace ob = ompl::base;
namespace og = ompl::geometric;
using robots::State;

constexpr double kPatience = 5, kDenseSamples = 512;

// Gives every checker the same stream of samples for a problem.
class SeededSampler : public ob::RealVectorStateSampler {
 public:
  SeededSampler(const ob::StateSpace* space, size_t seed) : RealVectorStateSampler(space) {
    rng_.setLocalSeed(seed);
  }
};

struct Outcomes {
  std::string checker;
  std::vector<double> seconds{};  // infinite where no path was found
  size_t colliding = 0;

  double quantile(double part) const {
    return seconds[static_cast<size_t>(part * static_cast<double>(seconds.size() - 1))];
  }
};

const double* values(const ob::State* state) {
  return state->as<ob::RealVectorStateSpace::StateType>()->values;
}

ob::SpaceInformationPtr make_information(const robots::Robot& robot, size_t seed) {
  const auto space = std::make_shared<ob::RealVectorStateSpace>();
  for (size_t i = 0; i < robot.lower.size(); ++i)
    space->addDimension(robot.lower[i], robot.upper[i]);
  space->setStateSamplerAllocator(
      [seed](const ob::StateSpace* own) { return std::make_shared<SeededSampler>(own, seed); });
  return std::make_shared<ob::SpaceInformation>(space);
}

using Solve = ob::PlannerStatus (*)(ob::Planner&, const ob::PlannerTerminationCondition&);

ob::PlannerStatus solve_unproved(ob::Planner& planner,
                                 const ob::PlannerTerminationCondition& stop) {
  return planner.solve(stop);
}

void plan(const ob::SpaceInformationPtr& information, Solve solve, const robots::Problem& problem,
          robots::PeerScene& inspector, Outcomes& outcomes) {
  information->setup();
  ob::ScopedState<> start(information), goal(information);
  start = problem.start;
  goal = problem.goal;
  // Some goals lie a rounding error past a limit.
  start.enforceBounds();
  goal.enforceBounds();
  const auto definition = std::make_shared<ob::ProblemDefinition>(information);
  definition->setStartAndGoalStates(start, goal);
  og::RRTConnect planner(information);
  planner.setProblemDefinition(definition);
  planner.setup();

  // Processor time, which other programs on the machine change little.
  const std::clock_t began = std::clock();
  const ob::PlannerStatus status = solve(planner, ob::timedPlannerTerminationCondition(kPatience));
  const double taken = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  const bool solved = status == ob::PlannerStatus::EXACT_SOLUTION;
  outcomes.seconds.push_back(solved ? taken : INFINITY);
  if (!solved) return;

  std::vector<State> path;
  for (const ob::State* state :
       definition->getSolutionPath()->as<og::PathGeometric>()->getStates()) {
    path.emplace_back(values(state), values(state) + problem.start.size());
  }
  const auto collides = [&](const State& from, const State& to) {
    return inspector.edge_collides(from, to, kDenseSamples);
  };
  outcomes.colliding += std::adjacent_find(path.begin(), path.end(), collides) != path.end();
}

std::array<Outcomes, 3> compare(const robots::Workload& workload) {
  const robots::Robot& robot = workload.robot;
  // OBB trees are FCL's fastest for these robots.
  const auto fcl = peers::fcl(peers::Volume::obb);
  const robots::PeerRobot peer_robot(*fcl, robot.description, robot.joint_names);
  std::array<Outcomes, 3> outcomes{{{"libbpa"}, {"FCL"}, {"FCL, 32 a radian"}}};
  size_t seed = 0;
  for (const robots::Problem& problem : workload.problems) {
    if (++seed % 50 == 0) std::cerr << workload.name << ": " << seed << " problems\n";
    const auto scene = std::make_shared<bpa::Scene>(robot.among(problem.obstacles));
    if (scene->query({robot.joint_ids, problem.start}) ||
        scene->query({robot.joint_ids, problem.goal})) {
      continue;
    }
    robots::PeerScene peer(peer_robot, problem.obstacles);
    const auto is_valid = [&peer, copy = problem.start](const ob::State* state) mutable {
      std::copy_n(values(state), copy.size(), copy.begin());
      return !peer.collides(copy);
    };
    const auto proving = make_information(robot, seed), sampling = make_information(robot, seed),
               sampling_finely = make_information(robot, seed);
    bpa::install(proving, {scene, {}, robot.joint_ids});
    sampling->setStateValidityChecker(is_valid);
    sampling_finely->setStateValidityChecker(is_valid);
    sampling_finely->setStateValidityCheckingResolution(1 / (32 * sampling->getMaximumExtent()));
    plan(proving, bpa::solve, problem, peer, outcomes[0]);
    plan(sampling, solve_unproved, problem, peer, outcomes[1]);
    plan(sampling_finely, solve_unproved, problem, peer, outcomes[2]);
  }
  if (outcomes[0].seconds.empty())
    throw std::runtime_error("no problem has a clear start and goal");
  for (Outcomes& each : outcomes) std::sort(each.seconds.begin(), each.seconds.end());
  return outcomes;
}

support::Series solved_over_time(const std::string& robot, const Outcomes& outcomes) {
  support::Series series{robot + ", " + outcomes.checker, {}, {}};
  for (int percent = 1; percent <= 100; ++percent) {
    series.x.push_back(1e3 * outcomes.quantile(percent / 100.0));
    series.y.push_back(percent);
  }
  return series;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 3 || count > 4) {
    std::cerr << "Usage: compare_ompl DATA PROBLEMS [PLOT.svg]\nEach robot has 700 problems.\n";
    return 2;
  }
  ompl::msg::setLogLevel(ompl::msg::LOG_WARN);
  std::puts(
      "| Robot | Checker | Problems | Solved | Median, ms | 99%, ms | Paths that collide "
      "| Speed against FCL |\n|---|---|--:|--:|--:|--:|--:|--:|");
  std::vector<support::Series> lines;
  bool sound = true;
  for (const char* robot : {"panda", "ur5"}) {
    const auto all =
        compare(robots::motion_bench_maker(arguments[1], robot, std::stoul(arguments[2])));
    for (const Outcomes& each : all) {
      const auto& seconds = each.seconds;
      std::printf("| %s | %s | %zu | %zu | %.3f | %.1f | %zu | %.1fx |\n", robot,
                  each.checker.c_str(), seconds.size(),
                  seconds.size() - std::count(seconds.begin(), seconds.end(), INFINITY),
                  1e3 * each.quantile(0.5), 1e3 * each.quantile(0.99), each.colliding,
                  all[1].quantile(0.5) / each.quantile(0.5));
      lines.push_back(solved_over_time(robot, each));
    }
    sound = sound && all[0].colliding == 0 && std::isfinite(all[0].quantile(0.5));
  }
  if (count == 4) {
    support::write_line_plot(arguments[3], "RRTConnect on MotionBenchMaker's problems",
                             {"Planning time, ms", true}, {"Problems solved, %"}, lines);
  }
  return sound ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "compare_ompl: " << error.what() << '\n';
  return 2;
}
