// A RobotModel with its paddings and scales, as libbpa has it. It never changes, and environments
// share it.
#pragma once

#include <moveit/collision_detection/collision_env.hpp>
#include <vector>

#include "bpa_moveit/allocator.hpp"
#include "core/lazy.hpp"
#include "core/skeleton.hpp"
#include "matrix.hpp"
#include "shapes.hpp"

namespace bpa_moveit {

using moveit::core::RobotModel;
using moveit::core::RobotState;

class Robot {
 public:
  // The last few are remembered, as MoveIt makes many environments for one model.
  static std::shared_ptr<const Robot> of(const collision_detection::CollisionEnv& env,
                                         Solids solids);

  // The model must outlive every call on this.
  Robot(const RobotModel& model, std::vector<Recipe> recipes);

  const Skeleton& skeleton() const { return skeleton_; }
  // It is also that of the bodies attached to the link.
  const Recipe& recipe(size_t link) const { return recipes_[link]; }
  const moveit::core::LinkModel& link(size_t index) const { return *model_.getLinkModels()[index]; }

  // For the world to be added to.
  const bpa::Scene& scene_of_no_pairs() const;
  // For the robot against itself. It leaves out the pairs that the SRDF allows, if this matrix
  // allows them all too. That is much quicker than asking of each when it is near.
  const bpa::Scene& scene_for(const Matrix* matrix) const;

  // Builds the scenes that most queries use, which otherwise wait for the first to need them.
  void prepare() const;

  // False if a link was put somewhere by RobotState::updateStateWithLinkAt.
  bool follows_its_joints(const RobotState& state) const;
  // Every link at its own pose.
  Configuration posed(const RobotState& state) const;

 private:
  const RobotModel& model_;
  std::vector<Recipe> recipes_;
  Skeleton skeleton_;
  Matrix srdf_;
  AllowedPairs srdf_pairs_;
  Lazy<bpa::Scene> no_pairs_, usual_pairs_, all_pairs_;
};

}  // namespace bpa_moveit
