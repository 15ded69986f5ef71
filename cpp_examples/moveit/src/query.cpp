#include "query.hpp"

#include <algorithm>
#include <cmath>

#include "core/motion.hpp"

namespace bpa_moveit {
namespace {

namespace BodyTypes = collision_detection::BodyTypes;

// Along a motion, voxels are sought around the robot at steps of about this many metres. Longer
// steps take in more voxels, and change no answer.
constexpr double kStep = 0.2;
constexpr double kMaxSteps = 64;

bool may_touch(const Body& body, const Body& other) {
  return body.attached && body.attached->getTouchLinks().count(*other.name) != 0;
}

bpa::Span<double> variables_of(const RobotState& state) {
  return {state.getVariablePositions(), state.getVariableCount()};
}

}  // namespace

Query::Query(const Robot& robot, const Surroundings* surroundings, const Filter& filter,
             AttachedBodies attached)
    : robot_(robot),
      surroundings_(surroundings),
      filter_(filter),
      base_(surroundings ? surroundings->scene() : robot.scene_for(filter.matrix)),
      attached_(std::move(attached)) {
  if (attached_.empty()) return;
  holding_ = holding_of(attached_, robot);
  laden_ = holding_->load.laden(base_, surroundings ? surroundings->stamp() : robot.stamp());
}

Configuration Query::configuration_of(const RobotState& state) const {
  return robot_.kinematics().are_followed_by(state, attached_)
             ? robot_.skeleton().configure(state.getVariablePositions())
             : robot_.kinematics().posed(state);
}

std::vector<Leg> Query::legs_between(const RobotState& from, const RobotState& to) const {
  const Kinematics& kinematics = robot_.kinematics();
  std::vector<Leg> legs =
      bpa_moveit::legs_between(robot_.skeleton(), variables_of(from), variables_of(to));
  // Interpolation follows the joints alone, so it never visits links that were posed by hand.
  if (!kinematics.are_followed_by(from, attached_) || !kinematics.are_followed_by(to, attached_)) {
    legs.push_back({kinematics.posed(from), kinematics.posed(to)});
  }
  return legs;
}

bpa::Span<bpa_guest> Query::held_guests() const {
  if (!holding_ || laden_) return {};
  return holding_->load.guests();
}

bpa::Span<bpa_guest> Query::guests() const {
  return nearby_.empty() ? held_guests() : bpa::Span<bpa_guest>(guests_);
}

bpa::Options Query::options() const {
  bpa::Options options;
  options.flags = surroundings_ ? BPA_NO_SELF : BPA_NO_WORLD;
  options.guests = guests();
  return options;
}

Body Query::link_body(size_t link) const {
  return {&robot_.link(link).getName(), BodyTypes::ROBOT_LINK, &robot_.link(link)};
}

Body Query::held_body(size_t item) const {
  const auto* body = attached_[holding_->owners[item]];
  return {&body->getName(), BodyTypes::ROBOT_ATTACHED, body->getAttachedLink(), body};
}

Body Query::body(uint32_t id) const {
  if (id < robot_.skeleton().body_count()) return link_body(robot_.skeleton().link_of(id));
  if (id & BPA_GUEST) {
    const size_t index = id & ~BPA_GUEST, held = held_guests().size;
    return index < held ? held_body(index) : nearby_[index - held].first;
  }
  if (laden_) {
    const std::vector<uint32_t>& held = laden_->bodies;
    const auto found = std::find(held.begin(), held.end(), id);
    if (found != held.end()) return held_body(found - held.begin());
  }
  return {&surroundings_->object_of(id).name, BodyTypes::WORLD_OBJECT};
}

bool Query::is_active(const Body& body) const {
  return body.link && (!filter_.active || filter_.active->count(body.link) != 0);
}

Rule Query::rule(const Body& a, const Body& b) const {
  if (!is_active(a) && !is_active(b)) return Rule::allowed;
  if (a.link && b.link) {
    const bool are_on_one_link = a.attached && b.attached && a.link == b.link;
    if (are_on_one_link || may_touch(a, b) || may_touch(b, a)) return Rule::allowed;
  }
  return rule_in(filter_.matrix, *a.name, *b.name);
}

PosedTree Query::posed(uint32_t id, const bpa::State& state) const {
  if (!(id & BPA_GUEST)) {
    const bpa::Body body = scene().body(id, state);
    return {body.tree, body.pose};
  }
  const bpa_guest& guest = guests()[id & ~BPA_GUEST];
  if (guest.parent == BPA_NONE) return {guest.tree, guest.offset};
  return {guest.tree,
          isometry_of(scene().body(guest.parent, state).pose) * isometry_of(guest.offset)};
}

template <class Visit>
void Query::for_each_carried(Visit visit) const {
  for (const Skeleton::Part& part : robot_.skeleton().parts()) {
    visit(Carried{link_body(part.link), part.placed.shape.get(), &part.placed.pose});
  }
  for (size_t item = 0; holding_ && item < holding_->owners.size(); ++item) {
    const PlacedShape& placed = holding_->load.items()[item].placed;
    visit(Carried{held_body(item), placed.shape.get(), &placed.pose});
  }
}

template <class VolumesOf>
void Query::take_in(Need need, VolumesOf volumes_of) {
  guests_.assign(held_guests().begin(), held_guests().end());
  nearby_.clear();
  for (const auto& [name, object] : surroundings_->unbounded()) {
    const Body body{&object->name, BodyTypes::WORLD_OBJECT};
    // Only a search for the nearest must leave out what is allowed. To others that is a saving, and
    // none if the matrix does not name the object.
    const bool needs_rules =
        need != Need::all || (filter_.matrix && filter_.matrix->hasEntry(name));
    std::vector<Volume> volumes;
    volumes.reserve(robot_.skeleton().parts().size() + (holding_ ? holding_->owners.size() : 0));
    for_each_carried([&](const Carried& carried) {
      if (needs_rules ? rule(carried.body, body) != Rule::allowed : is_active(carried.body))
        volumes_of(carried, volumes);
    });
    for (const PlacedShape& placed : object->shapes) {
      if (placed.shape->tree) continue;
      PlacedTree part = nearby_part(placed, volumes, need);
      if (!part.tree) continue;
      guests_.push_back({part.tree, part.pose, BPA_NONE, 0});
      nearby_.emplace_back(body, std::move(part.tree));
    }
  }
}

void Query::look_around(const RobotState& state, double reach, Need need) {
  if (!surroundings_ || surroundings_->unbounded().empty()) return;
  take_in(need, [&](const Carried& carried, std::vector<Volume>& volumes) {
    volumes.push_back({carried.shape,
                       times(state.getGlobalLinkTransform(carried.body.link), *carried.pose),
                       reach});
  });
}

void Query::look_along(const Leg& leg) {
  if (surroundings_->unbounded().empty()) return;
  const Skeleton& skeleton = robot_.skeleton();
  const auto travel = [&](const Carried& carried) {
    const Eigen::AlignedBox3d& bounds = carried.shape->bounds;
    const double radius = (*carried.pose * bounds.center()).norm() + bounds.diagonal().norm() / 2;
    return skeleton.travel(leg, carried.body.link->getLinkIndex(), radius);
  };
  double longest = 0;
  for_each_carried([&](const Carried& carried) { longest = std::max(longest, travel(carried)); });
  const double steps = std::clamp(std::ceil(longest / kStep), 1.0, kMaxSteps);
  std::vector<std::vector<bpa_body>> midway;
  for (int step = 0; step < steps; ++step) {
    midway.push_back(robot_.scene_for_world().bodies(state(leg.at((step + 0.5) / steps))));
  }
  take_in(Need::all, [&](const Carried& carried, std::vector<Volume>& volumes) {
    const uint32_t frame = skeleton.frame_of(carried.body.link->getLinkIndex());
    // A link that goes less far takes several steps at once, and is sought at the middle one.
    const double length = travel(carried);
    const size_t stride =
        length * steps > longest ? static_cast<size_t>(longest / length) : midway.size();
    const size_t half = stride / 2;
    const double reach = length * (half + 0.5) / steps;
    for (size_t first = 0; first < midway.size(); first += stride) {
      const bpa_pose& pose = midway[std::min(first + half, midway.size() - 1)][frame].pose;
      volumes.push_back({carried.shape, times(isometry_of(pose), *carried.pose), reach});
    }
  });
}

bpa_pair in_order(const Query& query, const bpa_pair& pair) {
  if (query.body(pair.body_a).link) return pair;
  bpa_pair out = pair;
  std::swap(out.body_a, out.body_b);
  std::swap(out.contact.point_a, out.contact.point_b);
  Vector3d::Map(out.contact.normal) *= -1;
  return out;
}

}  // namespace bpa_moveit
