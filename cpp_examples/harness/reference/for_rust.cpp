// The reference as Rust's property tests call it, under the cargo feature `reference`.
#include "harness/reference/body.hpp"

extern "C" {

struct ReferenceMesh {
  const reference::Triangle* triangles;
  size_t triangle_count;
  reference::Pose pose;
  bool solid;
};

double reference_mesh_distance(const ReferenceMesh* a, const ReferenceMesh* b) {
  const auto body = [&](const ReferenceMesh& mesh) {
    const std::vector triangles(mesh.triangles, mesh.triangles + mesh.triangle_count);
    return placed(reference::make_mesh(triangles, mesh.solid),
                  shifted(mesh.pose, -a->pose.position));
  };
  return length(separation(body(*a), body(*b)));
}

}  // extern "C"
