#include "harness/reference/part.hpp"

namespace reference {
namespace {

// Below this width to length, a triangle's normal is less exact than its edges alone.
constexpr double kThinnest = 1e-8;
constexpr int kMostCuts = 2000;

Vec3 shorter(Vec3 a, Vec3 b) { return dot(a, a) <= dot(b, b) ? a : b; }

Vec3 segment_offset(Vec3 from, Vec3 to, Vec3 point) {
  const Vec3 edge = to - from, reach = point - from;
  const double along = dot(reach, edge), squared = dot(edge, edge);
  if (along <= 0) return reach;
  if (along >= squared) return point - to;
  // Projecting twice keeps the direction true when the edge is far longer than the offset.
  const Vec3 rough = reach - edge * (along / squared);
  return rough - edge * (dot(rough, edge) / squared);
}

Vec3 triangle_offset(const Triangle& corners, Vec3 point) {
  const auto& [a, b, c] = corners;
  const Vec3 normal = area_normal(corners);
  const double squared = dot(normal, normal);
  const double thin = kThinnest * std::max(dot(b - a, b - a), dot(c - a, c - a));
  if (squared > thin * thin && dot(cross(b - a, point - a), normal) >= 0 &&
      dot(cross(c - b, point - b), normal) >= 0 && dot(cross(a - c, point - c), normal) >= 0) {
    return normal * (dot(point - a, normal) / squared);
  }
  return shorter(segment_offset(a, b, point),
                 shorter(segment_offset(b, c, point), segment_offset(c, a, point)));
}

// The shortest way from `a` to a corner of `b`, or to a place where an edge of `b` passes `a`.
Vec3 edges_offset(const Triangle& a, const Triangle& b) {
  const Vec3 normal = area_normal(a);
  Vec3 best = triangle_offset(a, b[0]);
  for (int i = 0; i < 3; ++i) {
    const Vec3 start = b[i], edge = b[(i + 1) % 3] - start;
    if (i > 0) best = shorter(best, triangle_offset(a, start));
    const double crossing = dot(a[0] - start, normal) / dot(edge, normal);
    if (crossing > 0 && crossing < 1) {
      best = shorter(best, triangle_offset(a, start + edge * crossing));
    }
    for (int j = 0; j < 3; ++j) {
      const Vec3 other = a[(j + 1) % 3] - a[j], across = cross(edge, other);
      const double nearest = dot(cross(a[j] - start, other), across) / dot(across, across);
      if (nearest > 0 && nearest < 1) {
        best = shorter(best, segment_offset(a[j], a[(j + 1) % 3], start + edge * nearest));
      }
    }
  }
  return best;
}

Vec3 shrunk(Vec3 vector, double by) {
  const double size = length(vector);
  return size > by ? vector * ((size - by) / size) : Vec3{};
}

double excess(double value, double half) { return value - std::clamp(value, -half, half); }

Vec3 cone_offset(double radius, double half_length, Vec3 point) {
  const double out = std::sqrt(point.x * point.x + point.y * point.y);
  if (std::abs(point.z) <= half_length && out <= radius &&
      out * 2 * half_length <= radius * (half_length - point.z)) {
    return {};
  }
  const Vec3 flat{out, 0, point.z}, rim{radius, 0, -half_length};
  const Vec3 best = shorter(segment_offset({0, 0, -half_length}, rim, flat),
                            segment_offset({0, 0, half_length}, rim, flat));
  const double scale = out > 0 ? best.x / out : 0;
  return {point.x * scale, point.y * scale, best.z};
}

// The nearest point is r^2 p / (r^2 + t) on each axis, at the t that puts it on the surface.
// Newton's steps on the reciprocal of its scaled length rise to that t (More and Sorensen, 1983).
Vec3 ellipsoid_offset(Vec3 radii, Vec3 point) {
  double t = 0;
  for (int i = 0; i < 3; ++i) t = std::max(t, radii[i] * (std::abs(point[i]) - radii[i]));
  for (int step = 0; step < 100; ++step) {
    double squared = 0, slope = 0;
    for (int i = 0; i < 3; ++i) {
      if (radii[i] == 0) continue;
      const double under = radii[i] * radii[i] + t, scaled = radii[i] * point[i] / under;
      squared += scaled * scaled;
      slope += scaled * scaled / under;
    }
    if (squared <= 1 + 1e-15) break;
    t += (std::sqrt(squared) - 1) * squared / slope;
  }
  for (int i = 0; i < 3; ++i) point[i] *= radii[i] == 0 ? 1 : t / (radii[i] * radii[i] + t);
  return point;
}

Vec3 local_offset(Kind kind, Vec3 half, Vec3 point) {
  const double height = excess(point.z, half.z);
  switch (kind) {
    case Kind::kBox:
      return {excess(point.x, half.x), excess(point.y, half.y), height};
    case Kind::kCylinder:
      return shrunk({point.x, point.y, 0}, half.x) + Vec3{0, 0, height};
    case Kind::kCone:
      return cone_offset(half.x, half.z, point);
    case Kind::kEllipsoid:
      return ellipsoid_offset(half, point);
    case Kind::kHalfSpace:
      return {0, 0, std::max(point.z, 0.0)};
    default:
      return shrunk({point.x, point.y, height}, half.x);
  }
}

// Minimises the greater of a point's distances to the two parts, which is convex and least halfway
// between them, by the ellipsoid method (Shor, 1977). The optimum never leaves the ellipsoid.
Vec3 search_separation(const Part& small, const Part& large) {
  Vec3 point = small.pose.position, best = -offset(large, point);
  const double radius = small.reach + length(best);
  const double precision = 1e-9 * small.reach + 1e-16 * (large.reach + radius);
  std::array<Vec3, 3> axes{Vec3{radius, 0, 0}, Vec3{0, radius, 0}, Vec3{0, 0, radius}};
  for (int cut = 0; cut < kMostCuts; ++cut) {
    const Vec3 from_small = offset(small, point), from_large = offset(large, point);
    best = shorter(best, from_small - from_large);
    const Vec3 slope = length(from_small) > length(from_large) ? from_small : from_large;
    if (length(best) <= precision) break;
    const Vec3 normal = unit(slope);
    const Vec3 turned{dot(axes[0], normal), dot(axes[1], normal), dot(axes[2], normal)};
    const double least_possible = 2 * (length(slope) - length(turned));
    if (length(best) - least_possible <= precision) break;
    const Vec3 weights = unit(turned);
    const Vec3 step = axes[0] * weights.x + axes[1] * weights.y + axes[2] * weights.z;
    const double widen = 3 / std::sqrt(8.0);
    point = point - step / 4;
    for (int i = 0; i < 3; ++i) axes[i] = axes[i] * widen + step * ((0.75 - widen) * weights[i]);
  }
  return best;
}

}  // namespace

Vec3 area_normal(const Triangle& corners) {
  const auto& [a, b, c] = corners;
  const Vec3 normal = cross(b - a, c - a);
  const Vec3 along = dot(b - a, b - a) > dot(c - a, c - a) ? b - a : c - a;
  const double squared = dot(along, along);
  // Rounding tilts a sliver's normal any way. Along its length that would move the plane far.
  return squared > 0 ? normal - along * (dot(normal, along) / squared) : normal;
}

Part make_triangle(const Triangle& corners) {
  Part part;
  part.corners = corners;
  part.pose.position = (corners[0] + corners[1] + corners[2]) / 3;
  for (const Vec3& corner : corners) {
    part.reach = std::max(part.reach, length(corner - part.pose.position));
  }
  return part;
}

Part make_primitive(Kind kind, Vec3 half) {
  Part part;
  part.kind = kind;
  part.half = half;
  const bool has_three_sizes = kind == Kind::kBox || kind == Kind::kEllipsoid;
  part.reach = kind == Kind::kHalfSpace ? INFINITY
               : has_three_sizes        ? length(half)
                                        : half.x + half.z;
  return part;
}

Part placed(Part part, const Pose& pose) {
  if (part.kind != Kind::kTriangle) {
    part.pose = pose * part.pose;
    return part;
  }
  for (Vec3& corner : part.corners) corner = pose * corner;
  part.pose.position = (part.corners[0] + part.corners[1] + part.corners[2]) / 3;
  return part;
}

Vec3 offset(const Part& part, Vec3 point) {
  if (part.kind == Kind::kTriangle) return triangle_offset(part.corners, point);
  const Vec3 local = inverse(part.pose.rotation) * (point - part.pose.position);
  return part.pose.rotation * local_offset(part.kind, part.half, local);
}

Vec3 separation(const Part& a, const Part& b) {
  if (a.kind == Kind::kTriangle && b.kind == Kind::kTriangle) {
    return shorter(edges_offset(a.corners, b.corners), -edges_offset(b.corners, a.corners));
  }
  if (a.kind == Kind::kHalfSpace) {
    const Vec3 up = a.pose.rotation * Vec3{0, 0, 1};
    return up * std::max(0.0, -extent(b, -up) - dot(up, a.pose.position));
  }
  if (b.kind == Kind::kSphere) return shrunk(offset(a, b.pose.position), b.half.x);
  if (b.kind == Kind::kHalfSpace || a.kind == Kind::kSphere) return -separation(b, a);
  return a.reach <= b.reach ? search_separation(a, b) : -search_separation(b, a);
}

double extent(const Part& part, Vec3 direction) {
  if (part.kind == Kind::kTriangle) {
    const auto& [a, b, c] = part.corners;
    return std::max({dot(a, direction), dot(b, direction), dot(c, direction)});
  }
  const Vec3 local = inverse(part.pose.rotation) * direction, half = part.half;
  const double centre = dot(part.pose.position, direction), along = local.z * half.z;
  const double rim = half.x * std::sqrt(local.x * local.x + local.y * local.y);
  switch (part.kind) {
    case Kind::kBox:
      return centre + std::abs(local.x) * half.x + std::abs(local.y) * half.y + std::abs(along);
    case Kind::kCylinder:
      return centre + rim + std::abs(along);
    case Kind::kCone:
      return centre + std::max(along, rim - along);
    case Kind::kEllipsoid:
      return centre + length(Vec3{local.x * half.x, local.y * half.y, along});
    default:
      return centre + half.x + std::abs(along);
  }
}

}  // namespace reference
