// The bodies that a state holds. A state has no version, so each query compares them with those
// that its thread last met.
#pragma once

#include <vector>

#include "core/load.hpp"
#include "robot.hpp"

namespace bpa_moveit {

// For one thread.
struct Holding {
  Load load;
  // For each of its items, an index of the attached bodies.
  std::vector<size_t> owners;
};

bool are_equal(const EigenSTL::vector_Isometry3d& a, const EigenSTL::vector_Isometry3d& b);

std::shared_ptr<Holding> holding_of(const AttachedBodies& bodies, const Robot& robot);

}  // namespace bpa_moveit
