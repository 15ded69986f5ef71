#include "distances.hpp"

#include <algorithm>

namespace bpa_moveit {
namespace {

using collision_detection::DistanceRequestType;
using collision_detection::DistanceResultsData;

DistanceResultsData data_of(const Query& query, const bpa_pair& found) {
  const bpa_pair pair = in_order(query, found);
  const Body a = query.body(pair.body_a), b = query.body(pair.body_b);
  DistanceResultsData data;
  data.distance = pair.contact.distance;
  data.nearest_points[0] = Vector3d(pair.contact.point_a);
  data.nearest_points[1] = Vector3d(pair.contact.point_b);
  data.normal = Vector3d(pair.contact.normal);
  data.link_names[0] = *a.name;
  data.link_names[1] = *b.name;
  data.body_types[0] = a.type;
  data.body_types[1] = b.type;
  return data;
}

// A pair's list has an entry for each pair of their shapes, the nearest first.
void list(DistanceResultsData data, const DistanceRequest& request, DistanceResult& result) {
  auto& entries = result.distances[std::minmax(data.link_names[0], data.link_names[1])];
  const auto is_nearer = [](const auto& a, const auto& b) { return a.distance < b.distance; };
  const auto place = std::upper_bound(entries.begin(), entries.end(), data, is_nearer);
  entries.insert(place, std::move(data));
  if (request.type == DistanceRequestType::ALL) return;
  const size_t most =
      request.type == DistanceRequestType::LIMITED ? request.max_contacts_per_body : 1;
  if (entries.size() > std::max<size_t>(most, 1)) entries.pop_back();
}

}  // namespace

void measure(Query& query, const RobotState& state, const Configuration& configuration,
             const DistanceRequest& request, DistanceResult& result) {
  const bool is_global = request.type == DistanceRequestType::GLOBAL;
  // As in FCL's plugin, the threshold limits the lists and not the global minimum.
  const double reach = std::clamp(
      is_global ? result.minimum_distance.distance : request.distance_threshold, 0.0, kMaxValue);
  query.look_around(state, reach, is_global ? Need::nearest_to_any : Need::nearest_to_each);
  bpa::Options options = query.options();
  options.flags |= request.enable_signed_distance ? BPA_SIGNED : 0;
  options.skip = [&](uint32_t a, uint32_t b) { return query.rule(a, b) == Rule::allowed; };
  const auto record = [&](const bpa_pair& pair) {
    DistanceResultsData data = data_of(query, pair);
    result.collision |= data.distance <= 0;
    if (data.distance < result.minimum_distance.distance) result.minimum_distance = data;
    if (!is_global && data.distance <= request.distance_threshold)
      list(std::move(data), request, result);
  };
  if (is_global) {
    const bpa_pair nearest = query.scene().distance(query.state(configuration), options, reach);
    if (nearest.body_a != BPA_NONE) record(nearest);
  } else {
    options.margin = options.self_margin = reach;
    query.scene().pairs(query.state(configuration), options, record);
  }
}

}  // namespace bpa_moveit
