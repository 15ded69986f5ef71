// Gives libbpa the same poses and primitives as the peers.
#pragma once

#include "bpa.hpp"
#include "support/bpa_pose.hpp"
#include "support/peers/peers.hpp"

namespace peers {

using support::to_bpa;

inline bpa::Tree to_bpa(Primitive kind, Vec3 sizes) {
  switch (kind) {
    case Primitive::sphere:
      return bpa::Tree::sphere(sizes.x);
    case Primitive::box:
      return bpa::Tree::box(sizes.x, sizes.y, sizes.z);
    case Primitive::capsule:
      return bpa::Tree::capsule(sizes.x, sizes.y);
    case Primitive::cylinder:
      return bpa::Tree::cylinder(sizes.x, sizes.y);
    case Primitive::cone:
      return bpa::Tree::cone(sizes.x, sizes.y);
    case Primitive::ellipsoid:
      return bpa::Tree::ellipsoid(sizes.x, sizes.y, sizes.z);
    case Primitive::halfspace:
      break;
  }
  return bpa::Tree::halfspace();
}

}  // namespace peers
