// One seeded case of a suite: its random numbers, its counts, and how it fails.
#pragma once

#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/peers/to_bpa.hpp"
#include "support/random.hpp"

namespace support {

inline std::ostream& operator<<(std::ostream& out, Vec3 v) {
  return out << '{' << v.x << ", " << v.y << ", " << v.z << '}';
}

inline std::ostream& operator<<(std::ostream& out, const Pose& pose) {
  const auto [x, y, z, w] = pose.rotation;
  return out << '{' << pose.position << ", {" << x << ", " << y << ", " << z << ", " << w << "}}";
}

}  // namespace support

namespace harness {

using peers::to_bpa;
using support::Pose;
using support::Random;
using support::Vec3;

// Numbers keep every digit, so that they can be pasted into a test.
template <class... Words>
std::string text(const Words&... words) {
  std::ostringstream out;
  out.precision(17);
  (out << ... << words);
  return out.str();
}

template <class... Words>
void require(bool holds, const Words&... complaint) {
  if (!holds) throw std::runtime_error(text(complaint...));
}

using Counts = std::map<std::string_view, long>;

struct Case {
  Random random;
  size_t number;
  Counts& counts;

  // `event` must be a literal.
  void count(std::string_view event, long times = 1) const { counts[event] += times; }
};

// The suites.
void meshes_case(Case& test);
void shapes_case(Case& test);
void extremes_case(Case& test);
void deform_case(Case& test);
void sweeps_case(Case& test);
void scenes_case(Case& test);
void threads_case(Case& test);
void files_case(Case& test);

// Reads the meshes that files_case pairs.
void use_files(const std::vector<std::string>& paths);

}  // namespace harness
