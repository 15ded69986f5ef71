// A small planner whose every edge is proved: RRT-Connect, then shortcuts. See docs/planners.md.
#ifndef BPA_PLAN_HPP
#define BPA_PLAN_HPP

#include <algorithm>
#include <chrono>
#include <cstring>

#include "../bpa.hpp"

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

/// Checks a space's states and edges in a scene. Both must outlive it.
/// A Planner takes any other class that has these two calls, such as one that adds a constraint.
class SceneChecker {
 public:
  SceneChecker(const Scene& scene, const Space& space, Options options = {}, double tolerance = 0)
      : scene_(&scene), space_(&space), options_(std::move(options)), tolerance_(tolerance) {}

  bool state_is_clear(const double* values) const {
    return !scene_->query(space_->state(values), options_);
  }

  /// An edge that is too much work to prove is not clear. Other errors throw.
  bool edge_is_clear(const double* from, const double* to) const {
    try {
      return !scene_->sweep(space_->state(from), space_->state(to), options_, tolerance_);
    } catch (const Error& error) {
      if (error.code() != BPA_ERROR_LIMIT) throw;
      return false;
    }
  }

 private:
  const Scene* scene_;
  const Space* space_;
  Options options_;
  double tolerance_;
};

struct Settings {
  /// The search gives up after this long.
  double seconds = 10;
  /// The longest step of a tree. 0 means a twelfth of the space's diagonal.
  double range = 0;
  /// Tries at cutting a corner between random points of the path, after waypoints are dropped.
  size_t corner_cuts = 0;
  /// The same seed and problem give the same path.
  uint64_t seed = 0;
};

/// RRT-Connect (Kuffner and LaValle, 2000) with dynamic domains (Jaillet, Yershova, LaValle and
/// Simeon, 2005). It keeps its memory from plan to plan, so give each thread its own.
class Planner {
 public:
  explicit Planner(Space space, Settings settings = {})
      : space_(std::move(space)),
        settings_(settings),
        target_(space_.size()),
        step_(space_.size()),
        spare_(space_.size()),
        key_(space_.key_size()) {
    detail::require(space_.size() > 0, "a planner needs a joint or a body to move");
    detail::require(settings.seconds >= 0, "a planner's seconds must not be negative");
    detail::require(settings.range >= 0 && std::isfinite(settings.range),
                    "a planner's range must be finite and not negative");
  }

  /// A path whose every edge the checker passed, or an empty one if none was found in time.
  /// Throws if the start or the goal is out of bounds or not clear.
  template <class Checker>
  Path solve(Checker&& checker, Span<double> start, Span<double> goal) {
    Path path = search(checker, start, goal);
    shorten(checker, path);
    return path;
  }

  /// The first half of solve(): the path as the trees found it.
  template <class Checker>
  Path search(Checker&& checker, Span<double> start, Span<double> goal) {
    began_ = Clock::now();
    Path ends{space_.checked(start, "the start"), space_.checked(goal, "the goal")};
    detail::require(checker.state_is_clear(ends[0].data()), "the start is not clear");
    detail::require(checker.state_is_clear(ends[1].data()), "the goal is not clear");
    if (passes(checker, ends[0].data(), ends[1].data())) return ends;
    begin(ends);
    SearchTree *tree = &trees_[0], *other = &trees_[1];
    for (size_t round = 0;; ++round) {
      if (round % rounds_per_clock == 0 && is_late()) return {};
      // The smaller tree grows: it is the one that is hemmed in.
      if (other->size() <= tree->size()) std::swap(tree, other);
      if (tree->size() < nodes_before_bridges || round % 2 == 0) {
        sample(target_.data());
      } else {
        sample_passage(checker);
      }
      if (!extend(checker, *tree)) continue;
      const size_t joined = connect(checker, *other, tree->at(tree->size() - 1));
      if (joined == none) continue;
      Path path;
      tree->trace(tree->size() - 1, path);
      std::reverse(path.begin(), path.end());
      other->trace(joined, path);
      if (tree != &trees_[0]) std::reverse(path.begin(), path.end());
      return path;
    }
  }

  /// The second half. Each edge that it makes is checked, and the others stay as they were.
  template <class Checker>
  void shorten(Checker&& checker, Path& path) {
    for (const Configuration& values : path) {
      detail::require(values.size() == space_.size(), "a waypoint does not fit the space");
    }
    drop_waypoints(checker, path);
    if (settings_.corner_cuts == 0) return;
    random_ = settings_.seed;
    for (size_t i = 0; i < settings_.corner_cuts && path.size() > 2; ++i) cut_corner(checker, path);
    drop_waypoints(checker, path);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr size_t none = SIZE_MAX;
  // Reading the clock costs about as much as a round in a small tree.
  static constexpr size_t rounds_per_clock = 16;
  // A node whose step was blocked only takes samples within its domain, which shrinks with each
  // failure and grows with each success. The radii are parts of the space's diagonal: about 4 and
  // 1 rad for an arm, as VAMP has them.
  static constexpr double first_domain = 0.28, least_domain = 0.07, domain_change = 1e-4;

  // Trees that have both grown this large without meeting are parted by a narrow passage.
  // A bridge spans this part of the way to a random state, and takes hundreds of tries to find.
  static constexpr size_t nodes_before_bridges = 2000, bridge_tries = 200;
  static constexpr double bridge_span = 0.25;

  class SearchTree {
   public:
    struct Node {
      size_t parent;
      double domain;
    };

    void clear(size_t value_count, size_t key_count) {
      width_ = value_count, key_size_ = key_count;
      nodes.clear(), values_.clear(), keys_.clear();
    }
    size_t size() const { return nodes.size(); }
    const double* at(size_t node) const { return &values_[node * width_]; }

    size_t add(size_t parent, const double* values, const float* key) {
      const size_t lane = size() % lanes;
      if (lane == 0) keys_.resize(keys_.size() + key_size_ * lanes, far_away);
      float* block = &keys_[keys_.size() - key_size_ * lanes];
      for (size_t i = 0; i < key_size_; ++i) block[i * lanes + lane] = key[i];
      values_.insert(values_.end(), values, values + width_);
      nodes.push_back({parent, unlimited});
      return size() - 1;
    }

    // By brute force, in loops that compilers vectorise. Squares are compared by their bits, which
    // have the same order and need no fast-math flag.
    size_t nearest(const float* key) const {
      int32_t least[lanes], block_of[lanes] = {};
      std::fill_n(least, lanes, INT32_MAX);
      const float* row = keys_.data();
      for (int32_t block = 0; row != keys_.data() + keys_.size(); ++block) {
        float squares[lanes] = {};
        for (size_t i = 0; i < key_size_; ++i, row += lanes) {
          for (size_t j = 0; j < lanes; ++j) squares[j] += (row[j] - key[i]) * (row[j] - key[i]);
        }
        int32_t bits[lanes];
        std::memcpy(bits, squares, sizeof bits);
        for (size_t j = 0; j < lanes; ++j) {
          const int32_t nearer = -static_cast<int32_t>(bits[j] < least[j]);
          block_of[j] ^= (block_of[j] ^ block) & nearer;
          least[j] ^= (least[j] ^ bits[j]) & nearer;
        }
      }
      uint64_t best = UINT64_MAX;
      for (size_t j = 0; j < lanes; ++j) {
        const auto node = static_cast<uint64_t>(block_of[j]) * lanes + j;
        best = std::min(best, static_cast<uint64_t>(least[j]) << 32 | node);
      }
      return std::min<size_t>(best & UINT32_MAX, size() - 1);
    }

    // Appends a node and its ancestors.
    void trace(size_t node, Path& path) const {
      for (; node != none; node = nodes[node].parent) {
        path.emplace_back(at(node), at(node) + width_);
      }
    }

    std::vector<Node> nodes;

   private:
    static constexpr size_t lanes = 16;
    static constexpr float far_away = std::numeric_limits<float>::max();

    size_t width_ = 0, key_size_ = 0;
    std::vector<double> values_;
    std::vector<float> keys_;  // for each block of nodes, a row of lanes for each number of a key
  };

  template <class Checker>
  bool passes(Checker& checker, const double* from, const double* to) const {
    return !space_.is_ambiguous(from, to) && checker.edge_is_clear(from, to);
  }

  bool is_late() const {
    return std::chrono::duration<double>(Clock::now() - began_).count() >= settings_.seconds;
  }

  // SplitMix64 (Steele, Lea and Flood, 2014), in [0, 1): the same with every standard library.
  double uniform() {
    uint64_t bits = random_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
  }

  void begin(const Path& ends) {
    random_ = settings_.seed;
    origin_ = ends[0];
    extents_.clear();
    double square = 4 * space_.reach_ * space_.reach_;
    for (size_t i = 0; i < space_.ranges_.size(); ++i) {
      const auto [lower, upper] = extents_.emplace_back(space_.extent(i, ends[0][i], ends[1][i]));
      square += (upper - lower) * (upper - lower);
    }
    diagonal_ = std::sqrt(square);
    range_ = settings_.range > 0 ? settings_.range : diagonal_ / 12;
    for (size_t side = 0; side < 2; ++side) {
      trees_[side].clear(space_.size(), key_.size());
      trees_[side].add(none, ends[side].data(), key(ends[side].data()));
    }
  }

  const float* key(const double* values) {
    space_.key(values, origin_.data(), key_.data());
    return key_.data();
  }

  void sample(double* out) {
    for (const auto& [lower, upper] : extents_) *out++ = lower + (upper - lower) * uniform();
    if (!space_.has_body()) return;
    const double height = uniform(), first = uniform();
    Space::rotation(height, first, uniform(), out);
  }

  // The bridge test (Hsu, Jiang, Reif and Sun, 2003): a clear state between two close ones that are
  // not lies in a narrow passage. With no luck, the sample is an ordinary one.
  template <class Checker>
  void sample_passage(Checker& checker) {
    double *end = step_.data(), *other = spare_.data(), *middle = target_.data();
    for (size_t i = 0; i < bridge_tries; ++i) {
      sample(end);
      if (checker.state_is_clear(end)) continue;
      sample(middle);
      space_.interpolate(end, middle, bridge_span, other);
      space_.interpolate(end, other, 0.5, middle);
      if (checker.state_is_clear(middle) && !checker.state_is_clear(other)) return;
    }
    sample(middle);
  }

  // One step from the nearest node towards the sample.
  template <class Checker>
  bool extend(Checker& checker, SearchTree& tree) {
    const size_t near = tree.nearest(key(target_.data()));
    const double distance = space_.distance(tree.at(near), target_.data());
    double& domain = tree.nodes[near].domain;
    if (distance > domain) return false;
    space_.interpolate(tree.at(near), target_.data(), std::min(1.0, range_ / distance),
                       step_.data());
    if (!passes(checker, tree.at(near), step_.data())) {
      domain = domain == unlimited
                   ? first_domain * diagonal_
                   : std::max(domain * (1 - domain_change), least_domain * diagonal_);
      return false;
    }
    domain *= 1 + domain_change;
    tree.add(near, step_.data(), key(step_.data()));
    return true;
  }

  // Steps from the nearest node to `target`. Returns the node whose edge reached it, or none.
  template <class Checker>
  size_t connect(Checker& checker, SearchTree& tree, const double* target) {
    size_t node = tree.nearest(key(target)), steps = 0;
    for (double left = std::ceil(space_.distance(tree.at(node), target) / range_); left > 1;
         --left) {
      space_.interpolate(tree.at(node), target, 1 / left, step_.data());
      if (!passes(checker, tree.at(node), step_.data())) return none;
      node = tree.add(node, step_.data(), key(step_.data()));
      if (++steps % rounds_per_clock == 0 && is_late()) return none;
    }
    return passes(checker, tree.at(node), target) ? node : none;
  }

  // From each waypoint, goes straight to the last one that it can.
  template <class Checker>
  void drop_waypoints(Checker& checker, Path& path) {
    for (size_t from = 0; from + 2 < path.size(); ++from) {
      size_t to = path.size() - 1;
      while (to > from + 1 && !passes(checker, path[from].data(), path[to].data())) --to;
      path.erase(path.begin() + from + 1, path.begin() + to);
    }
  }

  // Joins random points of two edges. Rounding moves those points, so all three edges are checked.
  template <class Checker>
  void cut_corner(Checker& checker, Path& path) {
    const auto below = [&](size_t count) { return static_cast<size_t>(uniform() * count); };
    const size_t first = below(path.size() - 2), last = first + 2 + below(path.size() - 2 - first);
    space_.interpolate(path[first].data(), path[first + 1].data(), uniform(), target_.data());
    space_.interpolate(path[last - 1].data(), path[last].data(), uniform(), step_.data());
    if (passes(checker, target_.data(), step_.data()) &&
        passes(checker, path[first].data(), target_.data()) &&
        passes(checker, step_.data(), path[last].data())) {
      path.insert(path.erase(path.begin() + first + 1, path.begin() + last), {target_, step_});
    }
  }

  Space space_;
  Settings settings_;
  Clock::time_point began_;
  Configuration target_, step_, spare_, origin_;
  std::vector<float> key_;
  std::vector<std::pair<double, double>> extents_;
  SearchTree trees_[2];
  double diagonal_ = 0, range_ = 0;
  uint64_t random_ = 0;
};

}  // namespace bpa::plan

#endif
