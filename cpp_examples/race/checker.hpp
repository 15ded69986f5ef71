// The two checkers behind one interface, so that both run in the same machine code of the planner.
#pragma once

#include <memory>

#include "robots/robot.hpp"

namespace race {

class Checker {
 public:
  virtual ~Checker() = default;
  virtual bool state_is_clear(const double* values) const = 0;
  virtual bool edge_is_clear(const double* from, const double* to) const = 0;
};

// VAMP's radius for the points of a cloud.
constexpr double kPointRadius = 0.0025;

// VAMP's spheres for the Panda or the UR5, among a problem's obstacles or the points of a cloud.
std::unique_ptr<Checker> vamp_checker(const robots::Workload& workload,
                                      const robots::Problem& problem);
std::unique_ptr<Checker> vamp_checker(const robots::Workload& workload,
                                      const std::vector<support::Vec3>& cloud);

}  // namespace race
