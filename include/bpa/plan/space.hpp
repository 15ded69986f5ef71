// What the planner of bpa/plan.hpp moves, and how it measures and samples that.
#ifndef BPA_PLAN_SPACE_HPP
#define BPA_PLAN_SPACE_HPP

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "../../bpa.hpp"

namespace bpa::plan {

/// One value for each joint of a Space, then x y z qx qy qz qw if it has a body.
using Configuration = std::vector<double>;
using Path = std::vector<Configuration>;

/// A body, or a robot's root, that moves and turns freely with its origin in a box.
struct FreeBody {
  uint32_t id;
  double lower[3], upper[3];
  /// How far it extends from its origin. This weighs turning against moving.
  double reach;
};

/// What a planner moves. Between two configurations it moves as bpa_scene_sweep does.
class Space {
 public:
  /// A continuous joint does not wrap: it ends at the goal's own value.
  explicit Space(Span<bpa_joint> joints) {
    for (const bpa_joint& joint : joints) {
      joints_.push_back(joint.id);
      add_range(joint.name, joint.lower, joint.upper,
                joint.type == BPA_PRISMATIC ? vast_slide : vast_turn);
    }
  }
  explicit Space(const FreeBody& body, Span<bpa_joint> joints = {}) : Space(joints) {
    detail::require(body.id != BPA_NONE, "a free body needs an id");
    detail::require(body.reach > 0 && std::isfinite(body.reach),
                    "a free body's reach must be finite and positive");
    body_ = body.id;
    reach_ = body.reach;
    for (int i = 0; i < 3; ++i) {
      detail::require(std::isfinite(body.upper[i] - body.lower[i]),
                      "a free body's box must be finite");
      add_range(std::string("the body's ") + "xyz"[i], body.lower[i], body.upper[i], unlimited);
    }
  }

  /// How many numbers a configuration has.
  size_t size() const { return ranges_.size() + (has_body() ? 4 : 0); }

  /// Points into `values` and into this space.
  State state(const double* values) const {
    return bpa_state{&body_,     reinterpret_cast<const bpa_pose*>(values + joints_.size()),
                     has_body(), joints_.data(),
                     values,     joints_.size()};
  }

  /// Sets `out` to the configuration at `time`, from 0 to 1, along an edge.
  void interpolate(const double* from, const double* to, double time, double* out) const {
    const size_t turn = ranges_.size();
    for (size_t i = 0; i < turn; ++i) out[i] = from[i] + (to[i] - from[i]) * time;
    if (!has_body()) return;
    const double cosine = half_turn_cosine(from, to);
    const double angle = std::acos(std::min(1.0, std::abs(cosine)));
    const auto weight = [&](double t) {
      return angle > 0 ? std::sin(t * angle) / std::sin(angle) : t;
    };
    const double before = weight(1 - time), after = std::copysign(weight(time), cosine);
    for (size_t i = turn; i < turn + 4; ++i) out[i] = from[i] * before + to[i] * after;
    normalise(out + turn);
  }

  /// Euclidean in joint values and position. A turn counts as the chord of a point at `reach`.
  double distance(const double* from, const double* to) const {
    double square = 0;
    for (size_t i = 0; i < ranges_.size(); ++i) square += (to[i] - from[i]) * (to[i] - from[i]);
    if (!has_body()) return std::sqrt(square);
    const double cosine = half_turn_cosine(from, to);
    return std::sqrt(square + 4 * reach_ * reach_ * std::max(0.0, 1 - cosine * cosine));
  }

  /// Near half a turn, rounding decides which way round the body goes.
  bool is_ambiguous(const double* from, const double* to) const {
    return has_body() && std::abs(half_turn_cosine(from, to)) < 1e-3;
  }

 private:
  friend class Planner;
  static constexpr double pi = 3.14159265358979323846;

  // URDFs say "no limit" with numbers such as 999999. So far beyond a path's ends, it is none.
  static constexpr double vast_turn = 4 * pi, vast_slide = 5e5;

  struct Range {
    std::string name;
    double lower, upper, vast;
  };

  [[noreturn]] static void refuse(const std::string& why) {
    throw Error(BPA_ERROR_ARGUMENT, why.c_str());
  }

  static void normalise(double* q) {
    const double norm = std::hypot(std::hypot(q[0], q[1]), std::hypot(q[2], q[3]));
    for (int i = 0; i < 4; ++i) q[i] /= norm;
  }

  bool has_body() const { return body_ != BPA_NONE; }

  void add_range(const std::string& name, double lower, double upper, double vast) {
    if (!(lower <= upper)) refuse(name + " has a lower limit above its upper one");
    ranges_.push_back({name, lower, upper, vast});
  }

  double half_turn_cosine(const double* a, const double* b) const {
    double sum = 0;
    for (size_t i = ranges_.size(); i < size(); ++i) sum += a[i] * b[i];
    return sum;
  }

  // An end of a path, with a unit quaternion.
  Configuration checked(Span<double> given, const char* end) const {
    if (given.size != size()) {
      refuse(std::string(end) + " needs " + std::to_string(size()) + " values");
    }
    Configuration values(given.begin(), given.end());
    for (size_t i = 0; i < ranges_.size(); ++i) {
      const auto& [name, lower, upper, vast] = ranges_[i];
      if (std::isfinite(values[i]) && lower <= values[i] && values[i] <= upper) continue;
      refuse(std::string("at ") + end + ", " + name + " must stay between " +
             std::to_string(lower) + " and " + std::to_string(upper));
    }
    if (!has_body()) return values;
    normalise(&values[ranges_.size()]);
    if (!(half_turn_cosine(values.data(), values.data()) > 0)) {
      refuse(std::string(end) + " has a zero or non-finite quaternion");
    }
    return values;
  }

  // Where to sample value i. With no limit, that is half a turn beyond the two ends.
  std::pair<double, double> extent(size_t i, double start, double goal) const {
    const Range& range = ranges_[i];
    const auto [low, high] = std::minmax(start, goal);
    return {low - range.lower > range.vast ? low - pi : range.lower,
            range.upper - high > range.vast ? high + pi : range.upper};
  }

  // Uniform over rotations, from three numbers in [0, 1) (Shoemake, 1992).
  static void rotation(double height, double first, double second, double* q) {
    const double low = std::sqrt(1 - height), high = std::sqrt(height);
    q[0] = low * std::sin(2 * pi * first), q[1] = low * std::cos(2 * pi * first);
    q[2] = high * std::sin(2 * pi * second), q[3] = high * std::cos(2 * pi * second);
  }

  // Keys lie as far apart as distance() says. They are measured from `origin`, so that floats serve
  // far from the world's. A rotation's is the quaternion's outer product, the same for q and -q.
  size_t key_size() const { return ranges_.size() + (has_body() ? 10 : 0); }
  void key(const double* values, const double* origin, float* out) const {
    for (size_t i = 0; i < ranges_.size(); ++i) *out++ = static_cast<float>(values[i] - origin[i]);
    for (size_t i = ranges_.size(); i < size(); ++i) {
      for (size_t j = i; j < size(); ++j) {
        *out++ = static_cast<float>((i == j ? std::sqrt(2.0) : 2) * reach_ * values[i] * values[j]);
      }
    }
  }

  std::vector<uint32_t> joints_;
  std::vector<Range> ranges_;
  uint32_t body_ = BPA_NONE;
  double reach_ = 0;
};

}  // namespace bpa::plan

#endif
