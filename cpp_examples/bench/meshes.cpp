// Mesh against mesh.
#include "bench/bodies.hpp"

namespace bench {
namespace {

constexpr double kMargin = 0.01;

void bench_queries(Run& run) {
  const auto near = [&](const Couple& couple) { return Poses::at(kNear, couple, run.cases); };
  for_meshes({run,
              "query-near",
              "`bpa_query` within 1% of contact. Containment is excused.",
              {{20}, {5, kEachRow}, {30}, {10, "slivers"}},
              is_positive},
             [&](const Couple& couple) { return query_row(near(couple), run.colliders()); });
  for_meshes({run,
              "query-spread",
              "`bpa_query` at poses spread around the first body.",
              {{1, kEachRow}},
              is_positive},
             [&](const Couple& couple) {
               return query_row(Poses::spread(couple, run.cases), run.colliders());
             });
  for_meshes({run,
              "solid",
              "The default solid mode against `BPA_MESH_SURFACE`, near contact.",
              {{0.87, kEachRow}},
              is_positive},
             [&](const Couple& couple) {
               const Poses poses = near(couple);
               const auto surfaces = [=, a = poses.a.surface(), b = poses.b.surface()](size_t i) {
                 return hit(bpa_query(a, &poses.ours_a, b, &poses.ours_b[i], 0));
               };
               return Row{poses.count(), our_query(poses), {{"bpa surfaces", surfaces}}};
             });
}

Row against_no_margin(const Poses& padded, const Poses& bare, double margin) {
  Row row{padded.count(), our_query(padded, margin), {our_query(bare)}};
  row.rivals[0].name = "bpa margin 0";
  return row;
}

void bench_margins(Run& run) {
  {
    Table table(run, "margin-cost",
                "A margin of 1% of the smaller body against none, each near its own contact.",
                {{0.5, kEachRow}}, is_positive);
    for (const Couple& couple : mesh_couples(run)) {
      table.add(couple.name, [&] {
        const Poses padded = Poses::at(kNear, couple, run.cases, kMargin);
        return against_no_margin(padded, Poses::at(kNear, couple, run.cases),
                                 kMargin * padded.size);
      });
    }
    const LazyBody ball = lazy([] { return Body(support::make_sphere(1, 100'000)); });
    table.add("unit spheres 2.5 apart", [&] {
      Poses poses(ball(), ball());
      support::Random random(4);
      while (poses.count() < run.cases) {
        poses.add({poses.pose_a * (random.direction() * 2.5), random.rotation()});
      }
      return against_no_margin(poses, poses, 0.01);
    });
  }
  for_meshes({run,
              "margin",
              "`bpa_query` with a margin of 1%, within 1% of that margin.",
              {{1, kEachRow}},
              is_positive},
             [&](const Couple& couple) {
               const Poses poses = Poses::at(kNear, couple, run.cases, kMargin);
               // FCL answers by distance, and Coal by its margin.
               Peers rivals = without(run.measurers(), "Coal");
               for (const auto* coal : without(run.colliders(), "FCL")) rivals.push_back(coal);
               return query_row(poses, rivals, kMargin * poses.size);
             });
}

void bench_distances(Run& run) {
  const std::vector<Target> targets{{15}, {4, kEachRow}, {25}, {8, "slivers"}};
  const auto distances_at = [&run](Gap gap) {
    return [&run, gap](const Couple& couple) {
      return distance_row(Poses::at(gap, couple, run.cases), run.measurers());
    };
  };
  for_meshes({run, "distance-near", "`bpa_distance` within 1% of contact.", targets, is_no_gap},
             distances_at(kNear));
  for_meshes({run, "distance-apart", "`bpa_distance` up to half the smaller body from contact.",
              targets, is_no_gap},
             distances_at(kApart));
}

Row contacts_row(const Poses& poses, const Peers& rivals) {
  const auto ours = [=](size_t i) {
    size_t count = 0;
    const auto visit = [](void* user, const bpa_contact*) {
      ++*static_cast<size_t*>(user);
      return 0;
    };
    hit(bpa_contacts(poses.a.tree, &poses.ours_a, poses.b.tree, &poses.ours_b[i], 0, visit,
                     &count));
    return count;
  };
  const auto ask = [](peers::Pair& pair, const auto& a, const auto& b) {
    return pair.count_contacts(a, b);
  };
  // FCL gives up to two points for a pair of triangles, so only "any" is comparable.
  const Judge judge = [any = query_row(poses, {}).judge](size_t i, double mine, double theirs) {
    return any(i, mine > 0, theirs > 0);
  };
  return {poses.count(), {"bpa", ours}, ask_peers(rivals, poses, ask), judge};
}

void bench_overlaps(Run& run) {
  for_meshes({run,
              "contacts",
              "`bpa_contacts`, all of them, at overlaps of up to 5%.",
              {{1, kEachRow}},
              is_positive},
             [&](const Couple& couple) {
               return contacts_row(Poses::at(kOverlapping, couple, run.cases), run.colliders());
             });
  for_meshes(
      {run,
       "depth",
       "`BPA_SIGNED` at overlaps of up to 5%. The peers find a depth only for convex bodies.",
       {},
       is_no_gap},
      [&](const Couple& couple) {
        return depth_row(Poses::at(kOverlapping, couple, run.cases), {});
      });
}

}  // namespace

void bench_meshes(Run& run) {
  bench_queries(run);
  bench_margins(run);
  bench_distances(run);
  bench_overlaps(run);
}

}  // namespace bench
