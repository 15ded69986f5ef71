#include "motion.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bpa_moveit {
namespace {

constexpr double kPi = 3.141592653589793;
// The root is swept between two poses, which tell its way round only for under half a turn.
constexpr double kMaxRootTurn = 3;
constexpr size_t kMaxLegs = 1000;
constexpr double kInstant = 1e-9;
// A follower that is farther than this from where its leader puts it is astray.
constexpr double kRounding = 1e-12;

// As MoveIt has it: at most one whole turn comes off.
double shorter(double angle) {
  return std::abs(angle) > kPi ? angle - std::copysign(2 * kPi, angle) : angle;
}

// x, y and heading along a planar joint's motion. They change steadily between knots.
struct PlanarPath {
  std::vector<double> times;
  std::vector<Vector3d> knots;

  PlanarPath(const Link& link, const double* from, const double* to)
      : times{0}, knots{Vector3d(from)} {
    const Vector3d shift(to[0] - from[0], to[1] - from[1], 0), up = Vector3d::UnitZ();
    if (link.drive) {
      const auto [first, last] = link.drive->turns(from, to);
      add(first * up, std::abs(first) * link.drive->turn_weight);
      add(shift, shift.norm());
      add(last * up, std::abs(last) * link.drive->turn_weight);
    } else {
      add(shift + shorter(to[2] - from[2]) * up, 1);
    }
    const double total = times.back();
    for (double& time : times) time /= total;
  }

  // Even a turn of no weight gets some time, so that it is swept.
  void add(const Vector3d& change, double duration) {
    times.push_back(times.back() + std::max(duration, kInstant));
    knots.emplace_back(knots.back() + change);
  }

  Vector3d at(double time) const {
    size_t next = 1;
    while (next + 1 < times.size() && times[next] < time) ++next;
    const double span = times[next] - times[next - 1];
    const double share = span > 0 ? (time - times[next - 1]) / span : 1;
    return knots[next - 1] + share * (knots[next] - knots[next - 1]);
  }
};

bpa::Pose floating_pose(const double* variables) {
  return pose_of(Vector3d(variables), Eigen::Quaterniond(variables + 3));
}

class Interpolation {
 public:
  Interpolation(const std::vector<Link>& links, bpa::Span<double> from, bpa::Span<double> to)
      : links_(links), from_(from), to_(to) {}

  // The ends, and the times between at which a variable changes its rate or jumps.
  std::vector<double> breaks() const {
    std::vector<double> times{0, 1};
    for (const Link& link : links_) {
      if (link.drive) {
        const std::vector<double> knots = planar_path(link).times;
        times.insert(times.end(), knots.begin(), knots.end());
      }
      if (link.mimic && wraps(links_[link.mimic->link])) {
        const Link& leader = links_[link.mimic->link];
        for (const double seam : {-kPi, kPi}) {
          const double time = (seam - from_[leader.variable]) / change(leader);
          if (time > 0 && time < 1) times.push_back(time);
        }
      }
    }
    std::sort(times.begin(), times.end());
    times.erase(std::unique(times.begin(), times.end()), times.end());
    return times;
  }

  // Where a follower jumps, this gives its value on the side of the time `side`.
  std::vector<double> at(double time, double side) const {
    std::vector<double> variables(from_.begin(), from_.end());
    for (const Link& link : links_) {
      double* out = variables.data() + link.variable;
      if (link.type == JointType::planar) {
        Vector3d::Map(out) = planar_path(link).at(time);
      } else if (link.type == JointType::floating) {
        const bpa::Pose pose =
            between(floating_pose(out), floating_pose(&to_[link.variable]), time);
        std::copy_n(pose.orientation, 4, std::copy_n(pose.position, 3, out));
      } else if (link.mimic) {
        const Link& leader = links_[link.mimic->link];
        const double unwrapped = value(leader, side);
        const double wrap = wraps(leader) ? shorter(unwrapped) - unwrapped : 0;
        *out = link.mimic->multiplier * (value(leader, time) + wrap) + link.mimic->offset;
      } else if (link.type != JointType::fixed) {
        *out = value(link, time);
      }
    }
    return variables;
  }

  // Whether `variables` has its followers where `at` does.
  bool visits(bpa::Span<double> variables, double time, double side) const {
    const auto is_follower = [](const Link& link) { return link.mimic.has_value(); };
    if (std::none_of(links_.begin(), links_.end(), is_follower)) return true;
    const std::vector<double> visited = at(time, side);
    return std::all_of(links_.begin(), links_.end(), [&](const Link& link) {
      return !link.mimic ||
             std::abs(variables[link.variable] - visited[link.variable]) <= kRounding;
    });
  }

 private:
  double difference(const Link& link) const { return to_[link.variable] - from_[link.variable]; }
  bool wraps(const Link& link) const {
    return link.type == JointType::continuous && std::abs(difference(link)) > kPi;
  }
  double change(const Link& link) const {
    return wraps(link) ? shorter(difference(link)) : difference(link);
  }
  double value(const Link& link, double time) const {
    return from_[link.variable] + time * change(link);
  }
  PlanarPath planar_path(const Link& link) const {
    return {link, &from_[link.variable], &to_[link.variable]};
  }

  const std::vector<Link>& links_;
  bpa::Span<double> from_, to_;
};

double turn_between(const Link& root, const double* from, const double* to) {
  from += root.variable;
  to += root.variable;
  if (root.type == JointType::planar) return std::abs(to[2] - from[2]);
  if (root.type != JointType::floating) return 0;
  return turn_of(floating_pose(from)).angularDistance(turn_of(floating_pose(to)));
}

void add_legs(const Skeleton& skeleton, const Interpolation& motion, double start, double end,
              std::vector<Leg>& legs) {
  const double middle = (start + end) / 2;
  const std::vector<double> from = motion.at(start, middle), to = motion.at(end, middle);
  if (turn_between(skeleton.links()[0], from.data(), to.data()) > kMaxRootTurn) {
    add_legs(skeleton, motion, start, middle, legs);
    add_legs(skeleton, motion, middle, end, legs);
    return;
  }
  if (legs.size() >= kMaxLegs) throw std::invalid_argument("the base turns too far in one motion");
  legs.push_back(skeleton.leg(from.data(), to.data()));
  legs.back().start = start;
  legs.back().end = end;
}

}  // namespace

std::vector<Leg> legs_between(const Skeleton& skeleton, bpa::Span<double> from,
                              bpa::Span<double> to) {
  for (const bpa::Span<double>& variables : {from, to}) {
    if (!std::all_of(variables.begin(), variables.end(),
                     [](double v) { return std::abs(v) <= kMaxValue; })) {
      throw std::invalid_argument("a joint's value is not finite, or is past 1e15");
    }
  }
  const Interpolation motion(skeleton.links(), from, to);
  std::vector<Leg> legs;
  const std::vector<double> times = motion.breaks();
  // It misses an end whose followers were set by hand, or whose leader it wraps.
  const auto add_end = [&](bpa::Span<double> variables, double time, double next) {
    if (motion.visits(variables, time, (time + next) / 2)) return;
    const Configuration still = skeleton.configure(variables.data);
    legs.push_back({still, still, time, time});
  };
  add_end(from, 0, times[1]);
  for (size_t i = 1; i < times.size(); ++i)
    add_legs(skeleton, motion, times[i - 1], times[i], legs);
  add_end(to, 1, times[times.size() - 2]);
  return legs;
}

}  // namespace bpa_moveit
