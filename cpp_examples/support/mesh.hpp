// A plain triangle mesh, and generated ones. All are closed, wound outwards and about the origin.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/geometry.hpp"

namespace support {

struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<uint32_t, 3>> triangles;

  std::array<Vec3, 3> corners(size_t triangle) const {
    const auto& [a, b, c] = triangles[triangle];
    return {vertices[a], vertices[b], vertices[c]};
  }
  Box bounds() const;
  // Adds a copy of `other` at `pose`.
  void append(const Mesh& other, const Pose& pose = {});
  // Packed x y z, as BPA_VERTEX_F32.
  std::vector<float> vertices_f32() const;
  // Leaves only coordinates that a float holds, so that f32 and f64 libraries see the same mesh.
  void round_to_f32();
};

// The arguments of bpa_build_height_field.
struct Field {
  std::vector<double> heights;
  size_t columns = 0;
  double step_x = 0, step_y = 0, floor = 0;

  size_t rows() const { return heights.size() / columns; }
  Vec3 top(size_t column, size_t row) const;
  // Its triangles, in the order of its parts.
  Mesh mesh() const;
};

// Each face is `divisions` by `divisions` squares, with vertices of its own.
Mesh make_box(Vec3 sides, uint32_t divisions = 1);
inline Mesh make_cube(double side) { return make_box({side, side, side}); }

// These have about the given number of triangles.
Mesh make_sphere(double radius, size_t triangles);
Mesh make_torus(double ring_radius, double tube_radius, size_t triangles);
// A trefoil, about 1 across.
Mesh make_knot(size_t triangles);
// A bent pipe, about 1 across, as CAD programs export one: long slivers askew to every axis.
Mesh make_sliver_tube(size_t triangles = 2016);

}  // namespace support
