#include "harness/checks.hpp"

#include <set>
#include <tuple>

namespace harness {
namespace {

using reference::Body;
using support::to_vec3;

void check_form(const Trial& trial, const bpa_contact& contact) {
  const Vec3 normal = to_vec3(contact.normal);
  const Vec3 between = to_vec3(contact.point_b) - to_vec3(contact.point_a);
  trial.expect(std::abs(length(normal) - 1) < 1e-9, "the normal is not a unit: ", normal);
  trial.expect(length(between - normal * contact.distance) <= trial.tolerance + trial.noise,
               "the points are ", between, " apart, but distance is ", contact.distance, " along ",
               normal);
}

// The members of a nested group all have its index, so several parts may bear one name.
double distance_to_named(const Body& body, uint32_t shape, uint32_t index, Vec3 point) {
  double least = INFINITY;
  for (const reference::Part& part : body.parts) {
    if (part.shape == shape && part.index == index) {
      least = std::min(least, length(offset(part, point)));
    }
  }
  return least;
}

// Each point lies on the part that it names or, in a hit, inside that body.
void check_points(const Trial& trial, const bpa_contact& contact) {
  // On a sliver, a nearest point is less well defined than its distance.
  const double slack = trial.tolerance + trial.noise + 1e-10 * larger_size(trial.a, trial.b);
  const auto check = [&](char side, const Body& body, uint32_t shape, uint32_t part,
                         const double* world) {
    const Vec3 point = trial.local(world);
    const double away = distance_to_named(body, shape, part, point);
    trial.expect(
        away <= slack || (contact.distance <= 0 && reference::distance(body, point) <= slack),
        "point_", side, ' ', to_vec3(world), " is ", away, " from shape ", shape, " part ", part,
        "; the distance given is ", contact.distance);
  };
  check('a', trial.body_a, contact.shape_a, contact.part_a, contact.point_a);
  check('b', trial.body_b, contact.shape_b, contact.part_b, contact.point_b);
}

bool surfaces_apart(const Trial& trial) {
  Body a = trial.body_a, b = trial.body_b;
  a.solids.clear();
  b.solids.clear();
  return length(separation(a, b)) > trial.tolerance;
}

}  // namespace

void check_query(const Trial& trial, Case& test) {
  const auto check = [&](double margin) {
    const bool hit = trial.ask(bpa_query, margin);
    trial.expect(trial.allows(hit, trial.distance, margin),
                 hit ? "bpa_query gives a false hit" : "bpa_query MISSES a hit", " at margin ",
                 margin);
    return hit;
  };
  test.count("hits", check(0));
  if (std::isinf(trial.distance)) return;
  check(trial.distance + 1.01 * trial.noise);
  check(std::max(0.0, trial.distance - trial.tolerance - 1.01 * trial.noise));
}

void check_distance(const Trial& trial) {
  // The last term matters only past a size ratio of a million.
  const double slack = trial.tolerance + trial.noise + 1e-12 * larger_size(trial.a, trial.b);
  for (const double limit : {HUGE_VAL, trial.distance + slack, trial.distance - 2 * slack}) {
    if (limit < 0) continue;
    bpa_contact nearest;
    const bool hit = trial.ask(bpa_distance, limit, 0U, &nearest);
    trial.expect(trial.allows(hit, trial.distance, 0) && hit == (nearest.distance == 0),
                 "bpa_distance gives status ", hit, " and distance ", nearest.distance);
    if (limit < trial.distance || std::isinf(trial.distance)) {
      trial.expect(nearest.distance == INFINITY, "bpa_distance gives ", nearest.distance,
                   " beyond its limit of ", limit);
      const Vec3 sum =
          to_vec3(nearest.point_a) + to_vec3(nearest.point_b) + to_vec3(nearest.normal);
      trial.expect(!std::isnan(length(sum)), "bpa_distance gives NaN beyond its limit");
      continue;
    }
    trial.expect(std::abs(nearest.distance - trial.distance) <= slack, "bpa_distance gives ",
                 nearest.distance, " with limit ", limit);
    check_form(trial, nearest);
    check_points(trial, nearest);
  }
}

void check_depth(const Trial& trial, Case& test) {
  bpa_contact deepest;
  const bool hit = trial.ask(bpa_distance, HUGE_VAL, uint32_t{BPA_SIGNED}, &deepest);
  const double depth = -deepest.distance, slack = trial.tolerance + trial.noise;
  trial.expect(trial.allows(hit, trial.distance, 0), "a signed distance gives status ", hit);
  if (!hit) {
    trial.expect(-depth == trial.distance || std::abs(depth + trial.distance) <= slack,
                 "a clear signed distance is ", -depth);
    return;
  }
  test.count("depths");
  trial.expect(depth >= 0 && std::isfinite(depth), "the depth is ", depth);
  check_form(trial, deepest);
  const auto parts = [&](double more) {
    return trial.with_b_shifted(to_vec3(deepest.normal) * (depth + more)).distance > trial.trace;
  };
  trial.expect(slack == 0 || parts(4 * slack) || parts(100 * slack), "a move of ", depth, " along ",
               to_vec3(deepest.normal), " does not part the bodies");
  if (trial.a.convex && trial.b.convex) {
    const double enough = std::max(0.0, depth_bound(trial.body_a, trial.body_b));
    trial.expect(depth <= enough + 10 * slack, "the depth is ", depth, " along ",
                 to_vec3(deepest.normal), ", but a move of ", enough, " is enough");
  }
}

void check_shallow_depth(const Trial& apart) {
  const double overlap = 10 * apart.tolerance;
  const Trial trial = closed_to(apart, -overlap);
  bpa_contact deepest;
  trial.ask(bpa_distance, HUGE_VAL, uint32_t{BPA_SIGNED}, &deepest);
  trial.expect(-deepest.distance <= 1000 * overlap, "an overlap of ", overlap, " has a depth of ",
               -deepest.distance);
}

void check_contacts(const Trial& trial, double margin, Case& test) {
  std::vector<bpa_contact> contacts;
  const auto collect = [](void* list, const bpa_contact* contact) -> int32_t {
    static_cast<decltype(contacts)*>(list)->push_back(*contact);
    return 0;
  };
  const bool hit = trial.ask(bpa_contacts, margin, +collect, &contacts);
  trial.expect(trial.allows(hit, trial.distance, margin) && hit != contacts.empty(),
               "bpa_contacts gives status ", hit, " and ", contacts.size(), " contacts at margin ",
               margin);
  test.count("contacts", static_cast<long>(contacts.size()));

  std::set<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>> reported;
  for (const bpa_contact& contact : contacts) {
    trial.expect(contact.distance <= margin + trial.tolerance + trial.noise, "a contact is ",
                 contact.distance, " apart at margin ", margin);
    check_form(trial, contact);
    check_points(trial, contact);
    reported.emplace(contact.shape_a, contact.part_a, contact.shape_b, contact.part_b);
  }
  for (const reference::Part& a : trial.body_a.parts) {
    for (const reference::Part& b : trial.body_b.parts) {
      if (length(a.pose.position - b.pose.position) > a.reach + b.reach + margin ||
          reported.count({a.shape, a.index, b.shape, b.index}) > 0) {
        continue;
      }
      const double gap = length(separation(a, b));
      trial.expect(trial.allows(false, gap, margin), "bpa_contacts MISSES shape ", a.shape,
                   " part ", a.index, " and shape ", b.shape, " part ", b.index, ", ", gap,
                   " apart, at margin ", margin);
    }
  }
}

void compare_with_fcl(const Trial& trial, Case& test) {
  if (!trial.a.fcl || !trial.b.fcl) return;
  const auto pair = fcl().pair(trial.a.fcl, trial.b.fcl);
  const auto pose_a = fcl().transform(trial.pose_a), pose_b = fcl().transform(trial.pose_b);
  const bool ours = trial.ask(bpa_query, 0.0);
  test.count("FCL asked");
  if (pair->collide(pose_a, pose_b) == ours) {
    test.count("FCL agrees");
  } else if (!ours) {
    test.count("FCL gives a false hit");
  } else if (surfaces_apart(trial)) {
    test.count("FCL misses a body inside a mesh");
  } else {
    // A true overlap outlasts a nudge in any direction.
    bool overlap = true;
    for (int i = 0; i < 6 && overlap; ++i) {
      Vec3 nudge;
      nudge[i % 3] = (i < 3 ? 2 : -2) * trial.tolerance;
      overlap = trial.with_b_shifted(nudge).distance <= trial.noise;
    }
    test.count(overlap ? "FCL misses an overlap" : "FCL differs within the tolerance");
  }
  // FCL has no distance from a half-space to a mesh.
  if (ours || test.number % 8 != 0 || !trial.a.finite() || !trial.b.finite()) return;
  const double error = std::abs(pair->distance(pose_a, pose_b, INFINITY) - trial.distance);
  test.count(error <= 100 * trial.tolerance ? "FCL's distance agrees to 1e-4"
                                            : "FCL's distance is wrong");
}

}  // namespace harness
