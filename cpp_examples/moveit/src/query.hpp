// What one of MoveIt's calls asks of libbpa: the scene, its guests, and the rules for pairs.
#pragma once

#include <moveit/collision_detection/collision_common.hpp>
#include <set>
#include <vector>

#include "attached.hpp"
#include "core/nearby.hpp"
#include "core/obstacles.hpp"
#include "robot.hpp"

namespace bpa_moveit {

// What MoveIt calls the owner of a shape.
struct Body {
  const std::string* name;
  collision_detection::BodyType type;
  // The link that it is, or is attached to.
  const moveit::core::LinkModel* link = nullptr;
  const moveit::core::AttachedBody* attached = nullptr;
};

struct Filter {
  const Matrix* matrix = nullptr;
  // Unless null, a pair needs one of these links or a body attached to one.
  const std::set<const moveit::core::LinkModel*>* active = nullptr;
};

struct PosedTree {
  const bpa_tree* tree;
  bpa::Pose pose;
};

class Query {
 public:
  // Of the robot against its surroundings or, if they are null, against itself.
  Query(const Robot& robot, const Surroundings* surroundings, const Filter& filter,
        AttachedBodies attached);

  // Takes in the parts of planes and octomaps that are within `reach` of the robot in a state.
  void look_around(const RobotState& state, double reach, Need need);
  // Likewise for those that it may touch on its way. They replace any taken in before.
  void look_along(const Leg& leg);

  const bpa::Scene& scene() const { return laden_ ? laden_->scene : base_; }
  bpa::State state(const Configuration& configuration) const {
    return robot_.skeleton().state(configuration);
  }
  // By its joints, unless a link was put somewhere else.
  Configuration configuration_of(const RobotState& state) const;
  // The motion that MoveIt interpolates.
  std::vector<Leg> legs_between(const RobotState& from, const RobotState& to) const;
  const Matrix* matrix() const { return filter_.matrix; }
  // With no `skip`.
  bpa::Options options() const;

  Rule rule(uint32_t a, uint32_t b) const { return rule(body(a), body(b)); }
  Body body(uint32_t id) const;
  PosedTree posed(uint32_t id, const bpa::State& state) const;

 private:
  // A shape that the robot has or holds, in its link's frame.
  struct Carried {
    Body body;
    const Shape* shape;
    const Isometry3d* pose;
  };

  Rule rule(const Body& a, const Body& b) const;
  bool is_active(const Body& body) const;
  Body link_body(size_t link) const;
  Body held_body(size_t item) const;
  // The attached shapes, unless they are bodies of the scene.
  bpa::Span<bpa_guest> held_guests() const;
  bpa::Span<bpa_guest> guests() const;
  template <class Visit>
  void for_each_carried(Visit visit) const;
  // `volumes_of` appends those of a carried shape.
  template <class VolumesOf>
  void take_in(Need need, VolumesOf volumes_of);

  const Robot& robot_;
  const Surroundings* surroundings_;
  Filter filter_;
  const bpa::Scene& base_;
  AttachedBodies attached_;
  // Null with nothing attached.
  std::shared_ptr<Holding> holding_;
  std::shared_ptr<const Load::Laden> laden_;
  std::vector<std::pair<Body, bpa::Tree>> nearby_;
  // The held guests and then the nearby ones, if there are any of the latter.
  std::vector<bpa_guest> guests_;
};

// The robot's side first.
bpa_pair in_order(const Query& query, const bpa_pair& pair);

}  // namespace bpa_moveit
