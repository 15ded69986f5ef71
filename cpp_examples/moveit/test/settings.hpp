// Robots, worlds and states for the tests and the benchmark.
#pragma once

#include <octomap/OcTree.h>

#include <bpa_moveit/allocator.hpp>
#include <moveit/planning_scene/planning_scene.hpp>
#include <string>
#include <vector>

namespace settings {

using collision_detection::CollisionRequest;
using collision_detection::CollisionResult;
using collision_detection::DistanceRequest;
using collision_detection::DistanceResult;
using Eigen::Isometry3d;
using Eigen::Vector3d;
using moveit::core::RobotModelConstPtr;
using moveit::core::RobotState;
using planning_scene::PlanningScene;
using planning_scene::PlanningScenePtr;

RobotModelConstPtr model_of(const std::string& urdf, const std::string& srdf);
RobotModelConstPtr panda();
RobotModelConstPtr fanuc();
// As the Setup Assistant would, it allows the pairs that FCL finds to hit at the default state, or
// in none of some random states.
RobotModelConstPtr with_sampled_pairs(const RobotModelConstPtr& stock);
// With sampled pairs, as MoveIt's SRDF for it allows only two.
RobotModelConstPtr pr2();
// A joint of every type in a row, with balls and boxes for links. `base` is the type of the virtual
// joint, and `properties` are further elements of the SRDF.
RobotModelConstPtr oddity(const std::string& base, const std::string& properties = "");
// A ball of radius 0.1, "ball", that slides along x. A second one, "post", stands at y = 1.
RobotModelConstPtr slider();

Isometry3d at(double x, double y, double z);
shapes::ShapeConstPtr cube_mesh(double side);
shapes::ShapeConstPtr ball(double radius);

PlanningScenePtr scene_of(const RobotModelConstPtr& model,
                          bpa_moveit::Solids solids = bpa_moveit::Solids::robot);
// A copy that FCL checks.
PlanningScenePtr with_fcl(const PlanningScenePtr& scene);

// A table, and 20 boxes, balls, cylinders, cones and meshes at about `distance` from the z axis.
void add_clutter(PlanningScene& scene, double distance);
// What a camera would see of a table, a wall and some things, in voxels of 2.5 cm.
std::shared_ptr<octomap::OcTree> add_octomap(PlanningScene& scene);
// A mesh and a stick in the Panda's hand.
void attach_tool(RobotState& state);

// Seeded and up to date. A free base stays within 0.2 of the origin.
std::vector<RobotState> random_states(const RobotState& start, size_t count, unsigned seed = 1);

bool collides(const PlanningScene& scene, const RobotState& state,
              const CollisionRequest& request = {});

}  // namespace settings
