// libbpa as OMPL's state validity checker and motion validator.
#ifndef BPA_OMPL_CHECKERS_HPP
#define BPA_OMPL_CHECKERS_HPP

#include <ompl/base/MotionValidator.h>
#include <ompl/base/ScopedState.h>
#include <ompl/base/SpaceInformation.h>
#include <ompl/base/StateValidityChecker.h>
#include <ompl/base/spaces/RealVectorStateSpace.h>
#include <ompl/base/spaces/SE2StateSpace.h>
#include <ompl/base/spaces/SE3StateSpace.h>
#include <ompl/base/spaces/SO2StateSpace.h>
#include <ompl/util/Console.h>

#include <algorithm>
#include <memory_resource>
#include <mutex>
#include <typeinfo>

#include "../../bpa.hpp"

namespace bpa {

/// What a planner's states mean. Each SE(3) or SE(2) component, in order, is the world pose of one
/// of `bodies`; each real number or SO(2) angle is the value of one of `joints`.
/// The scene may change between plans, but not during one.
struct PlanningModel {
  std::shared_ptr<const Scene> scene;
  std::vector<uint32_t> bodies{}, joints{};
  Options options{};
  /// A motion that comes this close may be refused. 0 is bpa_scene_sweep's default.
  double tolerance = 0;
};

namespace detail {

namespace ob = ::ompl::base;

inline constexpr double pi = 3.14159265358979323846;

// A planner's state as libbpa takes it, on the stack unless it is very large.
class Sample {
 public:
  Sample(const PlanningModel& model, const ob::StateSpace& space, const ob::State* state)
      : model_(model) {
    poses_.reserve(model.bodies.size());
    values_.reserve(model.joints.size());
    read(space, state);
  }

  State state() const { return {model_.bodies, poses_, model_.joints, values_}; }
  double value(size_t index) const { return values_[index]; }
  void set_value(size_t index, double value) { values_[index] = value; }
  // Which values are SO(2) angles.
  Span<size_t> angles() const { return angles_; }

  // OMPL takes at most one whole turn off a yaw's change, and libbpa takes all of them.
  bool yaws_far_from(const Sample& to) const {
    return !std::equal(yaws_.begin(), yaws_.end(), to.yaws_.begin(),
                       [](double a, double b) { return std::abs(a - b) < 3 * pi; });
  }

  // Either way round is as short, and rounding could send libbpa and OMPL different ways.
  bool nears_half_turn(const Sample& to) const {
    for (size_t i = 0; i < poses_.size(); ++i) {
      double cosine = 0;
      for (int j = 0; j < 4; ++j) cosine += poses_[i].orientation[j] * to.poses_[i].orientation[j];
      if (std::abs(cosine) < 1e-3) return true;
    }
    return false;
  }

 private:
  // Exact types only: a subclass, such as Dubins' car, may move along curves.
  void read(const ob::StateSpace& space, const ob::State* state) {
    const std::type_info& type = typeid(space);
    if (type == typeid(ob::RealVectorStateSpace)) {
      const double* values = state->as<ob::RealVectorStateSpace::StateType>()->values;
      values_.insert(values_.end(), values, values + space.getDimension());
    } else if (type == typeid(ob::SO2StateSpace)) {
      angles_.push_back(values_.size());
      values_.push_back(state->as<ob::SO2StateSpace::StateType>()->value);
    } else if (type == typeid(ob::SE3StateSpace)) {
      const auto& pose = *state->as<ob::SE3StateSpace::StateType>();
      const auto& q = pose.rotation();
      poses_.push_back({{pose.getX(), pose.getY(), pose.getZ()}, {q.x, q.y, q.z, q.w}});
    } else if (type == typeid(ob::SE2StateSpace)) {
      const auto& pose = *state->as<ob::SE2StateSpace::StateType>();
      const double half = yaws_.emplace_back(pose.getYaw()) / 2;
      poses_.push_back({{pose.getX(), pose.getY(), 0}, {0, 0, std::sin(half), std::cos(half)}});
    } else if (type == typeid(ob::CompoundStateSpace)) {
      const auto& parts = space.as<ob::CompoundStateSpace>()->getSubspaces();
      for (size_t i = 0; i < parts.size(); ++i) {
        read(*parts[i], state->as<ob::CompoundState>()->components[i]);
      }
    } else {
      const std::string message = "the state space " + space.getName() +
                                  " is not exactly a RealVector, SO2, SE2, SE3 or Compound space, "
                                  "so its motions may not be straight";
      throw Error(BPA_ERROR_ARGUMENT, message.c_str());
    }
  }

  const PlanningModel& model_;
  std::byte buffer_[1024];
  std::pmr::monotonic_buffer_resource memory_{buffer_, sizeof buffer_};
  std::pmr::vector<bpa_pose> poses_{&memory_};
  std::pmr::vector<double> values_{&memory_}, yaws_{&memory_};
  std::pmr::vector<size_t> angles_{&memory_};
};

// An angle that OMPL turns the short way, through pi. There its value jumps by a whole turn, and a
// joint that mimics it with a gear jumps to another place. libbpa's values never jump.
struct Wrap {
  size_t index;
  double start, turn, jump, time;

  static std::vector<Wrap> between(const Sample& from, const Sample& to) {
    std::vector<Wrap> wraps;
    for (const size_t i : from.angles()) {
      const double start = from.value(i), change = to.value(i) - start;
      if (!(std::abs(change) > pi)) continue;
      const double jump = std::copysign(2 * pi, -change), turn = change + jump;
      const double time = (jump / 2 - start) / turn;
      wraps.push_back({i, start, turn, jump, time > 0 ? std::min(time, 1.0) : 0});
    }
    return wraps;
  }

  // The value at `at`, in the piece of the motion that ends at `piece_end`.
  double value(double at, double piece_end) const {
    return start + turn * at - (piece_end > time ? jump : 0);
  }
};

// Throws now for what would make every state invalid later.
inline PlanningModel checked(const ob::SpaceInformationPtr& information, PlanningModel model) {
  require(model.scene != nullptr, "a planning model needs a scene");
  require(model.tolerance >= 0 && std::isfinite(model.tolerance),
          "a planning model's tolerance must be finite and not negative");
  const ob::StateSpacePtr& space = information->getStateSpace();
  ob::ScopedState<> zero(space);
  for (unsigned i = 0; double* value = space->getValueAddressAtIndex(zero.get(), i); ++i)
    *value = 0;
  Sample(model, *space, zero.get()).state();
  const std::vector<bpa_pose> poses(model.bodies.size(), Pose());
  const std::vector<double> values(model.joints.size());
  (void)model.scene->query({model.bodies, poses, model.joints, values}, model.options);
  return model;
}

// Reports a failed call to OMPL's log and answers `refusal`, so that it never passes for clear.
template <class Answer, class Call>
Answer or_else(Answer refusal, Call call) {
  try {
    return call();
  } catch (const Error& error) {
    OMPL_ERROR("libbpa: %s", error.what());
    return refusal;
  }
}

inline bool is_clear(const PlanningModel& model, const Sample& sample) {
  return or_else(false, [&] { return !model.scene->query(sample.state(), model.options); });
}

}  // namespace detail

/// A state is valid if nothing that it moves is within its margin of anything. Thread-safe.
class ValidityChecker : public ::ompl::base::StateValidityChecker {
 public:
  /// Throws if the space, the model and the scene do not fit each other.
  ValidityChecker(const ::ompl::base::SpaceInformationPtr& information, PlanningModel model)
      : StateValidityChecker(information), model_(detail::checked(information, std::move(model))) {
    specs_.clearanceComputationType = ::ompl::base::StateValidityCheckerSpecs::EXACT;
  }

  using StateValidityChecker::clearance;
  using StateValidityChecker::isValid;

  bool isValid(const ::ompl::base::State* state) const override {
    return detail::is_clear(model_, {model_, *si_->getStateSpace(), state});
  }

  /// The least gap beyond paddings and the options' margins. At most 0 if not valid.
  double clearance(const ::ompl::base::State* state) const override {
    const detail::Sample sample(model_, *si_->getStateSpace(), state);
    const Options& options = model_.options;
    const auto gap = [&](uint32_t left_out) {
      Options some = options;
      some.flags |= left_out;
      return model_.scene->distance(sample.state(), some).contact.distance;
    };
    return detail::or_else(0.0, [&] {
      const double least = options.margin == options.self_margin
                               ? gap(0) - options.margin
                               : std::min(gap(BPA_NO_SELF) - options.margin,
                                          gap(BPA_NO_WORLD) - options.self_margin);
      // A pair's own margin may be wider than those.
      return least > 0 && !isValid(state) ? 0.0 : least;
    });
  }

 private:
  PlanningModel model_;
};

/// A motion is valid if it is proved clear along OMPL's own interpolation. Thread-safe.
/// It does not call the validity checker, so it knows of no constraint but collisions.
class MotionValidator : public ::ompl::base::MotionValidator {
  using PlannerState = ::ompl::base::State;

 public:
  /// Throws if the space, the model and the scene do not fit each other.
  MotionValidator(const ::ompl::base::SpaceInformationPtr& information, PlanningModel model)
      : ::ompl::base::MotionValidator(information),
        model_(detail::checked(information, std::move(model))) {}

  bool checkMotion(const PlannerState* from, const PlannerState* to) const override {
    return count(prove(from, to, nullptr));
  }

  /// After a refusal, `last_valid` is a valid state just before the first contact, with its time,
  /// and the motion up to it is proved. Its state may be null, or `to` itself.
  bool checkMotion(const PlannerState* from, const PlannerState* to,
                   std::pair<PlannerState*, double>& last_valid) const override {
    double proved = 0;
    if (prove(from, to, &proved)) return count(true);
    // The contact itself may count as a hit, so step back until a state does not.
    ::ompl::base::ScopedState<> state(si_->getStateSpace());
    last_valid.second = 0;
    for (double back = 1e-3; back < 1 && proved > 0; back *= 4) {
      space().interpolate(from, to, proved * (1 - back), state.get());
      if (!is_clear(state.get())) continue;
      last_valid.second = proved * (1 - back);
      break;
    }
    if (last_valid.first != nullptr && last_valid.second > 0) {
      si_->copyState(last_valid.first, state.get());
    } else if (last_valid.first != nullptr && last_valid.first != from) {
      si_->copyState(last_valid.first, from);
    }
    return count(false);
  }

 private:
  const ::ompl::base::StateSpace& space() const { return *si_->getStateSpace(); }

  bool is_clear(const PlannerState* state) const {
    return detail::is_clear(model_, {model_, space(), state});
  }

  // Sets `*proved`, if given, to the part of the motion that is known to be clear.
  bool prove(const PlannerState* from, const PlannerState* to, double* proved) const {
    const detail::Sample start(model_, space(), from), end(model_, space(), to);
    if (start.yaws_far_from(end)) {
      OMPL_ERROR("libbpa: a yaw of this motion is out of bounds");
      return false;
    }
    const std::vector<detail::Wrap> wraps = detail::Wrap::between(start, end);
    const bool needs_halving = start.nears_half_turn(end);
    if (wraps.empty() && !needs_halving) return sweep(start, end, proved);

    std::vector<double> cuts{0, 1};
    if (needs_halving) cuts.push_back(0.5);
    for (const detail::Wrap& wrap : wraps) cuts.push_back(wrap.time);
    std::sort(cuts.begin(), cuts.end());
    ::ompl::base::ScopedState<> state(si_->getStateSpace());
    const auto at = [&](double time) {
      space().interpolate(from, to, time, state.get());
      return state.get();
    };
    for (size_t i = 1; i < cuts.size(); ++i) {
      detail::Sample first(model_, space(), at(cuts[i - 1])), last(model_, space(), at(cuts[i]));
      for (const detail::Wrap& wrap : wraps) {
        first.set_value(wrap.index, wrap.value(cuts[i - 1], cuts[i]));
        last.set_value(wrap.index, wrap.value(cuts[i], cuts[i]));
      }
      const bool clear = sweep(first, last, proved);
      if (proved != nullptr) *proved = cuts[i - 1] + *proved * (cuts[i] - cuts[i - 1]);
      if (!clear) return false;
    }
    // An angle may jump at the very end.
    return is_clear(to);
  }

  bool sweep(const detail::Sample& from, const detail::Sample& to, double* proved) const {
    if (proved != nullptr) *proved = 0;
    return detail::or_else(false, [&] {
      return !model_.scene->sweep(from.state(), to.state(), model_.options, model_.tolerance,
                                  proved);
    });
  }

  // OMPL's counters are plain integers.
  bool count(bool valid) const {
    const std::lock_guard<std::mutex> lock(counters_);
    ++(valid ? valid_ : invalid_);
    return valid;
  }

  PlanningModel model_;
  mutable std::mutex counters_;
};

/// Makes libbpa check the states and motions of `information`. Some planners never ask about a
/// motion, so plan with bpa::solve.
inline void install(const ::ompl::base::SpaceInformationPtr& information,
                    const PlanningModel& model) {
  information->setStateValidityChecker(std::make_shared<ValidityChecker>(information, model));
  information->setMotionValidator(std::make_shared<MotionValidator>(information, model));
}

}  // namespace bpa

#endif
