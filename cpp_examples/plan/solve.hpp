// Runs bpa/plan.hpp on a problem, and counts what it asks.
#pragma once

#include <chrono>

#include "plan/problem.hpp"

namespace plan {

// Calls of one kind, and the time spent in them.
struct Tally {
  size_t calls = 0;
  std::chrono::duration<double> time{};
};

struct Result {
  Path path;  // empty if none was found in time
  Tally states, edges;
  std::chrono::duration<double> searching{}, shortening{};
};

Result solve(const Problem& problem, uint64_t seed, double seconds);

}  // namespace plan
