// MoveIt's CollisionEnv, over libbpa. Its const calls may run on many threads at once.
#pragma once

#include <moveit/collision_detection/collision_env.hpp>

#include "collisions.hpp"
#include "distances.hpp"

namespace bpa_moveit {

class Environment : public collision_detection::CollisionEnv {
 public:
  using WorldPtr = collision_detection::WorldPtr;

  // Throws if libbpa refuses the robot.
  Environment(const moveit::core::RobotModelConstPtr& model, const WorldPtr& world, Solids solids);
  // The world is the other's, or a copy of it.
  Environment(const Environment& other, const WorldPtr& world);
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment() override;

  void checkSelfCollision(const CollisionRequest& request, CollisionResult& result,
                          const RobotState& state) const override {
    check(Against::self, request, result, state, nullptr);
  }
  void checkSelfCollision(const CollisionRequest& request, CollisionResult& result,
                          const RobotState& state, const Matrix& matrix) const override {
    check(Against::self, request, result, state, &matrix);
  }
  void checkRobotCollision(const CollisionRequest& request, CollisionResult& result,
                           const RobotState& state) const override {
    check(Against::world, request, result, state, nullptr);
  }
  void checkRobotCollision(const CollisionRequest& request, CollisionResult& result,
                           const RobotState& state, const Matrix& matrix) const override {
    check(Against::world, request, result, state, &matrix);
  }
  void checkRobotCollision(const CollisionRequest& request, CollisionResult& result,
                           const RobotState& from, const RobotState& to) const override {
    sweep(request, result, from, to, nullptr);
  }
  void checkRobotCollision(const CollisionRequest& request, CollisionResult& result,
                           const RobotState& from, const RobotState& to,
                           const Matrix& matrix) const override {
    sweep(request, result, from, to, &matrix);
  }
  void distanceSelf(const DistanceRequest& request, DistanceResult& result,
                    const RobotState& state) const override {
    distance(Against::self, request, result, state);
  }
  void distanceRobot(const DistanceRequest& request, DistanceResult& result,
                     const RobotState& state) const override {
    distance(Against::world, request, result, state);
  }

  void setWorld(const WorldPtr& world) override;

 protected:
  void updatedPaddingOrScaling(const std::vector<std::string>& links) override;

 private:
  enum class Against { self, world };

  void check(Against against, const CollisionRequest& request, CollisionResult& result,
             const RobotState& state, const Matrix* matrix) const;
  void sweep(const CollisionRequest& request, CollisionResult& result, const RobotState& from,
             const RobotState& to, const Matrix* matrix) const;
  void distance(Against against, const DistanceRequest& request, DistanceResult& result,
                const RobotState& state) const;

  // After a change of padding or scale it waits for a query, as MoveIt sets those link by link.
  const Robot& robot() const;
  Query query(Against against, const Filter& filter, AttachedBodies attached) const;
  Filter filter_of(const CollisionRequest& request, const Matrix* matrix) const;

  void observe();
  void read_world();
  void update(const collision_detection::World::Object& object);

  Solids solids_;
  std::shared_ptr<const Lazy<std::shared_ptr<const Robot>>> robot_;
  Obstacles obstacles_;
  collision_detection::World::ObserverHandle observer_;
};

}  // namespace bpa_moveit
