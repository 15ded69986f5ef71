#include "robots/plain_scene.hpp"

#include <map>

#include "support/bpa_pose.hpp"

namespace robots {
namespace {

using support::Pose;
using support::to_bpa;
using support::to_vec3;
using support::Vec3;

// An interval's bend falls to 4^-12 of the edge's, which is under the tolerance.
constexpr int kMostHalvings = 12;
// In metres: more than two ways of working out the kinematics differ by.
constexpr double kRounding = 1e-11;
constexpr Vec3 kEndless{INFINITY, INFINITY, INFINITY};

}  // namespace

PlainScene::PlainScene(const bpa::Scene& scene, const Robot& robot, const bpa::Options& options) {
  const std::vector<bpa_body> sources = scene.bodies();
  std::map<uint32_t, int> indices{{BPA_NONE, -1}};
  for (const bpa_body& source : sources) {
    read_body(scene, robot, source, indices.at(source.parent));
    indices[source.id] = static_cast<int>(bodies_.size()) - 1;
  }
  for (int first = 0; first < static_cast<int>(sources.size()); ++first) {
    for (int second = 0; second < first; ++second) {
      // Only the first of a pair may be at rest.
      const auto [a, b] = bodies_[first].box ? std::pair(first, second) : std::pair(second, first);
      if (!bodies_[a].tree || !bodies_[b].tree || bodies_[b].box) continue;
      const bpa_rule rule = scene.rule(sources[a].id, sources[b].id);
      if (rule.allowed) continue;
      const double margin = rule.is_self ? options.self_margin
                                         : options.margin + sources[a].padding + sources[b].padding;
      const double diagonal = 2 * std::min(bodies_[a].radius, bodies_[b].radius);
      pairs_.push_back({a, b, margin, 1e-6 * diagonal + kRounding, levers_between(a, b)});
    }
  }
  start_ = end_ = stored_;
  middles_.assign(kMostHalvings + 1, stored_);
  unproved_.resize(kMostHalvings + 2);
}

void PlainScene::read_body(const bpa::Scene& scene, const Robot& robot, const bpa_body& source,
                           int parent) {
  Body body;
  const Pose pose = support::from_bpa(source.pose);
  body.tree = source.tree;
  body.parent = parent;
  body.origin = parent < 0 ? pose : inverse(stored_[parent].pose) * pose;

  bpa_joint_info joint{};
  joint.size = sizeof joint;
  if (bpa_scene_joint(scene.get(), source.id, &joint) == BPA_OK) {
    const auto& ids = robot.joint_ids;
    const uint32_t leader = joint.leader == BPA_NONE ? source.id : joint.leader;
    body.column = static_cast<int>(std::find(ids.begin(), ids.end(), leader) - ids.begin());
    body.slides = joint.type == BPA_PRISMATIC;
    body.axis = to_vec3(joint.axis);
    body.multiplier = joint.multiplier;
    // The pose above holds the joint's stored value already.
    body.offset = joint.offset - scene.joint_values({&source.id, 1})[0];
    const double most = std::max(-robot.lower.at(body.column), robot.upper.at(body.column));
    if (body.slides) body.length = std::abs(body.multiplier) * most + std::abs(body.offset);
  }
  body.length += length(body.origin.position);

  support::Box own, world;
  if (body.tree) {
    support::add_corners(own, body.tree, {});
    support::add_corners(world, body.tree, source.pose);
    body.centre = own.centre();
    body.radius = own.diagonal() / 2;
    if (!std::isfinite(body.radius)) {
      world = {-kEndless, kEndless};
      body.radius = INFINITY;
    }
    body.reach = length(body.centre) + body.radius;
  }
  if (body.column < 0 && (parent < 0 || bodies_[parent].box)) body.box = world;
  bodies_.push_back(body);
  stored_.push_back({pose, pose * body.centre});
}

std::vector<PlainScene::Lever> PlainScene::levers_between(int a, int b) const {
  std::vector<int> above_a;
  for (int body = a; body >= 0; body = bodies_[body].parent) above_a.push_back(body);
  std::vector<Lever> levers;
  double reach = bodies_[b].reach;
  const auto pass_joint = [&](const Body& body) {
    if (body.column < 0) return;
    const double rate = std::abs(body.multiplier);
    levers.push_back({body.column, body.slides ? 0 : rate, body.slides ? rate : rate * reach});
  };
  auto shared = above_a.end();
  for (int body = b; body >= 0; body = bodies_[body].parent) {
    shared = std::find(above_a.begin(), above_a.end(), body);
    if (shared != above_a.end()) break;
    pass_joint(bodies_[body]);
    reach += bodies_[body].length;
  }
  while (shared != above_a.begin()) {
    const Body& body = bodies_[*--shared];
    reach += body.length;
    pass_joint(body);
  }
  return levers;
}

void PlainScene::place(const State& state, Placement& out) const {
  for (size_t i = 0; i < bodies_.size(); ++i) {
    const Body& body = bodies_[i];
    if (body.box) continue;
    Pose pose = out[body.parent].pose * body.origin;
    if (body.column >= 0) {
      const double value = body.multiplier * state[body.column] + body.offset;
      pose = pose * (body.slides ? Pose{body.axis * value} : Pose{{}, about(body.axis, value)});
    }
    out[i] = {pose, pose * body.centre};
  }
}

// From b's ball to a's box or ball.
double PlainScene::least_gap(const Pair& pair, const Placement& placement) const {
  const Body& a = bodies_[pair.a];
  const Vec3 centre = placement[pair.b].centre;
  const double radius = bodies_[pair.b].radius + kRounding;
  if (!a.box) return length(centre - placement[pair.a].centre) - a.radius - radius;
  const Vec3 below = a.box->min - centre, above = centre - a.box->max;
  return std::max({below.x, below.y, below.z, above.x, above.y, above.z}) - radius;
}

bool PlainScene::within(const Pair& pair, const Placement& placement, double margin) const {
  return least_gap(pair, placement) <= margin &&
         bpa::query(bodies_[pair.a].tree, to_bpa(placement[pair.a].pose), bodies_[pair.b].tree,
                    to_bpa(placement[pair.b].pose), margin);
}

bool PlainScene::is_sure_hit(const Pair& pair, const Placement& placement) const {
  return within(pair, placement, pair.margin) &&
         bpa::distance(bodies_[pair.a].tree, to_bpa(placement[pair.a].pose), bodies_[pair.b].tree,
                       to_bpa(placement[pair.b].pose), bpa::unlimited, BPA_SIGNED)
                 .distance < pair.margin - pair.tolerance;
}

bool PlainScene::surely_hits(const State& state) {
  place(state, start_);
  return std::any_of(pairs_.begin(), pairs_.end(),
                     [&](const Pair& pair) { return is_sure_hit(pair, start_); });
}

bool PlainScene::may_hit(const State& state, double slack) {
  place(state, start_);
  const auto find_within = [&](double tolerances) {
    return std::find_if(pairs_.begin(), pairs_.end(), [&](const Pair& pair) {
      return within(pair, start_, pair.margin + slack + tolerances * pair.tolerance);
    });
  };
  auto found = find_within(0);
  if (found == pairs_.end()) found = find_within(1);
  if (found == pairs_.end()) return false;
  // The next state is likely to hit by the same pair.
  std::rotate(pairs_.begin(), found, found + 1);
  return true;
}

// A pair's sweep shares its ends with the true motion, so the two differ by at most the bend.
bool PlainScene::is_proved(const MovingPair& moving, const Placement& start, const Placement& end,
                           double duration) const {
  const Pair& pair = *moving.pair;
  const double gaps = least_gap(pair, start) + least_gap(pair, end);
  if (gaps > moving.speed * duration + 2 * pair.margin) return true;
  const double bend = moving.acceleration * duration * duration / 8 + kRounding;
  // Halving is cheaper than a sweep with so wide a margin.
  if (bend > bodies_[pair.b].radius / 4) return false;
  const auto relative = [&](const Placement& placement) {
    return to_bpa(inverse(placement[pair.a].pose) * placement[pair.b].pose);
  };
  return !bpa::sweep(bodies_[pair.a].tree, {}, {}, bodies_[pair.b].tree, relative(start),
                     relative(end), pair.margin + bend, bend);
}

PlainScene::Verdict PlainScene::sweep(const State& from, const State& to) {
  place(from, start_);
  place(to, end_);
  unproved_[0].clear();
  for (const Pair& pair : pairs_) {
    double turn = 0, speed = 0, acceleration = 0;
    for (const Lever& lever : pair.levers) {
      const double change = std::abs(to[lever.column] - from[lever.column]);
      // A turn bends its own share of the velocity, and twice that of the joints beyond it.
      acceleration += lever.turn * change * (2 * speed + lever.travel * change);
      turn += lever.turn * change;
      speed += lever.travel * change;
    }
    // The slerp of the pair's sweep has an acceleration of its own.
    unproved_[0].push_back({&pair, speed, acceleration + turn * turn * bodies_[pair.b].reach});
  }
  return sweep_interval(from, to, 0, 0, start_, end_);
}

PlainScene::Verdict PlainScene::sweep_interval(const State& from, const State& to,
                                               double start_time, int halvings,
                                               const Placement& start, const Placement& end) {
  const double duration = std::ldexp(1, -halvings), middle_time = start_time + duration / 2;
  std::vector<MovingPair>& left = unproved_[halvings + 1];
  left.clear();
  for (const MovingPair& moving : unproved_[halvings]) {
    if (!is_proved(moving, start, end, duration)) left.push_back(moving);
  }
  if (left.empty()) return Verdict::clear;

  Placement& middle = middles_[halvings];
  interpolate(from, to, middle_time, between_);
  place(between_, middle);
  if (halvings == kMostHalvings) {
    const auto hits = [&](const MovingPair& moving) { return is_sure_hit(*moving.pair, middle); };
    return std::any_of(left.begin(), left.end(), hits) ? Verdict::hit : Verdict::undecided;
  }
  const Verdict first = sweep_interval(from, to, start_time, halvings + 1, start, middle);
  if (first == Verdict::hit) return first;
  return std::max(first, sweep_interval(from, to, middle_time, halvings + 1, middle, end));
}

}  // namespace robots
