// Whether a state's links are where its joints put them. RobotState::updateStateWithLinkAt can put
// one anywhere, and leaves no mark.
#pragma once

#include <moveit/robot_state/robot_state.hpp>
#include <vector>

#include "core/skeleton.hpp"

namespace bpa_moveit {

using moveit::core::RobotModel;
using moveit::core::RobotState;
using AttachedBodies = std::vector<const moveit::core::AttachedBody*>;

class Kinematics {
 public:
  // The model must outlive every call on this.
  explicit Kinematics(const RobotModel& model);

  // Only the links that place a shape or one of these bodies count.
  bool are_followed_by(const RobotState& state, const AttachedBodies& attached) const;
  // Every link at its own pose.
  Configuration posed(const RobotState& state) const;

 private:
  // What a link hangs by, gathered in one place.
  struct Mount {
    explicit Mount(const moveit::core::LinkModel& link);
    Eigen::Vector4d squared_errors(const RobotState& state) const;

    const moveit::core::LinkModel *link, *parent;
    // Null if it is fixed.
    const moveit::core::JointModel* joint;
    // Where the origin carries the point that is followed.
    Eigen::Vector4d fixed_point;
  };

  const RobotModel& model_;
  // For each link, whether it or one below it has a shape.
  std::vector<bool> places_a_shape_;
  // Of those links.
  std::vector<Mount> mounts_;
};

}  // namespace bpa_moveit
