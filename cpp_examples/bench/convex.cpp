// Convex links, where a peer needs no tree of triangles.
#include "bench/bodies.hpp"

namespace bench {
namespace {

// The hulls of the meshes that are robots' links. libbpa gets them as ordinary meshes.
std::vector<Couple> convex_couples(const Run& run) {
  const auto hull_of = [](const LazyBody& body) {
    return lazy([body] { return Body(peers::coal_hull(body().mesh)); });
  };
  std::vector<Couple> couples;
  for (const auto& [name, a, b] : mesh_couples(run)) {
    if (name == link_couple(run).name || name.find("links") != std::string::npos ||
        name == "talos") {
      couples.push_back({name, hull_of(a), hull_of(b)});
    }
  }
  return couples;
}

}  // namespace

void bench_convex(Run& run) {
  static const auto settings = peers::coal_convex();
  Peers all;
  for (const auto& peer : settings) all.push_back(peer.get());
  const Peers rivals = run.chosen(all);
  const std::vector<Couple> couples = convex_couples(run);
  const auto at = [&](Gap gap, const Couple& couple) { return Poses::at(gap, couple, run.cases); };
  for_couples({run,
               "convex-query",
               "`bpa_query` on the hulls of links, within 1% of contact, against Coal's `Convex`.",
               {{5, kEachRow}},
               is_positive},
              couples, [&](const Couple& couple) { return query_row(at(kNear, couple), rivals); });
  for_couples({run,
               "convex-distance",
               "`bpa_distance` on the same, up to half the smaller body from contact.",
               {{3, kEachRow}},
               is_no_gap},
              couples,
              [&](const Couple& couple) { return distance_row(at(kApart, couple), rivals); });
  for_couples({run,
               "convex-depth",
               "`BPA_SIGNED` on the same, at overlaps of up to 5%.",
               {{2, kEachRow}},
               is_no_gap},
              couples,
              [&](const Couple& couple) { return depth_row(at(kOverlapping, couple), rivals); });
}

}  // namespace bench
