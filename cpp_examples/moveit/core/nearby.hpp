// The part of a plane or an octree that is near the robot, as a tree for one query.
#pragma once

#include <vector>

#include "shape.hpp"

namespace bpa_moveit {

// All that is within `reach` of a shape at a pose. The shape has a tree.
struct Volume {
  const Shape* shape;
  Isometry3d pose;
  double reach;
};

struct PlacedTree {
  bpa::Tree tree;
  bpa::Pose pose;
};

// Which of the points within reach a query needs.
enum class Need { all, nearest_to_each, nearest_to_any };

// The tree is null if nothing is near.
PlacedTree nearby_part(const PlacedShape& unbounded, const std::vector<Volume>& volumes, Need need);

// Every occupied voxel.
bpa::Tree voxels_of(const octomap::OcTree& octree);

// A square of the plane, about the point that is nearest to `centre`.
PlacedTree square_of(const Eigen::Hyperplane<double, 3>& plane, const Vector3d& centre,
                     double side);

}  // namespace bpa_moveit
