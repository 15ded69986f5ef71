// A RobotModel with its paddings and scales, as libbpa has it. It never changes, and environments
// share it.
#pragma once

#include <moveit/collision_detection/collision_env.hpp>
#include <vector>

#include "bpa_moveit/allocator.hpp"
#include "core/lazy.hpp"
#include "core/skeleton.hpp"
#include "core/stamp.hpp"
#include "kinematics.hpp"
#include "matrix.hpp"
#include "shapes.hpp"

namespace bpa_moveit {

class Robot {
 public:
  // The last few are remembered, as MoveIt makes many environments for one model.
  static std::shared_ptr<const Robot> of(const collision_detection::CollisionEnv& env,
                                         Solids solids);

  // The model must outlive every call on this.
  Robot(const RobotModel& model, std::vector<Recipe> recipes);

  Stamp stamp() const { return stamp_; }
  const Kinematics& kinematics() const { return kinematics_; }
  const Skeleton& skeleton() const { return skeleton_; }
  // It is also that of the bodies attached to the link.
  const Recipe& recipe(size_t link) const { return recipes_[link]; }
  const moveit::core::LinkModel& link(size_t index) const { return *model_.getLinkModels()[index]; }

  // For the world to be added to. Which of its own pairs it has does not matter.
  const bpa::Scene& scene_for_world() const;
  // For the robot against itself. The usual scene leaves out the pairs that the SRDF allows and
  // that are often near, which is much quicker than asking of each. It serves if the matrix allows
  // them.
  const bpa::Scene& scene_for(const Matrix* matrix) const;

  // Builds the scene that most queries use, which otherwise waits for the first to need it.
  void prepare() const { scene_for_world(); }

 private:
  struct Usual {
    bpa::Scene scene;
    AllowedPairs left_out;
  };

  const Usual& usual_pairs() const;

  const RobotModel& model_;
  std::vector<Recipe> recipes_;
  bool is_grown_;
  Stamp stamp_ = new_stamp();
  Kinematics kinematics_;
  Skeleton skeleton_;
  Lazy<Usual> usual_pairs_;
  Lazy<bpa::Scene> no_pairs_, all_pairs_;
};

}  // namespace bpa_moveit
