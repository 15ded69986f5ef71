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

// The corners of a tree's own box, at a pose.
inline void add_corners(Box& box, const bpa_tree* tree, const bpa::Pose& pose) {
  bpa_info info{};
  info.size = sizeof info;
  bpa::check(bpa_tree_info(tree, &info));
  const Pose frame = from_bpa(pose);
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 point;
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = corner >> axis & 1 ? info.max[axis] : info.min[axis];
    }
    box.add(frame * point);
  }
}

}  // namespace support
