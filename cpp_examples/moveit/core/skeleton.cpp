#include "skeleton.hpp"

#include <algorithm>
#include <cmath>

namespace bpa_moveit {
namespace {

using Eigen::Quaterniond;

struct Step {
  uint32_t type;
  Vector3d axis;
};

// A floating joint slides three ways, and then turns about z, y, z, y and z. A state needs only the
// first three turns. With all five, a slerp is a straight line in the middle one.
constexpr size_t kSlides = 3, kTurns = 5;

std::vector<Step> steps_of(const Link& link) {
  const Step x{BPA_PRISMATIC, Vector3d::UnitX()}, y{BPA_PRISMATIC, Vector3d::UnitY()},
      z{BPA_PRISMATIC, Vector3d::UnitZ()}, pitch{BPA_CONTINUOUS, y.axis},
      yaw{BPA_CONTINUOUS, z.axis};
  switch (link.type) {
    case JointType::revolute:
      return {{BPA_REVOLUTE, link.axis}};
    case JointType::continuous:
      return {{BPA_CONTINUOUS, link.axis}};
    case JointType::prismatic:
      return {{BPA_PRISMATIC, link.axis}};
    case JointType::planar:
      return {x, y, yaw};
    case JointType::floating:
      return {x, y, z, yaw, pitch, yaw, pitch, yaw};
    case JointType::fixed:
      break;
  }
  return {};
}

// The turns about z, y and z that make a rotation.
void put_euler_angles(const Quaterniond& turn, double* angles) {
  const double half_sum = std::atan2(turn.z(), turn.w());
  const double half_difference = std::atan2(-turn.x(), turn.y());
  angles[0] = half_sum + half_difference;
  angles[1] = 2 * std::atan2(std::hypot(turn.x(), turn.y()), std::hypot(turn.z(), turn.w()));
  angles[2] = half_sum - half_difference;
}

// A slerp is `start * P * turn about z * inverse P`, where P takes z to the slerp's axis.
void put_slerp(const Quaterniond& start, const Quaterniond& end, double* from, double* to) {
  const Eigen::AngleAxisd change(start.conjugate() * end);
  const Vector3d& axis = change.axis();
  const double yaw = std::atan2(axis.y(), axis.x());
  const double pitch = std::atan2(axis.head<2>().norm(), axis.z());
  put_euler_angles(start * Eigen::AngleAxisd(yaw, Vector3d::UnitZ()) *
                       Eigen::AngleAxisd(pitch, Vector3d::UnitY()),
                   from);
  from[3] = -pitch;
  from[4] = -yaw;
  std::copy_n(from, kTurns, to);
  to[2] += change.angle();
}

Quaterniond floating_turn(const double* variables) {
  return Quaterniond(variables + kSlides).normalized();
}

bpa::Pose root_pose(JointType type, const double* v) {
  if (type == JointType::planar) {
    return {v[0], v[1], 0, 0, 0, std::sin(v[2] / 2), std::cos(v[2] / 2)};
  }
  if (type == JointType::floating) return {v[0], v[1], v[2], v[3], v[4], v[5], v[6]};
  return {};
}

double glide_travel(const bpa_pose& from, const bpa_pose& to, double radius) {
  return (Vector3d(to.position) - Vector3d(from.position)).norm() +
         turn_of(from).angularDistance(turn_of(to)) * radius;
}

bpa_link fixed_body(uint32_t parent, const bpa::Pose& origin) {
  bpa_link body{};
  body.parent = parent;
  body.origin = origin;
  return body;
}

}  // namespace

Configuration Leg::at(double share) const {
  Configuration out = from;
  out.root = between(from.root, to.root, share);
  for (size_t i = 0; i < out.values.size(); ++i) {
    out.values[i] += share * (to.values[i] - from.values[i]);
  }
  for (size_t i = 0; i < out.links.size(); ++i) {
    out.links[i] = between(from.links[i], to.links[i], share);
  }
  return out;
}

Skeleton::Skeleton(std::vector<Link> links) : links_(std::move(links)) {
  for (size_t link = 0; link < links_.size(); ++link) {
    first_values_.push_back(joints_.size());
    frames_.push_back(link == 0 ? add_body(fixed_body(0, {}), 0) : add_joints(link));
    for (const PlacedShape& placed : links_[link].shapes) {
      bpa_link body = fixed_body(frames_[link], placed.pose);
      body.tree = placed.shape->tree;
      parts_.push_back({add_body(body, link), link, placed});
    }
  }
}

uint32_t Skeleton::add_body(bpa_link body, size_t link) {
  bodies_.push_back(body);
  owners_.push_back(link);
  return static_cast<uint32_t>(bodies_.size() - 1);
}

// Followers are joints of their own: a state of MoveIt's may hold any value for them.
uint32_t Skeleton::add_joints(size_t index) {
  const Link& link = links_[index];
  bpa_link body = fixed_body(frames_[link.parent], link.origin);
  if (link.type == JointType::fixed) return add_body(body, index);
  moving_links_.push_back(index);
  for (const Step& step : steps_of(link)) {
    const double unit = step.type == BPA_PRISMATIC ? step.axis.norm() : 1;
    body.type = step.type;
    Vector3d::Map(body.axis) = step.axis;
    body.lower = std::min(link.lower, link.upper) * unit;
    body.upper = link.upper * unit;
    joints_.push_back(add_body(body, index));
    body = fixed_body(joints_.back(), {});
  }
  return joints_.back();
}

bpa::Scene Skeleton::build(const std::function<bool(size_t, size_t)>& is_allowed) const {
  std::vector<uint32_t> allowed;
  for (auto b = parts_.begin(); b != parts_.end(); ++b) {
    for (auto a = parts_.begin(); a != b; ++a) {
      if (a->link == b->link || is_allowed(a->link, b->link)) {
        allowed.insert(allowed.end(), {a->body, b->body});
      }
    }
  }
  bpa::Scene scene;
  scene.build_robot(bodies_, allowed);
  return scene;
}

Configuration Skeleton::configure(const double* variables) const {
  Configuration out{root_pose(links_[0].type, variables + links_[0].variable),
                    std::vector<double>(joints_.size()),
                    {}};
  for (const size_t index : moving_links_) {
    const Link& link = links_[index];
    const double* given = variables + link.variable;
    double* values = &out.values[first_values_[index]];
    if (link.type == JointType::planar || link.type == JointType::floating) {
      std::copy_n(given, kSlides, values);
      if (link.type == JointType::floating)
        put_euler_angles(floating_turn(given), values + kSlides);
    } else {
      // MoveIt leaves the axis of a slide at the length that the URDF gives it.
      *values = link.type == JointType::prismatic ? *given * link.axis.norm() : *given;
    }
  }
  return out;
}

Leg Skeleton::leg(const double* from, const double* to) const {
  Leg out{configure(from), configure(to)};
  for (const size_t index : moving_links_) {
    if (links_[index].type != JointType::floating) continue;
    const size_t variable = links_[index].variable, turns = first_values_[index] + kSlides;
    put_slerp(floating_turn(from + variable), floating_turn(to + variable), &out.from.values[turns],
              &out.to.values[turns]);
  }
  return out;
}

// The root is always listed, since libbpa tests only what a state moves.
bpa::State Skeleton::state(const Configuration& configuration) const {
  if (!configuration.links.empty()) return {frames_, configuration.links, {}, {}};
  return {{frames_.data(), 1}, {&configuration.root, 1}, joints_, configuration.values};
}

double Skeleton::travel(const Leg& leg, size_t link, double radius) const {
  const Configuration &from = leg.from, &to = leg.to;
  if (!from.links.empty()) return glide_travel(from.links[link], to.links[link], radius);
  double length = 0;
  for (uint32_t id = frames_[link]; id != 0; id = bodies_[id].parent) {
    if (bodies_[id].type != BPA_FIXED) {
      const auto joint = static_cast<size_t>(std::lower_bound(joints_.begin(), joints_.end(), id) -
                                             joints_.begin());
      const double start = from.values[joint], end = to.values[joint];
      const bool slides = bodies_[id].type == BPA_PRISMATIC;
      length += std::abs(end - start) * (slides ? 1 : radius);
      if (slides) radius += std::max(std::abs(start), std::abs(end));
    }
    radius += Vector3d(bodies_[id].origin.position).norm();
  }
  return length + glide_travel(from.root, to.root, radius);
}

}  // namespace bpa_moveit
