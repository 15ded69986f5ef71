// Seeded random numbers and poses, the same with every standard library. Header only.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/geometry.hpp"

namespace support {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // SplitMix64 (Steele, Lea and Flood, 2014): seeding is free, so each case can have its own seed.
  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  size_t below(size_t count) { return static_cast<size_t>(next() % count); }
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
  }
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }
  bool chance(double probability) { return uniform() < probability; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(uniform(0, 2 * kPi));
  }

  Vec3 in_cube(double half) {
    return {uniform(-half, half), uniform(-half, half), uniform(-half, half)};
  }
  Vec3 direction() { return unit({normal(), normal(), normal()}); }
  Rotation rotation() {
    const Vec3 v{normal(), normal(), normal()};
    const double w = normal(), norm = std::sqrt(dot(v, v) + w * w);
    return {v.x / norm, v.y / norm, v.z / norm, w / norm};
  }
  // Any rotation, at a position within `half` of the origin on each axis.
  Pose pose(double half) { return {in_cube(half), rotation()}; }

 private:
  uint64_t state_;
};

// Halves the way from a pose that hits to one that is clear. Returns the last pose found clear.
template <class Hits>
Pose bisect_contact(Pose hit, Pose clear, int steps, Hits hits) {
  for (int step = 0; step < steps; ++step) {
    const Pose middle = interpolate(hit, clear, 0.5);
    (hits(middle) ? hit : clear) = middle;
  }
  return clear;
}

}  // namespace support
