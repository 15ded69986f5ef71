// A small planner whose every edge is proved: RRT-Connect, then shortcuts. See docs/planners.md.
#ifndef BPA_PLAN_HPP
#define BPA_PLAN_HPP

#include <algorithm>
#include <chrono>
#include <cstring>

#include "plan/space.hpp"

namespace bpa::plan {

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
