// Between the examples' poses and libbpa's. Header only.
#pragma once

#include "bpa.hpp"
#include "support/geometry.hpp"

namespace support {

inline Pose from_bpa(const bpa_pose& pose) {
  const auto& [x, y, z, w] = pose.orientation;
  const double norm = std::sqrt(x * x + y * y + z * z + w * w);
  return {to_vec3(pose.position), {x / norm, y / norm, z / norm, w / norm}};
}

inline bpa::Pose to_bpa(const Pose& pose) {
  const auto& [p, q] = pose;
  return {p.x, p.y, p.z, q.x, q.y, q.z, q.w};
}

}  // namespace support
