#include "robot.hpp"

#include <algorithm>
#include <list>
#include <moveit/robot_model/planar_joint_model.hpp>
#include <mutex>

#include "nearness.hpp"

namespace bpa_moveit {
namespace {

using moveit::core::JointModel;
using moveit::core::LinkModel;
using moveit::core::PlanarJointModel;

constexpr size_t kRememberedRobots = 8;

DifferentialDrive drive_of(const PlanarJointModel& joint) {
  const auto turns = [least = joint.getMinTranslationalDistance()](const double* from,
                                                                   const double* to) {
    double dx, dy, first, heading, last;
    moveit::core::computeTurnDriveTurnGeometry(from, to, least, dx, dy, first, heading, last);
    return std::array{first, last};
  };
  return {turns, joint.getAngularDistanceWeight()};
}

void read_joint(const JointModel& joint, Link& link) {
  if (joint.getVariableCount() == 0) return;
  link.variable = joint.getFirstVariableIndex();
  if (const auto* turn = dynamic_cast<const moveit::core::RevoluteJointModel*>(&joint)) {
    link.type = turn->isContinuous() ? JointType::continuous : JointType::revolute;
    link.axis = turn->getAxis();
  } else if (const auto* slide = dynamic_cast<const moveit::core::PrismaticJointModel*>(&joint)) {
    link.type = JointType::prismatic;
    link.axis = slide->getAxis();
  } else if (const auto* planar = dynamic_cast<const PlanarJointModel*>(&joint)) {
    link.type = JointType::planar;
    if (planar->getMotionModel() == PlanarJointModel::DIFF_DRIVE) link.drive = drive_of(*planar);
  } else {
    link.type = JointType::floating;
  }
  if (joint.getVariableCount() > 1) return;
  link.lower = joint.getVariableBounds()[0].min_position_;
  link.upper = joint.getVariableBounds()[0].max_position_;
  if (const JointModel* leader = joint.getMimic()) {
    link.mimic = Mimic{static_cast<size_t>(leader->getChildLinkModel()->getLinkIndex()),
                       joint.getMimicFactor(), joint.getMimicOffset()};
  }
}

Link link_of(const LinkModel& model, const Recipe& recipe) try {
  Link link;
  if (const LinkModel* parent = model.getParentLinkModel()) link.parent = parent->getLinkIndex();
  link.origin = model.getJointOriginTransform();
  read_joint(*model.getParentJointModel(), link);
  for (size_t index = 0; index < model.getShapes().size(); ++index) {
    if (auto shape = robot_shape(model.getShapes()[index], recipe)) {
      link.shapes.push_back({std::move(shape), model.getCollisionOriginTransforms()[index]});
    }
  }
  return link;
} catch (const std::exception& error) {
  throw std::runtime_error("link \"" + model.getName() + "\": " + error.what());
}

std::vector<Link> links_of(const RobotModel& model, const std::vector<Recipe>& recipes) {
  std::vector<Link> links;
  for (const LinkModel* link : model.getLinkModels()) {
    links.push_back(link_of(*link, recipes[links.size()]));
  }
  return links;
}

}  // namespace

std::shared_ptr<const Robot> Robot::of(const collision_detection::CollisionEnv& env,
                                       Solids solids) {
  struct Known {
    std::weak_ptr<const RobotModel> model;
    std::vector<Recipe> recipes;
    std::shared_ptr<const Robot> robot;
  };
  // The newest first. Never destroyed: at exit, the libraries that made the models may be gone.
  static auto& known = *new std::list<Known>;
  static std::mutex mutex;

  const auto& model = env.getRobotModel();
  std::vector<Recipe> recipes;
  for (const std::string& name : model->getLinkModelNames()) {
    recipes.push_back({solids != Solids::none, env.getLinkScale(name), env.getLinkPadding(name)});
  }
  const auto is_wanted = [&](const Known& it) {
    return it.model.lock() == model && it.recipes == recipes;
  };
  std::unique_lock lock(mutex);
  auto found = std::find_if(known.begin(), known.end(), is_wanted);
  if (found == known.end()) {
    lock.unlock();
    auto robot = std::make_shared<const Robot>(*model, recipes);
    lock.lock();
    known.remove_if([](const Known& it) { return it.model.expired(); });
    if (known.size() == kRememberedRobots) known.pop_back();
    found = known.insert(known.end(), {model, recipes, std::move(robot)});
  }
  known.splice(known.begin(), known, found);
  return found->robot;
}

Robot::Robot(const RobotModel& model, std::vector<Recipe> recipes)
    : model_(model),
      recipes_(std::move(recipes)),
      is_grown_(std::any_of(recipes_.begin(), recipes_.end(),
                            [](const Recipe& it) { return it.scale != 1 || it.padding != 0; })),
      kinematics_(model),
      skeleton_(links_of(model, recipes_)) {}

const Robot::Usual& Robot::usual_pairs() const {
  return usual_pairs_.get([&] {
    const Matrix srdf(*model_.getSRDF());
    const Nearness nearness(model_, skeleton_);
    const auto is_left_out = [&](const LinkModel& a, const LinkModel& b) {
      return nearness.are_often_near(a, b) &&
             rule_in(&srdf, a.getName(), b.getName()) == Rule::allowed;
    };
    return Usual{
        skeleton_.build([&](size_t a, size_t b) { return is_left_out(link(a), link(b)); }),
        {model_.getLinkModelNamesWithCollisionGeometry(), [&](const auto& a, const auto& b) {
           return is_left_out(*model_.getLinkModel(a), *model_.getLinkModel(b));
         }}};
  });
}

// MoveIt seldom checks a padded or scaled robot against itself, so its pairs wait until it does.
const bpa::Scene& Robot::scene_for_world() const {
  if (!is_grown_) return usual_pairs().scene;
  return no_pairs_.get([&] { return skeleton_.build([](size_t, size_t) { return true; }); });
}

const bpa::Scene& Robot::scene_for(const Matrix* matrix) const {
  if (const Usual& usual = usual_pairs(); allows_all(matrix, usual.left_out)) return usual.scene;
  return all_pairs_.get([&] { return skeleton_.build([](size_t, size_t) { return false; }); });
}

}  // namespace bpa_moveit
