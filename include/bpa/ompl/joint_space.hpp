// An OMPL state space for a robot's joints.
#ifndef BPA_OMPL_JOINT_SPACE_HPP
#define BPA_OMPL_JOINT_SPACE_HPP

#include <ompl/base/ProjectionEvaluator.h>

#include "checkers.hpp"

namespace bpa {

namespace detail {

// The first joints, which move the most of a robot, as the grid that KPIECE and its kin explore.
class FirstJoints : public ob::ProjectionEvaluator {
 public:
  FirstJoints(const ob::StateSpace* space, Span<bpa_joint> joints) : ProjectionEvaluator(space) {
    // OMPL's own projections have two or three dimensions of 20 cells.
    bounds_.resize(std::min<size_t>(joints.size, 3));
    for (size_t i = 0; i < bounds_.low.size(); ++i) {
      const bool wraps = joints[i].type == BPA_CONTINUOUS;
      bounds_.low[i] = wraps ? -pi : joints[i].lower;
      bounds_.high[i] = wraps ? pi : joints[i].upper;
      cellSizes_.push_back((bounds_.high[i] - bounds_.low[i]) / 20);
    }
  }

  unsigned getDimension() const override { return static_cast<unsigned>(bounds_.low.size()); }
  void project(const ob::State* state, Eigen::Ref<Eigen::VectorXd> out) const override {
    for (unsigned i = 0; i < getDimension(); ++i)
      out[i] = *space_->getValueAddressAtIndex(state, i);
  }
};

}  // namespace detail

/// The ids of `joints`, for a PlanningModel.
inline std::vector<uint32_t> joint_ids(Span<bpa_joint> joints) {
  std::vector<uint32_t> ids;
  for (const bpa_joint& joint : joints) ids.push_back(joint.id);
  return ids;
}

/// A space for `joints`, in their order and within their limits. It is a RealVectorStateSpace,
/// or a compound with an SO(2) for each continuous joint if there is any.
inline ::ompl::base::StateSpacePtr joint_space(Span<bpa_joint> joints) {
  namespace ob = ::ompl::base;
  detail::require(joints.size > 0, "a joint space needs a joint");
  const auto compound = std::make_shared<ob::CompoundStateSpace>();
  std::shared_ptr<ob::RealVectorStateSpace> limited;
  for (const bpa_joint& joint : joints) {
    if (joint.type == BPA_CONTINUOUS) {
      compound->addSubspace(std::make_shared<ob::SO2StateSpace>(), 1);
      limited = nullptr;
      continue;
    }
    if (!(joint.lower < joint.upper)) {
      const std::string message =
          std::string("the joint ") + joint.name + " has no range to plan in: leave it out";
      throw Error(BPA_ERROR_ARGUMENT, message.c_str());
    }
    // URDFs say "no limit" with numbers such as 999999. A planner that samples those finds nothing.
    constexpr double widest = 1e6;
    if (joint.upper - joint.lower > widest) {
      const std::string message = std::string("the limits of the joint ") + joint.name +
                                  " stand for none: narrow them, or make it continuous";
      throw Error(BPA_ERROR_ARGUMENT, message.c_str());
    }
    if (!limited) compound->addSubspace(limited = std::make_shared<ob::RealVectorStateSpace>(), 1);
    limited->addDimension(joint.name, joint.lower, joint.upper);
  }
  if (limited && compound->getSubspaceCount() == 1) return limited;
  compound->registerDefaultProjection(
      std::make_shared<detail::FirstJoints>(compound.get(), joints));
  return compound;
}

}  // namespace bpa

#endif
