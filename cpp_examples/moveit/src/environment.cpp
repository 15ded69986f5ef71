#include "environment.hpp"

#include <algorithm>
#include <optional>
#include <rclcpp/clock.hpp>

#include "log.hpp"

namespace bpa_moveit {
namespace {

using collision_detection::World;
using LazyRobot = Lazy<std::shared_ptr<const Robot>>;

constexpr int kLogPeriodMs = 2000;

void log_failure(const std::exception& error) {
  static rclcpp::Clock clock(RCL_STEADY_TIME);
  RCLCPP_ERROR_THROTTLE(logger(), clock, kLogPeriodMs,
                        "Reporting a collision, as the check failed: %s", error.what());
}

void fail(const std::exception& error, const CollisionRequest& request, CollisionResult& result) {
  log_failure(error);
  result.collision = true;
  if (request.distance) result.distance = std::min(result.distance, 0.0);
}

// A state whose link transforms are up to date: the given one, or else a copy.
class Updated {
 public:
  explicit Updated(const RobotState& state) : state_(&state) {
    if (!state.dirtyLinkTransforms()) return;
    copy_ = std::make_unique<RobotState>(state);
    copy_->updateLinkTransforms();
    state_ = copy_.get();
  }
  const RobotState& operator*() const { return *state_; }

 private:
  const RobotState* state_;
  std::unique_ptr<RobotState> copy_;
};

AttachedBodies attached_to(const RobotState& state) {
  AttachedBodies bodies;
  state.getAttachedBodies(bodies);
  return bodies;
}

bool are_alike(const moveit::core::AttachedBody& a, const moveit::core::AttachedBody& b) {
  return a.getName() == b.getName() && a.getAttachedLink() == b.getAttachedLink() &&
         a.getShapes() == b.getShapes() &&
         are_equal(a.getShapePosesInLinkFrame(), b.getShapePosesInLinkFrame());
}

// What either end holds is carried all the way.
AttachedBodies attached_to(const RobotState& from, const RobotState& to) {
  AttachedBodies bodies = attached_to(from);
  for (const auto* body : attached_to(to)) {
    const auto is_it = [&](const auto* other) { return are_alike(*body, *other); };
    if (std::none_of(bodies.begin(), bodies.end(), is_it)) bodies.push_back(body);
  }
  return bodies;
}

}  // namespace

Environment::Environment(const moveit::core::RobotModelConstPtr& model, const WorldPtr& world,
                         Solids solids)
    : CollisionEnv(model, world), solids_(solids), robot_(std::make_shared<LazyRobot>()) {
  robot().prepare();
  observe();
  read_world();
}

Environment::Environment(const Environment& other, const WorldPtr& world)
    : CollisionEnv(other, world),
      solids_(other.solids_),
      robot_(other.robot_),
      obstacles_(other.obstacles_) {
  observe();
}

Environment::~Environment() { getWorld()->removeObserver(observer_); }

void Environment::setWorld(const WorldPtr& world) {
  if (world == getWorld()) return;
  getWorld()->removeObserver(observer_);
  CollisionEnv::setWorld(world ? world : std::make_shared<World>());
  observe();
  read_world();
}

void Environment::updatedPaddingOrScaling(const std::vector<std::string>&) {
  robot_ = std::make_shared<LazyRobot>();
  read_world();
}

void Environment::observe() {
  observer_ = getWorld()->addObserver([this](const ObjectConstPtr& object, World::Action action) {
    if (action == World::DESTROY) {
      obstacles_.set(object->id_, nullptr);
    } else {
      update(*object);
    }
  });
}

void Environment::read_world() {
  obstacles_ = {};
  for (const auto& entry : *getWorld()) update(*entry.second);
}

void Environment::update(const World::Object& source) {
  auto object = std::make_shared<Object>(Object{source.id_, {}, {}});
  try {
    for (size_t index = 0; index < source.shapes_.size(); ++index) {
      if (auto shape = world_shape(source.shapes_[index], {solids_ == Solids::all})) {
        object->shapes.push_back({std::move(shape), source.global_shape_poses_[index]});
      }
    }
  } catch (const std::exception& error) {
    object->fault = error.what();
  }
  obstacles_.set(source.id_, std::move(object));
}

const Robot& Environment::robot() const {
  return *robot_->get([&] { return Robot::of(*this, solids_); });
}

Query Environment::query(Against against, const Filter& filter, AttachedBodies attached) const {
  const Robot& own = robot();
  return {own, against == Against::world ? &obstacles_.around(own.scene_for_world()) : nullptr,
          filter, std::move(attached)};
}

Filter Environment::filter_of(const CollisionRequest& request, const Matrix* matrix) const {
  if (request.group_name.empty() || !robot_model_->hasJointModelGroup(request.group_name))
    return {matrix};
  return {matrix, &robot_model_->getJointModelGroup(request.group_name)->getUpdatedLinkModelsSet()};
}

void Environment::check(Against against, const CollisionRequest& request, CollisionResult& result,
                        const RobotState& given, const Matrix* matrix) const try {
  const Updated state(given);
  const Filter filter = filter_of(request, matrix);
  Query asked = query(against, filter, attached_to(*state));
  const Configuration configuration = asked.configuration_of(*state);
  asked.look_around(*state, 0, Need::all);
  check_state(asked, configuration, request, result);
  if (!request.distance) return;
  DistanceResult nearest;
  measure(asked, *state, configuration, {}, nearest);
  // PlanningScene::checkCollision gives one result to the world's check and then to the robot's
  // own.
  if (nearest.minimum_distance.distance > result.distance) return;
  result.distance = nearest.minimum_distance.distance;
  if (request.detailed_distance) result.distance_result = std::move(nearest);
} catch (const std::exception& error) {
  fail(error, request, result);
}

void Environment::sweep(const CollisionRequest& request, CollisionResult& result,
                        const RobotState& given_from, const RobotState& given_to,
                        const Matrix* matrix) const try {
  const Updated from(given_from), to(given_to);
  Query asked = query(Against::world, filter_of(request, matrix), attached_to(*from, *to));
  check_motion(asked, asked.legs_between(*from, *to), request, result);
  if (request.distance && result.collision) result.distance = std::min(result.distance, 0.0);
} catch (const std::exception& error) {
  fail(error, request, result);
}

void Environment::distance(Against against, const DistanceRequest& request, DistanceResult& result,
                           const RobotState& given) const try {
  const Updated state(given);
  Query asked = query(against, {request.acm, request.active_components_only}, attached_to(*state));
  measure(asked, *state, asked.configuration_of(*state), request, result);
} catch (const std::exception& error) {
  log_failure(error);
  result.collision = true;
  result.minimum_distance.distance = std::min(result.minimum_distance.distance, 0.0);
}

}  // namespace bpa_moveit
