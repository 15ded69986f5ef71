#include "plan/planner.hpp"

#include <algorithm>

namespace plan {
namespace {

// Node 0 is the root.
struct SearchTree {
  Path nodes;
  std::vector<size_t> parents{0};

  Path from_last_to_root() const {
    Path path{nodes.back()};
    for (size_t node = nodes.size() - 1; node != 0;) path.push_back(nodes[node = parents[node]]);
    return path;
  }
};

class Planner {
 public:
  Planner(const Problem& problem, uint64_t seed)
      : problem_(problem), space_(*problem.space), random_(seed) {}

  Result solve(double seconds) {
    result_.path = connect(seconds);
    if (!result_.path.empty()) shorten(result_.path);
    return result_;
  }

 private:
  template <class Hits>
  static bool counted(Tally& tally, Hits hits) {
    const auto start = Clock::now();
    const bool hit = hits();
    tally.time += Clock::now() - start;
    ++tally.calls;
    return hit;
  }

  bool state_clear(const Configuration& at) {
    return !counted(result_.states, [&] { return problem_.scene.query(space_.state(at)); });
  }

  bool edge_clear(const Configuration& from, const Configuration& to) {
    return !counted(result_.edges,
                    [&] { return problem_.scene.sweep(space_.state(from), space_.state(to)); });
  }

  size_t nearest(const SearchTree& tree, const Configuration& target) const {
    size_t best = 0;
    double least = INFINITY;
    for (size_t node = 0; node < tree.nodes.size(); ++node) {
      const double distance = space_.distance(tree.nodes[node], target);
      if (distance < least) best = node, least = distance;
    }
    return best;
  }

  bool grow(SearchTree& tree, size_t from, const Configuration& to) {
    if (!state_clear(to) || !edge_clear(tree.nodes[from], to)) return false;
    tree.nodes.push_back(to);
    tree.parents.push_back(from);
    return true;
  }

  // Grows towards `target`, as far as the first of a few ever shorter steps that is clear.
  bool extend(SearchTree& tree, size_t from, const Configuration& target) {
    for (double share = 1; share > 0.05; share /= 2) {
      if (grow(tree, from, space_.between(tree.nodes[from], target, share))) return true;
    }
    return false;
  }

  // The bridge test (Hsu, Jiang, Reif and Sun, 2003): a clear state between two close ones that
  // hit lies in a passage. Cheap queries make it worth many tries.
  Configuration sample() {
    for (int tries = random_.chance(0.8) ? 200 : 0; tries > 0; --tries) {
      const Configuration end = space_.sample(random_);
      if (state_clear(end)) continue;
      const Configuration other = space_.between(end, space_.sample(random_), 0.2);
      Configuration middle = space_.between(end, other, 0.5);
      if (state_clear(middle) && !state_clear(other)) return middle;
    }
    return space_.sample(random_);
  }

  Path connect(double seconds) {
    if (edge_clear(problem_.start, problem_.goal)) return {problem_.start, problem_.goal};
    SearchTree trees[] = {{{problem_.start}}, {{problem_.goal}}};
    const auto start = Clock::now();
    for (int side = 0; Clock::now() - start < std::chrono::duration<double>(seconds); side ^= 1) {
      SearchTree &tree = trees[side], &other = trees[side ^ 1];
      const Configuration target = sample();
      if (!extend(tree, nearest(tree, target), target)) continue;
      if (!grow(other, nearest(other, tree.nodes.back()), tree.nodes.back())) continue;
      Path path = trees[0].from_last_to_root();
      std::reverse(path.begin(), path.end());
      const Path rest = trees[1].from_last_to_root();
      path.insert(path.end(), rest.begin() + 1, rest.end());
      return path;
    }
    return {};
  }

  // Cuts corners between random points of the path. What is left of a cut edge is proved again.
  void shorten(Path& path) {
    for (int tries = 0; tries < 2000 && path.size() > 2; ++tries) {
      const size_t first = random_.below(path.size() - 2);
      const size_t last = first + 2 + random_.below(path.size() - 2 - first);
      Path cut{path[first], path[last]};
      if (random_.chance(0.5)) {
        cut.insert(cut.begin() + 1,
                   {space_.between(path[first], path[first + 1], random_.uniform()),
                    space_.between(path[last - 1], path[last], random_.uniform())});
      }
      bool clear = cut.size() <= last - first + 1;
      for (size_t i = 1; clear && i < cut.size(); ++i) clear = edge_clear(cut[i - 1], cut[i]);
      if (!clear) continue;
      path.insert(path.erase(path.begin() + first, path.begin() + last + 1), cut.begin(),
                  cut.end());
    }
  }

  const Problem& problem_;
  const Space& space_;
  support::Random random_;
  Result result_;
};

}  // namespace

Result solve(const Problem& problem, uint64_t seed, double seconds) {
  return Planner(problem, seed).solve(seconds);
}

}  // namespace plan
