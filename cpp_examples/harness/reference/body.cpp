#include "harness/reference/body.hpp"

#include <set>

#include "support/random.hpp"

namespace reference {
namespace {

// Van Oosterom and Strackee, 1983.
double solid_angle(const Triangle& corners, Vec3 point) {
  const Vec3 a = corners[0] - point, b = corners[1] - point, c = corners[2] - point;
  return 2 * std::atan2(dot(a, area_normal(corners)),
                        length(a) * (length(b) * length(c) + dot(b, c)) + length(b) * dot(a, c) +
                            length(c) * dot(a, b));
}

bool encloses_a_piece(const Body& outer, const Body& inner) {
  if (outer.solids.empty()) return false;
  support::Box bounds;
  for (const Part& part : outer.parts) {
    for (const Vec3& corner : part.corners) bounds.add(corner);
  }
  return std::any_of(inner.pieces.begin(), inner.pieces.end(), [&](size_t piece) {
    const Vec3 point = inner.parts[piece].pose.position;
    return length(point - bounds.centre()) <= bounds.diagonal() / 2 && encloses(outer, point);
  });
}

const Part& part_nearest(const Body& body, Vec3 point) {
  return *std::min_element(body.parts.begin(), body.parts.end(), [&](const Part& a, const Part& b) {
    const Vec3 to_a = a.pose.position - point, to_b = b.pose.position - point;
    return dot(to_a, to_a) < dot(to_b, to_b);
  });
}

// Whether the bounding spheres, or the extents along some likely direction, show a wider gap.
bool plainly_farther(const Part& a, const Part& b, double gap) {
  const Vec3 between = b.pose.position - a.pose.position;
  const double reach = a.reach + b.reach + gap;
  if (dot(between, between) > reach * reach) return true;
  const auto shows = [&](Vec3 axis) {
    const Vec3 direction = axis * std::copysign(1 / length(axis), dot(axis, between));
    return -extent(b, -direction) - extent(a, direction) > gap;
  };
  const auto edge = [](const Part& part, int end) { return part.corners[end] - part.corners[0]; };
  return std::isfinite(reach) &&
         (shows(between) || shows(cross(edge(a, 1), edge(a, 2))) ||
          shows(cross(edge(b, 1), edge(b, 2))) || shows(cross(edge(a, 2), edge(b, 2))));
}

}  // namespace

void Body::add(const Part& part) {
  pieces.push_back(parts.size());
  parts.push_back(part);
}

void Body::add(const Body& member, const Pose& pose, uint32_t shape) {
  const size_t first = parts.size();
  for (const Range& solid : member.solids) {
    solids.push_back({first + solid.first, first + solid.end});
  }
  for (const size_t piece : member.pieces) pieces.push_back(first + piece);
  for (const Part& part : member.parts) {
    parts.push_back(placed(part, pose));
    parts.back().shape = shape;
  }
}

Body make_mesh(const std::vector<Triangle>& triangles, bool solid) {
  Body body;
  std::set<std::array<double, 3>> seen;
  for (const Triangle& corners : triangles) {
    bool joined = false;
    for (const Vec3& corner : corners) joined |= seen.count({corner.x, corner.y, corner.z}) > 0;
    for (const Vec3& corner : corners) seen.insert({corner.x, corner.y, corner.z});
    if (!joined) body.pieces.push_back(body.parts.size());
    body.parts.push_back(make_triangle(corners));
    body.parts.back().index = static_cast<uint32_t>(body.parts.size() - 1);
  }
  if (solid) body.solids.push_back({0, triangles.size()});
  return body;
}

Body placed(Body body, const Pose& pose) {
  for (Part& part : body.parts) part = placed(part, pose);
  return body;
}

bool encloses(const Body& body, Vec3 point) {
  return std::any_of(body.solids.begin(), body.solids.end(), [&](const Body::Range& solid) {
    double angle = 0;
    for (size_t i = solid.first; i < solid.end; ++i) {
      angle += solid_angle(body.parts[i].corners, point);
    }
    return std::abs(angle) > 2 * support::kPi;
  });
}

double distance(const Body& body, Vec3 point) {
  double least = encloses(body, point) ? 0 : INFINITY;
  for (const Part& part : body.parts) least = std::min(least, length(offset(part, point)));
  return least;
}

double extent(const Body& body, Vec3 direction) {
  double most = -INFINITY;
  for (const Part& part : body.parts) most = std::max(most, extent(part, direction));
  return most;
}

Vec3 separation(const Body& a, const Body& b) {
  if (a.parts.empty() || b.parts.empty()) return {INFINITY, 0, 0};
  if (a.parts.size() == 1 && b.parts.size() == 1) return separation(a.parts[0], b.parts[0]);
  // Starting from a near pair lets most of the others be passed over.
  const Part& first_b = part_nearest(b, part_nearest(a, b.parts[0].pose.position).pose.position);
  Vec3 best = separation(part_nearest(a, first_b.pose.position), first_b);
  double gap = length(best);
  for (const Part& part_a : a.parts) {
    for (const Part& part_b : b.parts) {
      if (plainly_farther(part_a, part_b, gap)) continue;
      best = std::min(best, separation(part_a, part_b),
                      [](Vec3 u, Vec3 v) { return dot(u, u) < dot(v, v); });
      gap = length(best);
      if (gap <= 1e-12 * std::min(part_a.reach, part_b.reach)) return best;
    }
  }
  return encloses_a_piece(a, b) || encloses_a_piece(b, a) ? Vec3{} : best;
}

double depth_bound(const Body& a, const Body& b) {
  if (b.parts[0].kind == Kind::kHalfSpace) return depth_bound(b, a);
  if (const Part& floor = a.parts[0]; floor.kind == Kind::kHalfSpace) {
    const Vec3 up = floor.pose.rotation * Vec3{0, 0, 1};
    return extent(b, -up) + dot(up, floor.pose.position);
  }
  Vec3 best{0, 0, 1};
  double least = INFINITY;
  const auto attempt = [&](Vec3 towards) {
    for (const Vec3& direction : {unit(towards), -unit(towards)}) {
      const double depth = extent(a, direction) + extent(b, -direction);
      if (std::isfinite(direction.x) && depth < least) {
        least = depth;
        best = direction;
      }
    }
  };
  // For two boxes these 15 axes are exact.
  const std::array axes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  for (const Vec3& axis : axes) {
    const Vec3 of_a = a.parts[0].pose.rotation * axis;
    attempt(of_a);
    attempt(b.parts[0].pose.rotation * axis);
    for (const Vec3& other : axes) attempt(cross(of_a, b.parts[0].pose.rotation * other));
  }
  support::Random random(1);
  for (double step = 4; step > 1e-6; step *= 0.96) attempt(best + random.in_cube(step));
  return least;
}

}  // namespace reference
