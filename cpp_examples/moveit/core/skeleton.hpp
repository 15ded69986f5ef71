// MoveIt's links, joints and variables as a robot of libbpa.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "shape.hpp"

namespace bpa_moveit {

enum class JointType { fixed, revolute, continuous, prismatic, planar, floating };

struct Mimic {
  size_t link;
  double multiplier, offset;
};

// A planar joint that turns, drives straight and turns again.
struct DifferentialDrive {
  // The two turns between two values of x, y and heading.
  std::function<std::array<double, 2>(const double* from, const double* to)> turns;
  // A radian takes as long as driving this far.
  double turn_weight;
};

// A link, and the joint that it hangs by. The root's joint is fixed, planar or floating.
struct Link {
  size_t parent = 0;
  Isometry3d origin = Isometry3d::Identity();
  JointType type = JointType::fixed;
  Vector3d axis = Vector3d::UnitZ();
  double lower = -bpa::unlimited, upper = bpa::unlimited;
  // The first of one value; of x, y and heading; or of the seven numbers of a bpa_pose.
  size_t variable = 0;
  std::optional<Mimic> mimic;
  std::optional<DifferentialDrive> drive;
  // Each has a tree.
  std::vector<PlacedShape> shapes;
};

// The root's pose and the value of every joint, or else the pose of every link.
struct Configuration {
  bpa::Pose root;
  std::vector<double> values;
  std::vector<bpa::Pose> links;
};

// A part of a motion along which every value changes at a steady rate.
struct Leg {
  Configuration from, to;
  double start = 0, end = 1;

  // `share` runs from 0 to 1 along the leg.
  Configuration at(double share) const;
};

// Each link is a bare frame, with a body fixed to it for each of its shapes. So contacts are by
// pairs of shapes, as in MoveIt, and a guest of a link can hit that link's shapes.
class Skeleton {
 public:
  // The body of one of a link's shapes.
  struct Part {
    uint32_t body;
    size_t link;
    PlacedShape placed;
  };

  // The root is first, and parents come before children.
  explicit Skeleton(std::vector<Link> links);

  // A scene of the robot alone. Its bodies have the ids below body_count().
  bpa::Scene build(const std::function<bool(size_t link_a, size_t link_b)>& is_allowed) const;

  const std::vector<Link>& links() const { return links_; }
  const std::vector<Part>& parts() const { return parts_; }
  size_t body_count() const { return bodies_.size(); }
  uint32_t frame_of(size_t link) const { return frames_[link]; }
  size_t link_of(uint32_t body) const { return owners_[body]; }

  Configuration configure(const double* variables) const;
  // From one to the other in a straight line. No angle wraps.
  Leg leg(const double* from, const double* to) const;
  // It points into the configuration.
  bpa::State state(const Configuration& configuration) const;

  // No point within `radius` of the link's origin travels farther.
  double travel(const Leg& leg, size_t link, double radius) const;

 private:
  uint32_t add_body(bpa_link body, size_t link);
  uint32_t add_joints(size_t link);

  std::vector<Link> links_;
  std::vector<Part> parts_;
  std::vector<bpa_link> bodies_;
  // For each body, its link. For each link, its frame and its first place in a configuration's
  // values.
  std::vector<size_t> owners_, first_values_;
  std::vector<uint32_t> frames_, joints_;
  std::vector<size_t> moving_links_;
};

}  // namespace bpa_moveit
