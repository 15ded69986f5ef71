// Reading an AllowedCollisionMatrix.
#pragma once

#include <moveit/collision_detection/collision_matrix.hpp>
#include <string>

#include "core/allowed_pairs.hpp"

namespace bpa_moveit {

using Matrix = collision_detection::AllowedCollisionMatrix;

enum class Rule { tested, conditional, allowed };

// With no matrix, every pair is tested.
Rule rule_in(const Matrix* matrix, const std::string& a, const std::string& b);

bool allows_all(const Matrix* matrix, const AllowedPairs& pairs);

}  // namespace bpa_moveit
