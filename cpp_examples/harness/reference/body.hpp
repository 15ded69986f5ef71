// Whole bodies, by brute force over all pairs of their parts.
#pragma once

#include <cstddef>
#include <vector>

#include "harness/reference/part.hpp"

namespace reference {

struct Body {
  struct Range {
    size_t first, end;
  };

  std::vector<Part> parts;
  // The runs of triangles that enclose something. Each must be closed and wound one way.
  std::vector<Range> solids;
  // At least one part of every connected piece.
  std::vector<size_t> pieces;

  // Adds a part that is a piece of its own.
  void add(const Part& part);
  // Adds a group's member.
  void add(const Body& member, const Pose& pose, uint32_t shape);
};

Body make_mesh(const std::vector<Triangle>& triangles, bool solid);
Body placed(Body body, const Pose& pose);

// Whether a solid mesh of the body winds round the point.
bool encloses(const Body& body, Vec3 point);
double distance(const Body& body, Vec3 point);
double extent(const Body& body, Vec3 direction);

// The shortest vector from `a` to `b`; infinite if either is empty.
Vec3 separation(const Body& a, const Body& b);

// The shortest move that a search over directions finds to part two convex bodies. The least move
// is no longer.
double depth_bound(const Body& a, const Body& b);

}  // namespace reference
