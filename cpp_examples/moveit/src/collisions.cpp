#include "collisions.hpp"

#include <algorithm>
#include <set>

#include "log.hpp"

namespace bpa_moveit {
namespace {

using collision_detection::Contact;
using Names = std::pair<std::string, std::string>;

Names names_of(const Body& a, const Body& b) { return std::minmax(*a.name, *b.name); }

bool wants_pairs(const CollisionRequest& request) {
  return request.contacts || request.cost || request.verbose;
}

// How many more contacts the result takes for a pair.
size_t room_for(const Names& names, const CollisionRequest& request,
                const CollisionResult& result) {
  if (!request.contacts) return 0;
  const auto listed = result.contacts.find(names);
  const size_t count = listed == result.contacts.end() ? 0 : listed->second.size();
  const auto left = [](size_t limit, size_t used) { return limit - std::min(limit, used); };
  return std::min(left(request.max_contacts, result.contact_count),
                  left(request.max_contacts_per_pair, count));
}

bool is_done(const CollisionRequest& request, const CollisionResult& result) {
  const bool wants_more =
      request.cost || (request.contacts && result.contact_count < request.max_contacts);
  return (result.collision && !wants_more) || (request.is_done && request.is_done(result));
}

Contact contact_of(const Body& a, const Body& b, const bpa_contact& found) {
  Contact contact;
  contact.nearest_points[0] = Vector3d(found.point_a);
  contact.nearest_points[1] = Vector3d(found.point_b);
  contact.pos = (contact.nearest_points[0] + contact.nearest_points[1]) / 2;
  contact.normal = Vector3d(found.normal);
  contact.depth = std::max(0.0, -found.distance);
  contact.body_name_1 = *a.name;
  contact.body_type_1 = a.type;
  contact.body_name_2 = *b.name;
  contact.body_type_2 = b.type;
  return contact;
}

void add_contact(const Names& names, const Contact& contact, CollisionResult& result) {
  result.contacts[names].push_back(contact);
  ++result.contact_count;
}

void note_collision(const Names& names, const CollisionRequest& request, CollisionResult& result) {
  result.collision = true;
  if (request.verbose) {
    RCLCPP_INFO(logger(), "'%s' collides with '%s'", names.first.c_str(), names.second.c_str());
  }
}

// The overlap of the two shapes' bounds.
void add_cost(const std::array<PosedTree, 2>& shapes, const CollisionRequest& request,
              CollisionResult& result) {
  const auto bounds = [](const PosedTree& shape) {
    return bounds_at(bounds_of(shape.tree), isometry_of(shape.pose));
  };
  const Eigen::AlignedBox3d overlap = bounds(shapes[0]).intersection(bounds(shapes[1]));
  collision_detection::CostSource source;
  Vector3d::Map(source.aabb_min.data()) = overlap.min();
  Vector3d::Map(source.aabb_max.data()) = overlap.max().cwiseMax(overlap.min());
  source.cost = 1;
  result.cost_sources.insert(source);
  while (result.cost_sources.size() > request.max_cost_sources) {
    result.cost_sources.erase(std::prev(result.cost_sources.end()));
  }
}

bool is_one_part(const bpa_tree* tree) { return info_of(tree).parts == 1; }

std::array<PosedTree, 2> shapes_of(const Query& query, const bpa::State& state,
                                   const bpa_pair& pair) {
  return {query.posed(pair.body_a, state), query.posed(pair.body_b, state)};
}

// Offers a pair's deepest contact, and then one for each pair of their triangles or voxels that
// meet, until `take` returns true. All have the whole shapes' depth and normal.
template <class Take>
void offer_contacts(const Query& query, const bpa::State& state, const bpa_pair& pair, Take take) {
  const Contact whole = contact_of(query.body(pair.body_a), query.body(pair.body_b), pair.contact);
  if (take(whole)) return;
  const auto [first, second] = shapes_of(query, state, pair);
  if (is_one_part(first.tree) && is_one_part(second.tree)) return;
  bpa::contacts(first.tree, first.pose, second.tree, second.pose, 0, [&](const bpa_contact& parts) {
    Contact contact = whole;
    contact.pos = contact.nearest_points[0] = contact.nearest_points[1] = Vector3d(parts.point_a);
    return take(contact);
  });
}

void report(const Query& query, const bpa::State& state, const bpa_pair& pair,
            const CollisionRequest& request, CollisionResult& result) {
  const Body a = query.body(pair.body_a), b = query.body(pair.body_b);
  const Names names = names_of(a, b);
  collision_detection::DecideContactFn is_allowed;
  if (query.rule(pair.body_a, pair.body_b) == Rule::conditional) {
    query.matrix()->getAllowedCollision(*a.name, *b.name, is_allowed);
  }
  bool collides = !is_allowed;
  if (size_t room = room_for(names, request, result); room > 0 || is_allowed) {
    offer_contacts(query, state, pair, [&](Contact contact) {
      if (is_allowed && is_allowed(contact)) return false;
      collides = true;
      if (room == 0) return true;
      add_contact(names, contact, result);
      return --room == 0;
    });
  }
  if (!collides) return;
  note_collision(names, request, result);
  if (request.cost) add_cost(shapes_of(query, state, pair), request, result);
}

}  // namespace

void check_state(const Query& query, const Configuration& configuration,
                 const CollisionRequest& request, CollisionResult& result) {
  const bpa::State state = query.state(configuration);
  bpa::Options options = query.options();
  // Most states need only a yes or a no, which is far quicker than a list of pairs.
  bool met_condition = false;
  options.skip = [&](uint32_t a, uint32_t b) {
    const Rule rule = query.rule(a, b);
    met_condition |= rule == Rule::conditional;
    return rule != Rule::tested;
  };
  const bool is_hit = query.scene().query(state, options);
  if (is_hit ? wants_pairs(request) : met_condition) {
    options.skip = [&](uint32_t a, uint32_t b) { return query.rule(a, b) == Rule::allowed; };
    options.flags |= BPA_SIGNED;
    query.scene().pairs(state, options, [&](const bpa_pair& pair) {
      report(query, state, in_order(query, pair), request, result);
      return is_done(request, result);
    });
  }
  result.collision |= is_hit;
}

// A condition cannot be put to every instant of a motion, so its pair is tested like any other.
void check_motion(Query& query, const std::vector<Leg>& legs, const CollisionRequest& request,
                  CollisionResult& result) {
  std::set<Names> reported;
  for (const Leg& leg : legs) {
    query.look_along(leg);
    const bpa::State from = query.state(leg.from), to = query.state(leg.to);
    bpa::Options options = query.options();
    options.skip = [&](uint32_t a, uint32_t b) {
      return query.rule(a, b) == Rule::allowed ||
             (!reported.empty() && reported.count(names_of(query.body(a), query.body(b))) != 0);
    };
    if (!wants_pairs(request)) {
      result.collision |= query.scene().sweep(from, to, options);
      if (result.collision) return;
      continue;
    }
    double share;
    bpa_pair first;
    while (query.scene().sweep(from, to, options, 0, &share, &first)) {
      const bpa_pair pair = in_order(query, first);
      const Body a = query.body(pair.body_a), b = query.body(pair.body_b);
      const Names& names = *reported.insert(names_of(a, b)).first;
      note_collision(names, request, result);
      if (room_for(names, request, result) > 0) {
        Contact contact = contact_of(a, b, pair.contact);
        contact.percent_interpolation = leg.start + share * (leg.end - leg.start);
        add_contact(names, contact, result);
      }
      if (request.cost) {
        const Configuration then = leg.at(share);
        add_cost(shapes_of(query, query.state(then), pair), request, result);
      }
      if (is_done(request, result)) return;
    }
  }
}

}  // namespace bpa_moveit
