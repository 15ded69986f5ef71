// The allocator, and the plugins that pluginlib finds by the names in plugins.xml.
#include <moveit/collision_detection/collision_plugin.hpp>
#include <pluginlib/class_list_macros.hpp>

#include "environment.hpp"
#include "log.hpp"

namespace bpa_moveit {
namespace {

using collision_detection::CollisionEnvPtr;
using collision_detection::WorldPtr;
using moveit::core::RobotModelConstPtr;

class Allocator : public collision_detection::CollisionDetectorAllocator {
 public:
  explicit Allocator(Solids solids)
      : solids_(solids),
        name_(solids == Solids::robot ? "bpa"
              : solids == Solids::all ? "bpa_solid"
                                      : "bpa_surfaces") {}

  const std::string& getName() const override { return name_; }

  CollisionEnvPtr allocateEnv(const WorldPtr& world,
                              const RobotModelConstPtr& model) const override {
    return std::make_shared<Environment>(model, world, solids_);
  }
  CollisionEnvPtr allocateEnv(const collision_detection::CollisionEnvConstPtr& other,
                              const WorldPtr& world) const override {
    return std::make_shared<Environment>(dynamic_cast<const Environment&>(*other), world);
  }
  CollisionEnvPtr allocateEnv(const RobotModelConstPtr& model) const override {
    return allocateEnv(std::make_shared<collision_detection::World>(), model);
  }

 private:
  Solids solids_;
  std::string name_;
};

}  // namespace

collision_detection::CollisionDetectorAllocatorPtr make_allocator(Solids solids) {
  return std::make_shared<Allocator>(solids);
}

template <Solids kSolids>
class Plugin : public collision_detection::CollisionPlugin {
 public:
  // The robot is built now, so that one that libbpa refuses leaves the scene its former detector.
  bool initialize(const planning_scene::PlanningScenePtr& scene) const override try {
    Robot::of(*scene->getCollisionEnvUnpadded(), kSolids)->prepare();
    scene->allocateCollisionDetector(make_allocator(kSolids));
    return true;
  } catch (const std::exception& error) {
    RCLCPP_ERROR(logger(), "Cannot take this robot: %s", error.what());
    return false;
  }
};

class DefaultPlugin : public Plugin<Solids::robot> {};
class SolidPlugin : public Plugin<Solids::all> {};
class SurfacesPlugin : public Plugin<Solids::none> {};

}  // namespace bpa_moveit

PLUGINLIB_EXPORT_CLASS(bpa_moveit::DefaultPlugin, collision_detection::CollisionPlugin)
PLUGINLIB_EXPORT_CLASS(bpa_moveit::SolidPlugin, collision_detection::CollisionPlugin)
PLUGINLIB_EXPORT_CLASS(bpa_moveit::SurfacesPlugin, collision_detection::CollisionPlugin)
