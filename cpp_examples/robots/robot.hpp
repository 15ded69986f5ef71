// A robot in libbpa, and planning problems for it.
#pragma once

#include <string>
#include <vector>

#include "bpa.hpp"
#include "support/peers/peers.hpp"
#include "support/random.hpp"

namespace robots {

// One value for each of Robot::joint_names.
using State = std::vector<double>;

struct Obstacle {
  peers::Primitive kind;
  support::Vec3 sizes;
  support::Pose pose;
};

struct Problem {
  std::string family, name;
  std::vector<Obstacle> obstacles;
  State start, goal;
};

struct Description {
  std::string urdf, srdf;  // XML text
  std::string search_path;
};

// Reads the two files, which are named relative to `search_path`.
Description read_description(const std::string& search_path, const std::string& urdf,
                             const std::string& srdf);

struct Robot {
  explicit Robot(Description source);

  bpa::Scene among(const std::vector<Obstacle>& obstacles) const;
  State uniform_state(support::Random& random) const;
  // With normal noise on each joint, kept within its limits.
  State state_near(State centre, double deviation, support::Random& random) const;

  Description description;
  bpa::Scene scene;
  std::vector<std::string> joint_names;
  std::vector<uint32_t> joint_ids;
  State lower, upper;
};

// The Euclidean distance in joint space.
double separation(const State& a, const State& b);
void interpolate(const State& from, const State& to, double time, State& out);
// A state `length` away, in any direction.
State step_from(State from, double length, support::Random& random);

struct Workload {
  std::string name;
  Robot robot;
  std::vector<Problem> problems;
};

// `name` is "panda" or "ur5". Takes the first problems of each of the seven families in turn.
Workload motion_bench_maker(const std::string& data_folder, const std::string& name, size_t count);

// A robot of example-robot-data, such as "xarm7", among generated clutter.
// Pairs of links that overlap at rest, or whose gap never changes, are added to the SRDF.
Workload in_clutter(const std::string& robot_folder, const std::string& name, size_t count);

inline bool has_motion_bench_maker(const std::string& name) {
  return name == "panda" || name == "ur5";
}

inline Workload load(const std::string& folder, const std::string& name, size_t count) {
  return (has_motion_bench_maker(name) ? motion_bench_maker : in_clutter)(folder, name, count);
}

}  // namespace robots
