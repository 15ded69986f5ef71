// The reference as Rust's property tests call it, under the cargo feature `reference`.
#include "harness/reference/body.hpp"

extern "C" {

// A mesh, or if `kind` is not a triangle, a primitive.
struct ReferenceBody {
  const reference::Triangle* triangles;
  size_t triangle_count;
  bool solid;
  reference::Kind kind;
  reference::Vec3 half;
  reference::Pose pose;
};

double reference_distance(const ReferenceBody* a, const ReferenceBody* b) {
  const auto body = [&](const ReferenceBody& source) {
    reference::Body own;
    if (source.kind == reference::Kind::kTriangle) {
      own = reference::make_mesh({source.triangles, source.triangles + source.triangle_count},
                                 source.solid);
    } else {
      own.add(make_primitive(source.kind, source.half));
    }
    return placed(own, shifted(source.pose, -a->pose.position));
  };
  return length(separation(body(*a), body(*b)));
}

}  // extern "C"
