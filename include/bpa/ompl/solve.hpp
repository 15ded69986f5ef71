// Runs an OMPL planner so that only a proved path comes back.
#ifndef BPA_OMPL_SOLVE_HPP
#define BPA_OMPL_SOLVE_HPP

#include <ompl/base/Planner.h>
#include <ompl/control/PathControl.h>
#include <ompl/control/SpaceInformation.h>
#include <ompl/geometric/PathGeometric.h>

#include <optional>

#include "checkers.hpp"

namespace bpa {

namespace detail {

namespace oc = ::ompl::control;

// Sorts a problem's solutions into proved and not, as they come. Planners may ask from any thread.
class Auditor {
 public:
  explicit Auditor(ob::ProblemDefinition& problem) : problem_(problem) {}

  bool found_unproved() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (problem_.getSolutionCount() != count_) audit();
    return found_unproved_;
  }

  // Takes the solutions out of the problem. True if all were proved.
  bool collect() {
    audit();
    problem_.clearSolutionPaths();
    count_ = 0;
    return !std::exchange(found_unproved_, false);
  }

  void give_back_proved() const {
    for (const ob::PlannerSolution& solution : proved_) problem_.addSolutionPath(solution);
  }

 private:
  static bool is_proved(const ob::Path* path) {
    if (const auto* controls = dynamic_cast<const oc::PathControl*>(path)) {
      return controls->asGeometric().check();
    }
    return dynamic_cast<const ::ompl::geometric::PathGeometric*>(path) && path->check();
  }

  void audit() {
    const std::vector<ob::PlannerSolution> solutions = problem_.getSolutions();
    count_ = solutions.size();
    for (const ob::PlannerSolution& solution : solutions) {
      if (std::find(proved_.begin(), proved_.end(), solution) != proved_.end()) continue;
      if (is_proved(solution.path_.get())) {
        proved_.push_back(solution);
      } else {
        found_unproved_ = true;
      }
    }
  }

  ob::ProblemDefinition& problem_;
  std::mutex mutex_;
  std::vector<ob::PlannerSolution> proved_;
  size_t count_ = 0;
  bool found_unproved_ = false;
};

// A control planner asks only whether the state after each step is valid. While this lives, that
// state is not valid unless the step to it is proved.
class ProvedSteps {
 public:
  explicit ProvedSteps(oc::SpaceInformation& information)
      : information_(information),
        propagator_(information.getStatePropagator()),
        checker_(information.getStateValidityChecker()) {
    information.setStatePropagator(std::make_shared<Propagator>(*this));
    information.setStateValidityChecker(
        [this](const ob::State* state) { return state != refused_ && checker_->isValid(state); });
    information.setup();
  }
  ProvedSteps(const ProvedSteps&) = delete;
  ~ProvedSteps() {
    information_.setStatePropagator(propagator_);
    information_.setStateValidityChecker(checker_);
    information_.setup();
  }

 private:
  struct Propagator : oc::StatePropagator {
    explicit Propagator(ProvedSteps& steps) : StatePropagator(&steps.information_), owner(steps) {}

    void propagate(const ob::State* from, const oc::Control* control, double duration,
                   ob::State* result) const override {
      // `result` may be `from` itself.
      const ob::ScopedState<> before(si_->getStateSpace(), from);
      owner.propagator_->propagate(from, control, duration, result);
      owner.refused_ = si_->checkMotion(before.get(), result) ? nullptr : result;
    }
    bool canPropagateBackward() const override { return owner.propagator_->canPropagateBackward(); }
    bool canSteer() const override { return owner.propagator_->canSteer(); }
    bool steer(const ob::State* from, const ob::State* to, oc::Control* result,
               double& duration) const override {
      return owner.propagator_->steer(from, to, result, duration);
    }

    ProvedSteps& owner;
  };

  oc::SpaceInformation& information_;
  const oc::StatePropagatorPtr propagator_;
  const ob::StateValidityCheckerPtr checker_;
  const ob::State* refused_ = nullptr;
};

// The spacing at which a planner samples its own motions, put back at the end.
class Resolution {
 public:
  explicit Resolution(ob::SpaceInformation& information)
      : information_(information), given_(information.getStateValidityCheckingResolution()) {}
  Resolution(const Resolution&) = delete;
  ~Resolution() { set(given_); }

  void refine() { set(std::max(information_.getStateValidityCheckingResolution() / 4, finest)); }

 private:
  // Of the space's extent. A motion of a million samples already takes about a second.
  static constexpr double finest = 1e-6;

  void set(double fraction) {
    if (fraction == information_.getStateValidityCheckingResolution()) return;
    information_.setStateValidityCheckingResolution(fraction);
    information_.setup();
  }

  ob::SpaceInformation& information_;
  const double given_;
};

}  // namespace detail

/// Runs any planner, and leaves only proved paths in its problem definition. When the planner
/// offers a path that is not, it starts again with finer sampling, until `stop` says so.
/// A control planner's path is proved as straight motions between its propagation steps.
/// Throws unless the planner has a problem, and libbpa's motion validator or one derived from it.
inline ::ompl::base::PlannerStatus solve(::ompl::base::Planner& planner,
                                         const ::ompl::base::PlannerTerminationCondition& stop) {
  namespace ob = ::ompl::base;
  ob::SpaceInformation& information = *planner.getSpaceInformation();
  const ob::ProblemDefinitionPtr problem = planner.getProblemDefinition();
  detail::require(problem != nullptr, "the planner needs a problem definition");
  detail::require(dynamic_cast<const MotionValidator*>(information.getMotionValidator().get()),
                  "nothing would prove the path: call bpa::install first");
  if (!information.isSetup()) information.setup();
  std::optional<detail::ProvedSteps> steps;
  if (auto* controls = dynamic_cast<detail::oc::SpaceInformation*>(&information)) {
    steps.emplace(*controls);
  }
  detail::Resolution resolution(information);
  detail::Auditor auditor(*problem);
  const ob::PlannerTerminationCondition stop_or_restart(
      [&] { return stop() || auditor.found_unproved(); });
  ob::PlannerStatus status;
  for (;;) {
    if (!planner.isSetup()) planner.setup();
    try {
      status = planner.solve(stop_or_restart);
    } catch (...) {
      auditor.collect();
      auditor.give_back_proved();
      throw;
    }
    if (auditor.collect()) break;
    // It would build on the bad motion, now or in a later call.
    planner.clear();
    if (stop()) break;
    resolution.refine();
  }
  auditor.give_back_proved();
  if (problem->hasSolution()) return {true, problem->hasApproximateSolution()};
  return status ? ob::PlannerStatus(ob::PlannerStatus::TIMEOUT) : status;
}

inline ::ompl::base::PlannerStatus solve(::ompl::base::Planner& planner, double seconds) {
  return solve(planner, ::ompl::base::timedPlannerTerminationCondition(seconds));
}

/// The same for a geometric or a control SimpleSetup, in place of its own solve().
template <class Setup, class Stop, class = decltype(std::declval<Setup&>().getPlanner())>
::ompl::base::PlannerStatus solve(Setup& setup, const Stop& stop_or_seconds) {
  setup.setup();
  return solve(*setup.getPlanner(), stop_or_seconds);
}

}  // namespace bpa

#endif
