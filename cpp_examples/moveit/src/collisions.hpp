// Answers to a CollisionRequest. They add to what the result already holds.
#pragma once

#include "query.hpp"

namespace bpa_moveit {

using collision_detection::CollisionRequest;
using collision_detection::CollisionResult;

void check_state(const Query& query, const Configuration& configuration,
                 const CollisionRequest& request, CollisionResult& result);

// No collision is a proof for the whole motion.
void check_motion(Query& query, const std::vector<Leg>& legs, const CollisionRequest& request,
                  CollisionResult& result);

}  // namespace bpa_moveit
