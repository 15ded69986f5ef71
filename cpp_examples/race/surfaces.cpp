#include "race/surfaces.hpp"

namespace race {
namespace {

using support::kPi;
using support::Vec3;

constexpr uint32_t kCylinderSides = 16;

// Evenly from -length / 2 to length / 2, both included.
std::vector<double> stations(double length, double spacing) {
  const int steps = std::max(1, static_cast<int>(std::lround(length / spacing)));
  std::vector<double> all;
  for (int i = 0; i <= steps; ++i) all.push_back(length * i / steps - length / 2);
  return all;
}

Vec3 around(double radius, double turns, double z) {
  return {radius * std::cos(2 * kPi * turns), radius * std::sin(2 * kPi * turns), z};
}

std::vector<Vec3> box_points(Vec3 sides, double spacing) {
  const auto xs = stations(sides.x, spacing), ys = stations(sides.y, spacing),
             zs = stations(sides.z, spacing);
  const auto is_end = [](double at, const auto& all) { return at == all[0] || at == all.back(); };
  std::vector<Vec3> points;
  for (const double x : xs) {
    for (const double y : ys) {
      for (const double z : zs) {
        if (is_end(x, xs) || is_end(y, ys) || is_end(z, zs)) points.push_back({x, y, z});
      }
    }
  }
  return points;
}

std::vector<Vec3> cylinder_points(double radius, double length, double spacing) {
  std::vector<Vec3> points;
  const auto add_ring = [&](double ring, double z) {
    const double count = std::ceil(2 * kPi * ring / spacing);
    for (int i = 0; i < count; ++i) points.push_back(around(ring, i / count, z));
  };
  for (const double z : stations(length, spacing)) add_ring(radius, z);
  for (double ring = radius - spacing; ring > 0; ring -= spacing) {
    for (const double z : {-length / 2, length / 2}) add_ring(ring, z);
  }
  return points;
}

support::Mesh make_prism(double radius, double length) {
  support::Mesh mesh;
  for (uint32_t side = 0; side < kCylinderSides; ++side) {
    for (const double z : {-length / 2, length / 2}) {
      mesh.vertices.push_back(around(radius, 1.0 * side / kCylinderSides, z));
    }
    const uint32_t low = 2 * side, next = 2 * ((side + 1) % kCylinderSides);
    mesh.triangles.insert(mesh.triangles.end(), {{low, next, next + 1}, {low, next + 1, low + 1}});
    if (low == 0 || next == 0) continue;
    mesh.triangles.insert(mesh.triangles.end(), {{0, next, low}, {1, low + 1, next + 1}});
  }
  return mesh;
}

}  // namespace

std::vector<Vec3> as_cloud(const robots::Problem& problem, double spacing) {
  std::vector<Vec3> cloud;
  for (const auto& [kind, sizes, pose] : problem.obstacles) {
    const auto points = kind == peers::Primitive::box ? box_points(sizes, spacing)
                                                      : cylinder_points(sizes.x, sizes.y, spacing);
    for (const Vec3& point : points) cloud.push_back(pose * point);
  }
  return cloud;
}

support::Mesh as_mesh(const robots::Problem& problem) {
  support::Mesh mesh;
  for (const auto& [kind, sizes, pose] : problem.obstacles) {
    mesh.append(
        kind == peers::Primitive::box ? support::make_box(sizes) : make_prism(sizes.x, sizes.y),
        pose);
  }
  return mesh;
}

}  // namespace race
