#include "settings.hpp"

#include <geometric_shapes/mesh_operations.h>
#include <urdf_parser/urdf_parser.h>

#include <moveit/collision_detection_fcl/collision_detector_allocator_fcl.hpp>
#include <moveit/utils/robot_model_test_utils.hpp>
#include <set>

namespace settings {
namespace {

using moveit::core::JointModel;
using random_numbers::RandomNumberGenerator;

RobotModelConstPtr model_of(const urdf::ModelInterfaceSharedPtr& urdf, const std::string& srdf) {
  auto semantics = std::make_shared<srdf::Model>();
  if (!urdf || !semantics->initString(*urdf, srdf)) throw std::runtime_error("a bad description");
  return std::make_shared<moveit::core::RobotModel>(urdf, semantics);
}

std::string link(const std::string& name, const std::string& geometry, const std::string& xyz) {
  return "<link name='" + name + "'><collision><origin xyz='" + xyz + "'/><geometry>" + geometry +
         "</geometry></collision></link>";
}

std::string joint(const std::string& type, const std::string& parent, const std::string& child,
                  const std::string& rest) {
  return "<joint name='" + child + "_joint' type='" + type + "'><parent link='" + parent +
         "'/><child link='" + child + "'/><limit lower='-2' upper='2' effort='1' velocity='1'/>" +
         rest + "</joint>";
}

std::set<std::pair<std::string, std::string>> touching_pairs(const PlanningScene& scene,
                                                             const RobotState& state) {
  CollisionRequest request;
  request.contacts = true;
  request.max_contacts = 10000;
  CollisionResult result;
  scene.checkSelfCollision(request, result, state);
  std::set<std::pair<std::string, std::string>> pairs;
  for (const auto& entry : result.contacts) pairs.insert(entry.first);
  return pairs;
}

Eigen::Quaterniond random_turn(RandomNumberGenerator& random) {
  Eigen::Quaterniond turn;
  random.quaternion(turn.coeffs().data());
  return turn;
}

}  // namespace

RobotModelConstPtr model_of(const std::string& urdf, const std::string& srdf) {
  return model_of(urdf::parseURDF("<robot name='r'>" + urdf + "</robot>"),
                  "<robot name='r'>" + srdf + "</robot>");
}

RobotModelConstPtr panda() {
  static const RobotModelConstPtr model = moveit::core::loadTestingRobotModel("panda");
  return model;
}

RobotModelConstPtr fanuc() { return moveit::core::loadTestingRobotModel("fanuc"); }

RobotModelConstPtr with_sampled_pairs(const RobotModelConstPtr& stock) {
  PlanningScene scene(stock);
  for (const auto& [a, b] : touching_pairs(scene, scene.getCurrentState())) {
    scene.getAllowedCollisionMatrixNonConst().setEntry(a, b, true);
  }
  std::set<std::pair<std::string, std::string>> tested;
  for (const RobotState& state : random_states(scene.getCurrentState(), 2000, 7)) {
    tested.merge(touching_pairs(scene, state));
  }
  srdf::SRDFWriter writer;
  writer.initModel(*stock->getURDF(), *stock->getSRDF());
  writer.disabled_collision_pairs_.clear();
  for (const std::string& a : stock->getLinkModelNamesWithCollisionGeometry()) {
    for (const std::string& b : stock->getLinkModelNamesWithCollisionGeometry()) {
      if (a < b && tested.count({a, b}) == 0)
        writer.disabled_collision_pairs_.push_back({a, b, ""});
    }
  }
  return model_of(stock->getURDF(), writer.getSRDFString());
}

RobotModelConstPtr pr2() {
  static const RobotModelConstPtr model =
      with_sampled_pairs(moveit::core::loadTestingRobotModel("pr2"));
  return model;
}

RobotModelConstPtr oddity(const std::string& base, const std::string& properties) {
  const std::string sphere = "<sphere radius='0.05'/>", box = "<box size='0.2 0.04 0.06'/>";
  const std::string origin = "<origin xyz='0.15 0.05 0.1' rpy='0.3 -0.2 0.5'/>";
  std::string urdf = link("base", box, "0.3 0 0");
  std::string parent = "base";
  for (const std::string type :
       {"planar", "continuous", "floating", "prismatic", "revolute", "fixed"}) {
    urdf += link(type, type == "floating" ? box : sphere, "0.2 0.1 0") +
            joint(type, parent, type, origin + "<axis xyz='0 0.1 0.1'/>");
    parent = type;
  }
  urdf += link("follower", box, "0.5 0 0") +
          joint("revolute", "base", "follower",
                origin + "<mimic joint='continuous_joint' multiplier='0.5' offset='0.2'/>");
  return model_of(urdf,
                  "<virtual_joint name='base_joint' parent_frame='world' child_link='base' type='" +
                      base + "'/>" + properties);
}

RobotModelConstPtr slider() {
  const std::string sphere = "<sphere radius='0.1'/>";
  static const RobotModelConstPtr model =
      model_of(link("post", sphere, "0 1 0") + link("ball", sphere, "0 0 0") +
                   joint("prismatic", "post", "ball", ""),
               "<group name='slide'><joint name='ball_joint'/></group>");
  return model;
}

Isometry3d at(double x, double y, double z) { return Isometry3d(Eigen::Translation3d(x, y, z)); }

shapes::ShapeConstPtr cube_mesh(double side) {
  return shapes::ShapeConstPtr(shapes::createMeshFromShape(shapes::Box(side, side, side)));
}

shapes::ShapeConstPtr ball(double radius) { return std::make_shared<shapes::Sphere>(radius); }

PlanningScenePtr scene_of(const RobotModelConstPtr& model, bpa_moveit::Solids solids) {
  auto scene = std::make_shared<PlanningScene>(model);
  scene->allocateCollisionDetector(bpa_moveit::make_allocator(solids));
  return scene;
}

PlanningScenePtr with_fcl(const PlanningScenePtr& scene) {
  PlanningScenePtr copy = PlanningScene::clone(scene);
  copy->allocateCollisionDetector(collision_detection::CollisionDetectorAllocatorFCL::create());
  return copy;
}

void add_clutter(PlanningScene& scene, double distance) {
  RandomNumberGenerator random(3);
  const auto& world = scene.getWorldNonConst();
  world->addToObject("table", std::make_shared<shapes::Box>(0.6, 1.2, 0.04),
                     at(distance + 0.1, 0, 0.2));
  const shapes::ShapeConstPtr kinds[] = {
      std::make_shared<shapes::Box>(0.08, 0.12, 0.2), ball(0.06),
      std::make_shared<shapes::Cylinder>(0.04, 0.2), std::make_shared<shapes::Cone>(0.06, 0.15),
      shapes::ShapeConstPtr(shapes::createMeshFromResource(
          "package://moveit_resources_panda_description/meshes/collision/link5.stl"))};
  for (int index = 0; index < 20; ++index) {
    const double angle = random.uniformReal(-M_PI, M_PI),
                 radius = distance + random.uniformReal(-0.1, 0.3);
    const Isometry3d pose =
        at(radius * std::cos(angle), radius * std::sin(angle), random.uniformReal(0.1, 1.2));
    world->addToObject("thing " + std::to_string(index),
                       shapes::ShapeConstPtr(kinds[index % 5]->clone()),
                       pose * random_turn(random));
  }
}

std::shared_ptr<octomap::OcTree> add_octomap(PlanningScene& scene) {
  constexpr double kVoxel = 0.025;
  auto map = std::make_shared<octomap::OcTree>(kVoxel);
  const auto fill = [&](const Vector3d& low, const Vector3d& high) {
    for (double x = low.x(); x <= high.x(); x += kVoxel) {
      for (double y = low.y(); y <= high.y(); y += kVoxel) {
        for (double z = low.z(); z <= high.z(); z += kVoxel) {
          map->insertRay({-0.5f, 0, 1.5f}, octomap::point3d(x, y, z));
          map->updateNode(octomap::point3d(x, y, z), 10.0f);
        }
      }
    }
  };
  fill({0.41, -0.79, 0.21}, {1.2, 0.8, 0.22});
  fill({1.21, -1.49, 0.01}, {1.22, 1.5, 2});
  fill({0.51, -0.29, 0.23}, {0.65, -0.15, 0.5});
  fill({0.61, 0.21, 0.23}, {0.7, 0.45, 0.7});
  scene.processOctomapPtr(map, Isometry3d::Identity());
  return map;
}

void attach_tool(RobotState& state) {
  const std::vector<std::string> touch_links{"panda_hand", "panda_leftfinger", "panda_rightfinger"};
  const shapes::ShapeConstPtr mug(shapes::createMeshFromShape(shapes::Cylinder(0.04, 0.1)));
  state.attachBody("tool", at(0, 0, 0.13), {mug, std::make_shared<shapes::Box>(0.3, 0.02, 0.02)},
                   {at(0, 0, 0), at(0.1, 0, 0.04)}, touch_links, "panda_hand");
}

std::vector<RobotState> random_states(const RobotState& start, size_t count, unsigned seed) {
  RandomNumberGenerator random(seed);
  std::vector<RobotState> states(count, start);
  for (RobotState& state : states) {
    for (const JointModel* joint : start.getRobotModel()->getActiveJointModels()) {
      JointModel::Bounds bounds = joint->getVariableBounds();
      const size_t slides = joint->getType() == JointModel::PLANAR     ? 2
                            : joint->getType() == JointModel::FLOATING ? 3
                                                                       : 0;
      for (size_t index = 0; index < slides; ++index) {
        bounds[index].min_position_ = -0.2;
        bounds[index].max_position_ = 0.2;
      }
      std::vector<double> values(bounds.size());
      joint->getVariableRandomPositions(random, values.data(), bounds);
      // The Panda's base floats, but stands.
      if (joint->getName() != "virtual_joint") state.setJointPositions(joint, values);
    }
    state.update();
  }
  return states;
}

bool collides(const PlanningScene& scene, const RobotState& state,
              const CollisionRequest& request) {
  CollisionResult result;
  scene.checkCollision(request, result, state);
  return result.collision;
}

}  // namespace settings
