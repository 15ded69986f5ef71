// The suite for two moving bodies.
#include "harness/trial.hpp"

namespace harness {
namespace {

using support::about;
using support::kPi;

constexpr int kSamples = 128;

struct Path {
  Pose from, to;

  Pose at(double time) const { return interpolate(from, to, time); }
};

struct Sweep {
  const Specimen &a, &b;
  Path path_a, path_b;
  double margin = 0, tolerance = 0;

  Trial at(double time) const { return {a, path_a.at(time), b, path_b.at(time)}; }
  int32_t run(double* time) const {
    const bpa_pose from_a = to_bpa(path_a.from), to_a = to_bpa(path_a.to);
    const bpa_pose from_b = to_bpa(path_b.from), to_b = to_bpa(path_b.to);
    return bpa_sweep(a.tree.get(), &from_a, &to_a, b.tree.get(), &from_b, &to_b, margin, tolerance,
                     time);
  }
  bool sample_hits(double time) const {
    const bpa_pose pose_a = to_bpa(path_a.at(time)), pose_b = to_bpa(path_b.at(time));
    return checked(bpa_query(a.tree.get(), &pose_a, b.tree.get(), &pose_b, margin));
  }
  template <class... Words>
  void expect(bool holds, const Words&... complaint) const {
    require(holds, complaint..., "\n  a: ", a.name, "\n     from ", path_a.from, "\n     to ",
            path_a.to, "\n  b: ", b.name, "\n     from ", path_b.from, "\n     to ", path_b.to,
            "\n  margin ", margin, ", tolerance ", tolerance);
  }
};

// Checks a sweep's proof and its hit. `known` is a time at which the bodies are known to meet.
// Returns whether the whole motion was proved.
bool check(const Sweep& sweep, Case& test, double known = INFINITY) {
  double time = NAN;
  const int32_t status = sweep.run(&time);
  sweep.expect(status >= 0, "error ", status, ": ", status < 0 ? bpa_last_error() : "");
  const int32_t quick = sweep.run(nullptr);
  sweep.expect(quick >= 0, "without a time, error ", quick, ": ",
               quick < 0 ? bpa_last_error() : "");
  test.count("motions");
  test.count("motions proved clear", status == BPA_CLEAR);
  if (status == BPA_CLEAR) time = 1;
  sweep.expect(time >= 0 && time <= 1, "the time is ", time);
  sweep.expect(time <= known + 1e-12, "bpa_sweep proves up to ", time, " and MISSES a hit at ",
               known);
  sweep.expect(quick == BPA_HIT || std::isinf(known), "without a time, it MISSES a hit at ", known);

  // The library's own query samples, and the reference judges any sample that hits.
  // A point stops a rounding away from its contact, and our poses are rounded in another way.
  const double last =
      status == BPA_HIT && smaller_size(sweep.a, sweep.b) == 0 ? time - 1e-13 : time;
  const double proved = quick == BPA_CLEAR ? 1 : last, phase = test.random.uniform();
  for (int i = 0; i <= kSamples && proved > 0; ++i) {
    const double sample = proved * std::min(1.0, (i + phase) / kSamples);
    if (!sweep.sample_hits(sample)) continue;
    const Trial trial = sweep.at(sample);
    sweep.expect(trial.allows(false, trial.distance, sweep.margin), "proved up to ", proved,
                 " (status ", status, ", without a time ", quick, ") but MISSES a gap of ",
                 trial.distance, " at ", sample);
  }

  // A point has no tolerance but the rounding of its path.
  const auto reach = [](const auto& path) {
    return std::max(length(path.from.position), length(path.to.position));
  };
  const double tolerance =
      std::max(1e-13 * (1 + reach(sweep.path_a) + reach(sweep.path_b)),
               sweep.tolerance > 0 ? sweep.tolerance : 1e-4 * smaller_size(sweep.a, sweep.b));
  if (status == BPA_HIT) {
    const Trial trial = sweep.at(time);
    sweep.expect(trial.allows(true, trial.distance, sweep.margin + tolerance), "a hit at ", time,
                 " has a gap of ", trial.distance);
  } else if (quick == BPA_HIT) {
    // Either answer is right for a motion that grazes. A wider margin must then find it.
    Sweep wider = sweep;
    wider.margin += tolerance + sweep.at(0).tolerance;
    sweep.expect(wider.run(&time) == BPA_HIT, "without a time, a false hit");
  }
  return status == BPA_CLEAR && quick == BPA_CLEAR;
}

// A path that is at `pose` at `time`. It turns about the body's middle only if that is its origin.
Path path_through(const Pose& pose, double time, Vec3 travel, Vec3 axis, double angle) {
  const auto after = [&](double span) {
    return Pose{pose.position + travel * span, about(axis, angle * span) * pose.rotation};
  };
  return {after(-time), after(1 - time)};
}

Path random_path(const Specimen& body, const Pose& pose, double time, double travel, double turn,
                 Random& random) {
  // Keeps the arc of a body far from its own origin as short as the others'.
  const double damping = 1 + length(body.centre()) / std::max(body.diagonal(), 1e-9);
  Path path = path_through(pose, time, random.direction() * (travel * random.uniform()),
                           random.direction(), turn * random.uniform() / damping);
  if (random.chance(0.5)) {
    const auto [x, y, z, w] = path.to.rotation;
    path.to.rotation = {-x, -y, -z, -w};
  }
  return path;
}

// Moves the bodies through `middle`, at a random time.
void check_through(const Trial& middle, double margin, double travel, double turn, Case& test) {
  Random& random = test.random;
  const double time = random.chance(0.1) ? 1 : random.uniform(), moves = random.chance(0.6);
  const double size = smaller_size(middle.a, middle.b);
  const Sweep sweep{
      middle.a,
      middle.b,
      random_path(middle.a, middle.pose_a, time, travel * moves, turn * moves, random),
      random_path(middle.b, middle.pose_b, time, travel, turn, random),
      margin,
      random.chance(0.5) ? 0 : size * random.log_uniform(1e-5, 1e-2)};
  check(sweep, test, middle.allows(false, middle.distance, margin) ? INFINITY : time);
}

Specimen wall(double size) {
  support::Mesh mesh{{{-size, -size, 0}, {size, -size, 0}, {size, size, 0}, {-size, size, 0}},
                     {{0, 1, 2}, {0, 2, 3}}};
  return mesh_specimen(text("wall, half side ", size), mesh, false);
}

Specimen needle(Random& random) {
  const double width = random.chance(0.3) ? 0 : random.log_uniform(1e-6, 1e-2);
  return mesh_specimen("needle", {{{-1, 0, 0}, {1, 0, 0}, {-1, width, 0}}, {{0, 1, 2}}}, false);
}

// A body slides up to a thousand times its length over a floor, spinning about the vertical.
void check_slide(const Specimen& body, Case& test) {
  Random& random = test.random;
  const double size = std::max(body.diagonal(), 0.01), travel = size * random.log_uniform(1, 1000);
  const Specimen floor =
      random.chance(0.5) ? wall(4 * travel) : random_specimen(Shape::kHalfSpace, 1, random);
  const double gap = size * random.log_uniform(4e-6, 1e-3);
  Pose start{{}, random.chance(0.5) ? random.rotation() : support::Rotation{}};
  start.position = -(start.rotation * body.centre());
  start.position.z += gap + extent(placed(body.body, start), {0, 0, -1});
  const bool spins = length(body.centre()) < body.diagonal() && random.chance(0.3);
  const Path path = path_through(start, 0, {travel, 0, 0}, {0, 0, 1}, spins ? 1 : 0);
  const Pose turn{{}, random.chance(0.5) ? random.rotation() : support::Rotation{}};
  const Sweep sweep{floor, body, {turn, turn}, {turn * path.from, turn * path.to}, 0, gap / 2};
  sweep.expect(check(sweep, test), "a slide at a gap of ", gap, " hits");
}

// Convex bodies that start a hair apart, and part along a line that never brings them closer.
void check_departure(const Specimen& a, const Specimen& b, Case& test) {
  Random& random = test.random;
  const Trial apart = random_apart(a, b, random.chance(0.5), random);
  // The header lets a start nearer than the last term count as a hit.
  const double hair = apart.tolerance + apart.noise + 1e-12 * larger_size(a, b);
  const Trial start = closed_to(apart, hair * random.log_uniform(1.5, 100));
  const Vec3 away = unit(apart.separation) + random.direction() * 0.9;
  const Sweep sweep{a,
                    b,
                    {start.pose_a, start.pose_a},
                    {start.pose_b, shifted(start.pose_b, away * larger_size(a, b))}};
  sweep.expect(check(sweep, test), "a start ", start.distance,
               " from contact moves away, but hits");
}

}  // namespace

void sweeps_case(Case& test) {
  Random& random = test.random;
  const auto any = [&](size_t shapes, double size) {
    const auto shape = Shape(random.below(shapes));
    for (;;) {
      Specimen specimen = random_specimen(shape, size, random, random.chance(0.2));
      if (!specimen.empty()) return specimen;
    }
  };
  const auto convex = [&] {
    for (;;) {
      if (Specimen specimen = any(kFiniteShapes - 2, 1); specimen.convex) return specimen;
    }
  };
  enum Kind { kAny, kWall, kNeedles, kRotation, kSlide, kDeparture, kHair, kKinds };
  static constexpr std::array<std::string_view, kKinds> kNames{"of any bodies",
                                                               "through a wall",
                                                               "of needles",
                                                               "that only rotate",
                                                               "that slide closely",
                                                               "away from contact",
                                                               "that start a hair from contact"};
  const size_t kind = test.number % kKinds;
  const Specimen a = kind == kWall        ? wall(1)
                     : kind == kNeedles   ? needle(random)
                     : kind == kDeparture ? convex()
                                          : any(kShapes, 1);
  const Specimen b = kind == kNeedles     ? needle(random)
                     : kind == kDeparture ? convex()
                                          : any(kFiniteShapes, random.log_uniform(0.01, 2));
  for (int motion = 0; motion < 10; ++motion) {
    test.count(kNames[kind]);
    const double margin = random.chance(0.7) ? 0 : smaller_size(a, b) * random.uniform(0, 0.1);
    if (kind == kSlide) {
      check_slide(b, test);
    } else if (kind == kDeparture) {
      check_departure(a, b, test);
    } else if (const Trial apart = random_apart(a, b, random.chance(0.3), random); kind == kHair) {
      const Trial start = closed_to(apart, margin + apart.tolerance * random.log_uniform(0.1, 100));
      check({a,
             b,
             {start.pose_a, start.pose_a},
             random_path(b, start.pose_b, 0, 1, 1, random),
             margin},
            test);
    } else {
      // Passes wide, or meets by as little as the reference can tell.
      const double gap =
          random.chance(0.4) ? apart.distance : margin - apart.noise * random.log_uniform(2, 1e6);
      const double travel = kind == kRotation ? 0 : random.log_uniform(0.1, kind == kAny ? 5 : 50);
      const double turn = kind == kRotation || random.chance(0.7) ? kPi * 0.999 : 0;
      const Trial middle = closed_to(apart, gap);
      const Vec3 far = random.chance(0.1) ? random.in_cube(1e6) : Vec3{};
      check_through({a, shifted(middle.pose_a, far), b, shifted(middle.pose_b, far)}, margin,
                    travel, turn, test);
    }
  }
}

}  // namespace harness
