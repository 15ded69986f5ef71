// The motion that MoveIt interpolates between two states, as straight legs.
#pragma once

#include <vector>

#include "skeleton.hpp"

namespace bpa_moveit {

// In order. Continuous joints and headings take the shorter way, and followers keep to their
// leaders.
std::vector<Leg> legs_between(const Skeleton& skeleton, bpa::Span<double> from,
                              bpa::Span<double> to);

}  // namespace bpa_moveit
