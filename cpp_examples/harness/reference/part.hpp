// Convex parts, measured by closed forms and by slow, sure searches. No GJK and no EPA.
#pragma once

#include <array>
#include <cstdint>

#include "support/geometry.hpp"

namespace reference {

using support::Pose;
using support::Vec3;
using Triangle = std::array<Vec3, 3>;

enum class Kind { kTriangle, kSphere, kBox, kCapsule, kCylinder, kCone, kHalfSpace, kEllipsoid };

struct Part {
  Kind kind = Kind::kTriangle;
  Triangle corners{};
  // Half the sides of a primitive's box. A capsule's z leaves out the caps, and a sphere's is 0.
  Vec3 half{};
  // A triangle's position is its centroid.
  Pose pose{};
  // No point of the part is farther than this from its position.
  double reach = 0;
  // As bpa_contact numbers them.
  uint32_t shape = 0, index = 0;
};

// As long as twice the area.
Vec3 area_normal(const Triangle& corners);

Part make_triangle(const Triangle& corners);
Part make_primitive(Kind kind, Vec3 half);
Part placed(Part part, const Pose& pose);

// From the nearest point of `part` to `point`; zero inside it.
Vec3 offset(const Part& part, Vec3 point);

// From a point of `a` to a point of `b`, and as short as can be, to 1e-8 of the smaller part.
Vec3 separation(const Part& a, const Part& b);

// The greatest dot product of a unit `direction` with a point of a finite part.
double extent(const Part& part, Vec3 direction);

}  // namespace reference
