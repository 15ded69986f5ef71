// From MoveIt's shapes to libbpa's.
#pragma once

#include <geometric_shapes/shapes.h>

#include <memory>
#include <tuple>

#include "core/shape.hpp"

namespace bpa_moveit {

// How a shape is built. Scale and padding are applied by MoveIt's own code.
struct Recipe {
  bool is_solid = false;
  double scale = 1, padding = 0;

  bool operator==(const Recipe& other) const {
    return std::tie(is_solid, scale, padding) ==
           std::tie(other.is_solid, other.scale, other.padding);
  }
};

// Null if there is nothing to hit. A mesh is built once, and shared by all scenes.
std::shared_ptr<const Shape> world_shape(const shapes::ShapeConstPtr& source, const Recipe& recipe);

// Likewise, but always with a tree: an octree is copied, and a plane is cut to a square.
std::shared_ptr<const Shape> robot_shape(const shapes::ShapeConstPtr& source, const Recipe& recipe);

}  // namespace bpa_moveit
