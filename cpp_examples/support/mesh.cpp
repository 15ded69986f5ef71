#include "support/mesh.hpp"

#include <functional>

namespace support {
namespace {

// Joins a grid of vertices that starts at `first`, row by row. Indices wrap at the grid's size.
void add_quads(Mesh& mesh, uint32_t first, uint32_t rows, uint32_t columns, bool wrap_rows,
               bool wrap_columns) {
  const auto at = [&](uint32_t row, uint32_t column) {
    return first + row % rows * columns + column % columns;
  };
  for (uint32_t row = 0; row < rows - (wrap_rows ? 0 : 1); ++row) {
    for (uint32_t column = 0; column < columns - (wrap_columns ? 0 : 1); ++column) {
      mesh.triangles.push_back({at(row, column), at(row, column + 1), at(row + 1, column + 1)});
      mesh.triangles.push_back({at(row, column), at(row + 1, column + 1), at(row + 1, column)});
    }
  }
}

// Closes the two ends of a grid of rings with fans.
void add_caps(Mesh& mesh, uint32_t sides, Vec3 start, Vec3 end) {
  const auto apex = static_cast<uint32_t>(mesh.vertices.size());
  const uint32_t last_ring = apex - sides;
  mesh.vertices.insert(mesh.vertices.end(), {start, end});
  for (uint32_t side = 0; side < sides; ++side) {
    const uint32_t next = (side + 1) % sides;
    mesh.triangles.push_back({apex, next, side});
    mesh.triangles.push_back({apex + 1, last_ring + side, last_ring + next});
  }
}

// A pipe along path(0..1), which must never run along z.
Mesh make_pipe(const std::function<Vec3(double)>& path, double radius, uint32_t rings,
               uint32_t sides, bool loop) {
  Mesh mesh;
  for (uint32_t ring = 0; ring < rings; ++ring) {
    const double along = static_cast<double>(ring) / (loop ? rings : rings - 1);
    const Vec3 forward = unit(path(along + 1e-5) - path(along - 1e-5));
    const Vec3 left = unit(cross({0, 0, 1}, forward)), up = cross(forward, left);
    for (uint32_t side = 0; side < sides; ++side) {
      const double angle = 2 * kPi * side / sides;
      mesh.vertices.push_back(path(along) +
                              (left * std::cos(angle) + up * std::sin(angle)) * radius);
    }
  }
  add_quads(mesh, 0, rings, sides, loop, true);
  if (!loop) add_caps(mesh, sides, path(0), path(1));
  return mesh;
}

uint32_t at_least_three(double count) {
  return static_cast<uint32_t>(std::max(3L, std::lround(count)));
}

// A closed pipe, `slenderness` times longer than it is round, of nearly square cells.
Mesh make_loop(const std::function<Vec3(double)>& path, double radius, double slenderness,
               size_t triangles) {
  const double cells = static_cast<double>(triangles) / 2;
  const uint32_t sides = at_least_three(std::sqrt(cells / slenderness));
  return make_pipe(path, radius, at_least_three(cells / sides), sides, true);
}

}  // namespace

Box Mesh::bounds() const {
  Box box;
  for (const Vec3& vertex : vertices) box.add(vertex);
  return box;
}

void Mesh::append(const Mesh& other, const Pose& pose) {
  const auto first = static_cast<uint32_t>(vertices.size());
  for (const Vec3& vertex : other.vertices) vertices.push_back(pose * vertex);
  for (const auto& [a, b, c] : other.triangles) {
    triangles.push_back({first + a, first + b, first + c});
  }
}

std::vector<float> Mesh::vertices_f32() const {
  std::vector<float> packed;
  packed.reserve(3 * vertices.size());
  for (const Vec3& vertex : vertices) {
    for (int axis = 0; axis < 3; ++axis) packed.push_back(static_cast<float>(vertex[axis]));
  }
  return packed;
}

void Mesh::round_to_f32() {
  const std::vector<float> packed = vertices_f32();
  for (size_t i = 0; i < vertices.size(); ++i) {
    vertices[i] = {packed[3 * i], packed[3 * i + 1], packed[3 * i + 2]};
  }
}

Vec3 Field::top(size_t column, size_t row) const {
  return {static_cast<double>(column) * step_x, static_cast<double>(row) * step_y,
          heights[row * columns + column]};
}

Mesh Field::mesh() const {
  Mesh mesh;
  const auto add = [&](Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    const auto first = static_cast<uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), {a, b, c, d});
    mesh.triangles.push_back({first, first + 1, first + 2});
    mesh.triangles.push_back({first, first + 2, first + 3});
  };
  const auto under = [&](Vec3 point) { return Vec3{point.x, point.y, floor}; };
  const auto wall = [&](Vec3 from, Vec3 to) { add(under(from), under(to), to, from); };
  const size_t wide = columns - 1, deep = rows() - 1;
  for (size_t y = 0; y < deep; ++y) {
    for (size_t x = 0; x < wide; ++x)
      add(top(x, y), top(x + 1, y), top(x + 1, y + 1), top(x, y + 1));
  }
  for (size_t x = 0; x < wide; ++x) wall(top(x, 0), top(x + 1, 0));
  for (size_t y = 0; y < deep; ++y) wall(top(wide, y), top(wide, y + 1));
  for (size_t x = wide; x > 0; --x) wall(top(x, deep), top(x - 1, deep));
  for (size_t y = deep; y > 0; --y) wall(top(0, y), top(0, y - 1));
  add(under(top(0, deep)), under(top(wide, deep)), under(top(wide, 0)), under(top(0, 0)));
  return mesh;
}

Mesh make_box(Vec3 sides, uint32_t divisions) {
  Mesh mesh;
  for (int face = 0; face < 6; ++face) {
    const bool upper = face >= 3;
    const int out = face % 3, across = (out + (upper ? 1 : 2)) % 3, down = 3 - out - across;
    const auto first = static_cast<uint32_t>(mesh.vertices.size());
    for (uint32_t row = 0; row <= divisions; ++row) {
      for (uint32_t column = 0; column <= divisions; ++column) {
        Vec3 vertex;
        vertex[out] = sides[out] * (upper ? 0.5 : -0.5);
        vertex[across] = sides[across] * (static_cast<double>(column) / divisions - 0.5);
        vertex[down] = sides[down] * (static_cast<double>(row) / divisions - 0.5);
        mesh.vertices.push_back(vertex);
      }
    }
    add_quads(mesh, first, divisions + 1, divisions + 1, false, false);
  }
  return mesh;
}

Mesh make_sphere(double radius, size_t triangles) {
  const uint32_t sides = at_least_three(std::sqrt(static_cast<double>(triangles)));
  const uint32_t rings = at_least_three(static_cast<double>(triangles) / (2 * sides));
  Mesh mesh;
  for (uint32_t ring = 1; ring <= rings; ++ring) {
    const double polar = kPi * ring / (rings + 1), ring_radius = radius * std::sin(polar);
    for (uint32_t side = 0; side < sides; ++side) {
      const double angle = 2 * kPi * side / sides;
      mesh.vertices.push_back({ring_radius * std::cos(angle), ring_radius * std::sin(angle),
                               -radius * std::cos(polar)});
    }
  }
  add_quads(mesh, 0, rings, sides, false, true);
  add_caps(mesh, sides, {0, 0, -radius}, {0, 0, radius});
  return mesh;
}

Mesh make_torus(double ring_radius, double tube_radius, size_t triangles) {
  const auto circle = [=](double along) {
    return Vec3{std::cos(2 * kPi * along), std::sin(2 * kPi * along), 0} * ring_radius;
  };
  return make_loop(circle, tube_radius, ring_radius / tube_radius, triangles);
}

Mesh make_knot(size_t triangles) {
  const auto trefoil = [](double along) {
    const double angle = 2 * kPi * along, reach = 2 + std::cos(3 * angle);
    return Vec3{reach * std::cos(2 * angle), reach * std::sin(2 * angle), std::sin(3 * angle)} / 7;
  };
  return make_loop(trefoil, 0.06, 12, triangles);
}

Mesh make_sliver_tube(size_t triangles) {
  constexpr uint32_t kRings = 7;
  const auto bend = [](double along) {
    const double angle = (along - 0.5) * kPi * 0.75;
    return Vec3{std::sin(angle), std::cos(angle) - 0.7, 0} * 0.55;
  };
  const uint32_t sides = at_least_three(static_cast<double>(triangles) / (2 * kRings));
  Mesh mesh;
  mesh.append(make_pipe(bend, 0.05, kRings, sides, false), {{}, about({1, -2, 3}, 1)});
  return mesh;
}

}  // namespace support
