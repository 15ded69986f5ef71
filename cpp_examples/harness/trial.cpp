#include "harness/trial.hpp"

namespace harness {
namespace {

using support::about;
using support::kPi;
using support::Rotation;

// The pose that puts the middle of a body at `position`.
Pose centred(const Specimen& specimen, Vec3 position, Rotation rotation) {
  return {position - rotation * specimen.centre(), rotation};
}

// Keeps faces parallel and axes shared, or all but.
Rotation square_turn(Random& random) {
  Rotation turn;
  for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    if (random.chance(0.4)) turn = turn * about(axis, kPi / 2 * (1 + random.below(3)));
  }
  if (random.chance(0.2)) turn = turn * about({0, 0, 1}, random.uniform(0, kPi));
  if (random.chance(0.2)) turn = turn * about(random.direction(), random.log_uniform(1e-14, 1e-2));
  return turn;
}

// Sizes are powers of two, so whole steps of an eighth make bodies meet exactly.
Vec3 lattice_point(double size, Random& random) {
  const double step = std::exp2(std::floor(std::log2(size))) / 8;
  const auto draw = [&] {
    return random.chance(0.4) ? 0 : (static_cast<double>(random.below(17)) - 8) * step;
  };
  return {draw(), draw(), draw()};
}

Trial moved_together(const Specimen& a, const Pose& pose_a, const Specimen& b, const Pose& pose_b,
                     const Pose& motion) {
  return {a, motion * pose_a, b, motion * pose_b};
}

Pose maybe_turn(Random& random) {
  return {{}, random.chance(0.5) ? random.rotation() : Rotation{}};
}

}  // namespace

double smaller_size(const Specimen& a, const Specimen& b) {
  return a.finite() && b.finite() ? std::min(a.diagonal(), b.diagonal())
                                  : a.diagonal() + b.diagonal();
}

double larger_size(const Specimen& a, const Specimen& b) {
  const double size = std::max(a.diagonal(), b.diagonal());
  return size > 0 ? size : 1;
}

Trial::Trial(const Specimen& a, const Pose& pose_a, const Specimen& b, const Pose& pose_b)
    : a(a),
      b(b),
      pose_a(pose_a),
      pose_b(pose_b),
      body_a(placed(a.body, {{}, pose_a.rotation})),
      body_b(placed(b.body, shifted(pose_b, -pose_a.position))),
      separation(reference::separation(body_a, body_b)),
      distance(length(separation)) {
  const double coordinate =
      std::max(length(pose_a.position) + a.coordinate, length(pose_b.position) + b.coordinate);
  tolerance = 1e-6 * smaller_size(a, b) + 1e-14 * coordinate;
  noise = 1e-8 * smaller_size(a, b) + 2e-15 * coordinate + a.blur + b.blur;
  trace = 1e-12 * smaller_size(a, b) + 5e-16 * coordinate;
}

bool Trial::allows(bool hit, double gap, double margin) const {
  const bool within = gap + noise <= margin || gap <= trace;
  return hit ? gap - noise <= margin + tolerance : !within;
}

Trial random_apart(const Specimen& a, const Specimen& b, bool aligned, Random& random) {
  const Pose turn = maybe_turn(random);
  for (double reach = larger_size(a, b) * 0.6;; reach *= 1.2) {
    const Rotation turn_a = aligned ? square_turn(random) : random.rotation();
    const Rotation turn_b = aligned ? square_turn(random) : random.rotation();
    const Vec3 position = aligned ? lattice_point(reach, random) : random.in_cube(reach);
    Trial trial = moved_together(a, centred(a, {}, turn_a), b, centred(b, position, turn_b), turn);
    if (trial.distance > 1000 * trial.tolerance) return trial;
  }
}

Trial closed_to(const Trial& apart, double gap) {
  if (std::isinf(apart.distance)) return apart;
  return apart.with_b_shifted(apart.separation * (gap / apart.distance - 1));
}

Trial random_trial(const Specimen& a, const Specimen& b, Placement placement, Case& test) {
  static constexpr std::array<std::string_view, kPlacements> kNames{
      "poses spread",  "poses near contact", "poses touching",
      "poses aligned", "poses coplanar",     "poses far from the origin"};
  test.count(kNames[static_cast<size_t>(placement)]);
  test.count("poses");
  Random& random = test.random;
  const double size = larger_size(a, b);
  const Pose origin = centred(a, {}, {});
  if (placement == Placement::kSpread) {
    const Pose pose = centred(b, random.in_cube(size * random.uniform(0, 0.7)), random.rotation());
    return moved_together(a, origin, b, pose, random.pose(size));
  }
  if (placement == Placement::kAligned) {
    const Pose pose = centred(b, lattice_point(size, random), square_turn(random));
    return moved_together(a, origin, b, pose, maybe_turn(random));
  }
  if (placement == Placement::kCoplanar) {
    // The lowest plane of b lies in the highest plane of a.
    const double angle = random.chance(0.5) ? 0 : random.uniform(0, 2 * kPi);
    Pose pose = centred(b, lattice_point(size, random), about({0, 0, 1}, angle));
    pose.position.z = (a.diagonal() > 0 ? a.bounds.max.z - a.centre().z : 0) -
                      (b.diagonal() > 0 ? b.bounds.min.z : 0);
    return moved_together(a, origin, b, pose, maybe_turn(random));
  }
  const Trial apart = random_apart(a, b, random.chance(0.3), random);
  const double sign = random.chance(0.5) ? 1 : -1;
  if (placement == Placement::kTouching) {
    return closed_to(apart, random.chance(0.5) ? 0 : apart.tolerance * random.uniform(-1, 2));
  }
  const double gap = sign * smaller_size(a, b) * random.log_uniform(1e-7, 1e-2);
  if (placement == Placement::kNear || std::isinf(apart.distance)) return closed_to(apart, gap);
  const Pose near = shifted(apart.pose_b, apart.separation * (gap / apart.distance - 1));
  return moved_together(a, apart.pose_a, b, near,
                        {random.direction() * (size * random.log_uniform(1e2, 1e8))});
}

}  // namespace harness
