// One of MoveIt's shapes, as libbpa takes it.
#pragma once

#include <Eigen/Geometry>
#include <bpa.hpp>
#include <memory>
#include <optional>
#include <utility>

namespace octomap {
class OcTree;
}

namespace bpa_moveit {

using Eigen::Isometry3d;
using Eigen::Vector3d;

// The largest coordinate or margin that bpa.h takes.
inline constexpr double kMaxValue = 1e15;

// A tree, or else a plane or an octree. Those two are unbounded: each query takes the part of them
// that is near the robot. So an octree may change in place, of which MoveIt tells no plugin.
struct Shape {
  bpa::Tree tree;
  Eigen::AlignedBox3d bounds;
  std::optional<Eigen::Hyperplane<double, 3>> plane;
  std::shared_ptr<const octomap::OcTree> octree;
};

struct PlacedShape {
  std::shared_ptr<const Shape> shape;
  Isometry3d pose;
};

inline bpa_info info_of(const bpa_tree* tree) {
  bpa_info info{};
  info.size = sizeof info;
  bpa::check(bpa_tree_info(tree, &info));
  return info;
}

inline Eigen::AlignedBox3d bounds_of(const bpa_tree* tree) {
  const bpa_info info = info_of(tree);
  return {Vector3d(info.min), Vector3d(info.max)};
}

// Around a box at a pose.
inline Eigen::AlignedBox3d bounds_at(const Eigen::AlignedBox3d& box, const Isometry3d& pose) {
  const Vector3d centre = pose * box.center(), halves = pose.linear().cwiseAbs() * box.sizes() / 2;
  return {centre - halves, centre + halves};
}

inline std::shared_ptr<const Shape> shape_of(bpa::Tree tree) {
  const Eigen::AlignedBox3d bounds = bounds_of(tree);
  return std::make_shared<Shape>(Shape{std::move(tree), bounds, {}, {}});
}

// Eigen vectorises the product of whole matrices, and not that of isometries.
inline Isometry3d times(const Isometry3d& a, const Isometry3d& b) {
  Isometry3d product;
  product.matrix().noalias() = a.matrix() * b.matrix();
  return product;
}

inline bpa::Pose pose_of(const Vector3d& position, const Eigen::Quaterniond& turn) {
  return {position.x(), position.y(), position.z(), turn.x(), turn.y(), turn.z(), turn.w()};
}

inline Eigen::Quaterniond turn_of(const bpa_pose& pose) {
  return Eigen::Quaterniond(pose.orientation).normalized();
}

inline Isometry3d isometry_of(const bpa_pose& pose) {
  return Eigen::Translation3d(Vector3d(pose.position)) * turn_of(pose);
}

// A line and the shorter slerp, as both libbpa and MoveIt move a free body.
inline bpa::Pose between(const bpa_pose& from, const bpa_pose& to, double time) {
  const Vector3d start(from.position), end(to.position);
  return pose_of(start + time * (end - start), turn_of(from).slerp(time, turn_of(to)));
}

}  // namespace bpa_moveit
