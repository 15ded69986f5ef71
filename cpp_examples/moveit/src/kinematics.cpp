#include "kinematics.hpp"

namespace bpa_moveit {
namespace {

using Eigen::Vector4d;

// By whole columns, which are vectorised.
Vector4d carry(const Isometry3d& pose, const Vector4d& point) {
  const Eigen::Matrix4d& m = pose.matrix();
  return (m.col(0) * point.x() + m.col(1) * point.y()) + (m.col(2) * point.z() + m.col(3));
}

// It lies on no axis that a person or a program would turn about.
Vector4d followed_point() { return {0.5772156649, -0.7390851332, 0.9159655942, 1}; }

}  // namespace

Kinematics::Mount::Mount(const moveit::core::LinkModel& link)
    : link(&link),
      parent(link.getParentLinkModel()),
      joint(link.parentJointIsFixed() ? nullptr : link.getParentJointModel()),
      fixed_point(carry(link.getJointOriginTransform(), followed_point())) {}

// A link must carry a point to where its parent and its joint do.
Vector4d Kinematics::Mount::squared_errors(const RobotState& state) const {
  Vector4d carried = joint ? carry(link->getJointOriginTransform(),
                                   carry(state.getJointTransform(joint), followed_point()))
                           : fixed_point;
  if (parent) carried = carry(state.getGlobalLinkTransform(parent), carried);
  return (carry(state.getGlobalLinkTransform(link), followed_point()) - carried).cwiseAbs2();
}

Kinematics::Kinematics(const RobotModel& model)
    : model_(model), places_a_shape_(model.getLinkModelCount()) {
  for (const auto* link : model.getLinkModelsWithCollisionGeometry()) {
    for (; link; link = link->getParentLinkModel()) places_a_shape_[link->getLinkIndex()] = true;
  }
  for (const auto* link : model.getLinkModels()) {
    if (places_a_shape_[link->getLinkIndex()]) mounts_.emplace_back(*link);
  }
}

[[gnu::flatten]] bool Kinematics::are_followed_by(const RobotState& state,
                                                  const AttachedBodies& attached) const {
  Vector4d errors = Vector4d::Zero();
  for (const Mount& mount : mounts_) errors += mount.squared_errors(state);
  for (const auto* body : attached) {
    for (const auto* link = body->getAttachedLink(); link && !places_a_shape_[link->getLinkIndex()];
         link = link->getParentLinkModel()) {
      errors += Mount(*link).squared_errors(state);
    }
  }
  // A nanometre, and the rounding of links that are far from the origin.
  constexpr double kSquaredError = 1e-18, kSquaredRounding = 1e-28;
  if (errors.sum() <= kSquaredError) return true;
  double far = 0;
  for (const auto* link : model_.getLinkModels()) {
    far += state.getGlobalLinkTransform(link).translation().squaredNorm();
  }
  return errors.sum() <= kSquaredError + kSquaredRounding * far;
}

Configuration Kinematics::posed(const RobotState& state) const {
  Configuration out;
  for (const auto* link : model_.getLinkModels()) {
    out.links.emplace_back(state.getGlobalLinkTransform(link));
  }
  return out;
}

}  // namespace bpa_moveit
