// Vectors and poses for the examples. Header only.
#pragma once

#include <algorithm>
#include <cmath>

namespace support {

constexpr double kPi = 3.14159265358979323846;

struct Vec3 {
  double x = 0, y = 0, z = 0;

  double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
};

inline Vec3 to_vec3(const double* xyz) { return {xyz[0], xyz[1], xyz[2]}; }
inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
inline Vec3 operator*(Vec3 a, double s) { return {a.x * s, a.y * s, a.z * s}; }
inline Vec3 operator/(Vec3 a, double s) { return {a.x / s, a.y / s, a.z / s}; }
inline double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 unit(Vec3 a) { return a / length(a); }

struct Box {
  Vec3 min{INFINITY, INFINITY, INFINITY}, max{-INFINITY, -INFINITY, -INFINITY};

  void add(Vec3 point) {
    for (int axis = 0; axis < 3; ++axis) {
      min[axis] = std::min(min[axis], point[axis]);
      max[axis] = std::max(max[axis], point[axis]);
    }
  }
  Vec3 centre() const { return (min + max) / 2; }
  double diagonal() const { return length(max - min); }
};

// A unit quaternion.
struct Rotation {
  double x = 0, y = 0, z = 0, w = 1;
};

inline Rotation about(Vec3 axis, double angle) {
  const Vec3 v = unit(axis) * std::sin(angle / 2);
  return {v.x, v.y, v.z, std::cos(angle / 2)};
}
inline Rotation inverse(Rotation q) { return {-q.x, -q.y, -q.z, q.w}; }
inline Rotation operator*(Rotation a, Rotation b) {
  const Vec3 u{a.x, a.y, a.z}, v{b.x, b.y, b.z};
  const Vec3 product = v * a.w + u * b.w + cross(u, v);
  return {product.x, product.y, product.z, a.w * b.w - dot(u, v)};
}
inline Vec3 operator*(Rotation q, Vec3 v) {
  const Vec3 u{q.x, q.y, q.z}, twice = cross(u, v) * 2;
  return v + twice * q.w + cross(u, twice);
}

// Laid out as bpa_pose.
struct Pose {
  Vec3 position{};
  Rotation rotation{};
};

inline Vec3 operator*(const Pose& pose, Vec3 point) {
  return pose.rotation * point + pose.position;
}
inline Pose operator*(const Pose& a, const Pose& b) {
  return {a * b.position, a.rotation * b.rotation};
}
inline Pose inverse(const Pose& pose) {
  const Rotation back = inverse(pose.rotation);
  return {-(back * pose.position), back};
}
inline Pose shifted(const Pose& pose, Vec3 by) { return {pose.position + by, pose.rotation}; }

// A straight line and the shorter slerp.
inline Pose interpolate(const Pose& from, const Pose& to, double time) {
  const Rotation turn = inverse(from.rotation) * to.rotation;
  const Vec3 axis = Vec3{turn.x, turn.y, turn.z} * (turn.w < 0 ? -1 : 1);
  const double angle = 2 * std::atan2(length(axis), std::abs(turn.w));
  return {from.position + (to.position - from.position) * time,
          angle > 0 ? from.rotation * about(axis, angle * time) : from.rotation};
}

}  // namespace support
