// What the monitor must know of a URDF and an SRDF beyond what a scene tells.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bpa.hpp"
#include "support/geometry.hpp"

namespace monitor {

// A link, with the joint that it hangs from.
struct Link {
  // `floats` is a floating or a planar joint.
  enum class Motion { fixed, turns, slides, floats };
  struct Mimic {
    size_t source;
    double multiplier, offset;
  };

  bool has_value() const { return motion == Motion::turns || motion == Motion::slides; }
  // Its pose in its parent's frame, with its joint at `value`.
  support::Pose in_parent(double value) const {
    return origin * (motion == Motion::turns ? support::Pose{{}, about(axis, value)}
                                             : support::Pose{unit(axis) * value});
  }

  std::string name, joint;
  uint32_t body = BPA_NONE;
  size_t parent = 0;
  Motion motion = Motion::fixed;
  support::Pose origin;
  support::Vec3 axis;
  std::optional<Mimic> mimic;
  // For a joint that is passive in the SRDF: its value for as long as nobody publishes one.
  std::optional<double> rest;
  // How many links with geometry it and those below it are.
  size_t shapes = 0;
};

// The links of the robot that `scene` has just made of these texts, each after its parent.
std::vector<Link> read_links(const bpa::Scene& scene, uint32_t root, const std::string& urdf,
                             const std::string& srdf);

}  // namespace monitor
