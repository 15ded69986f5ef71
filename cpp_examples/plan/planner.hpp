// RRT-Connect (Kuffner and LaValle, 2000), with every edge proved by bpa_scene_sweep.
#pragma once

#include <chrono>

#include "plan/problem.hpp"

namespace plan {

using Clock = std::chrono::steady_clock;

// Calls of one kind, and the time spent in them.
struct Tally {
  size_t calls = 0;
  std::chrono::duration<double> time{};
};

struct Result {
  Path path;  // empty if none was found in time
  Tally states, edges;
};

Result solve(const Problem& problem, uint64_t seed, double seconds);

}  // namespace plan
