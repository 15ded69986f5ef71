// Answers to a DistanceRequest. They add to what the result already holds.
#pragma once

#include "query.hpp"

namespace bpa_moveit {

using collision_detection::DistanceRequest;
using collision_detection::DistanceResult;

void measure(Query& query, const RobotState& state, const Configuration& configuration,
             const DistanceRequest& request, DistanceResult& result);

}  // namespace bpa_moveit
