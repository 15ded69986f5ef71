// Primitives and sensor data.
#include "bench/bodies.hpp"

namespace bench {
namespace {

using peers::Primitive;

constexpr double kVoxel = 0.01;

struct Named {
  std::string name;
  LazyBody body;
};

// About as large as a link. The half-space comes first, with the room that poses spread over.
std::vector<Named> primitives() {
  const auto make = [](Primitive kind, Vec3 sizes) {
    return lazy([=] { return Body(kind, sizes); });
  };
  return {{"half-space", make(Primitive::halfspace, {0.2, 0.2, 0.2})},
          {"sphere", make(Primitive::sphere, {0.06})},
          {"box", make(Primitive::box, {0.08, 0.12, 0.2})},
          {"capsule", make(Primitive::capsule, {0.04, 0.15})},
          {"cylinder", make(Primitive::cylinder, {0.05, 0.2})},
          {"cone", make(Primitive::cone, {0.06, 0.2})},
          {"ellipsoid", make(Primitive::ellipsoid, {0.04, 0.06, 0.1})}};
}

// FCL misses cones that dip into a half-space.
Peers colliders_of(const Run& run, const Couple& couple) {
  return couple.name == "half-space and cone" ? without(run.colliders(true), "FCL")
                                              : run.colliders(true);
}

// FCL has no distance to a half-space.
Peers measurers_of(const Run& run, const Couple& couple) {
  return couple.a().is_halfspace ? without(run.measurers(true), "FCL") : run.measurers(true);
}

void bench_couples(Run& run, const std::string& name, const std::vector<Couple>& couples,
                   const std::vector<Target>& targets) {
  for_couples({run, name + "-query", "`bpa_query` within 1% of contact.", targets, is_positive},
              couples, [&](const Couple& couple) {
                return query_row(Poses::at(kNear, couple, run.cases), colliders_of(run, couple));
              });
  for_couples({run, name + "-distance", "`bpa_distance` up to half a body from contact.", targets,
               is_no_gap},
              couples, [&](const Couple& couple) {
                return distance_row(Poses::at(kApart, couple, run.cases),
                                    measurers_of(run, couple));
              });
}

void bench_primitives(Run& run) {
  const std::vector<Named> shapes = primitives();
  const Couple& links = link_couple(run);
  const LazyBody fine = lazy([] {
    Mesh knot = support::make_knot(20'000);
    for (Vec3& vertex : knot.vertices) vertex = vertex * 0.3;
    return Body(knot);
  });
  // The peers visit every triangle for a half-space, which would flatter the mean of the rest.
  std::vector<Couple> with_meshes, floor_with_meshes, with_each_other;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const auto& [name, body] = shapes[i];
    auto& couples = i == 0 ? floor_with_meshes : with_meshes;
    couples.push_back({name + " and link", body, links.a});
    if (!run.quick) couples.push_back({name + " and fine knot", body, fine});
    for (size_t j = std::max<size_t>(i, 1); j < shapes.size(); ++j) {
      with_each_other.push_back({name + " and " + shapes[j].name, body, shapes[j].body});
    }
  }
  bench_couples(run, "mesh-primitive", with_meshes, {{10}, {10, kEachRow}});
  bench_couples(run, "mesh-halfspace", floor_with_meshes, {{10, kEachRow}});
  bench_couples(run, "primitive", with_each_other, {{1, kEachRow}, {2, "ellipsoid and ellipsoid"}});
  for_couples({run,
               "primitive-depth",
               "`BPA_SIGNED` at overlaps of up to 5%, against Coal's EPA.",
               {{1, kEachRow}},
               is_no_gap},
              with_each_other, [&](const Couple& couple) {
                // FCL's depth is that along some direction, not the least.
                return depth_row(Poses::at(kOverlapping, couple, run.cases),
                                 without(run.measurers(), "FCL"));
              });
}

Row frame_row(const std::vector<Vec3>& points, bool use_peers) {
  const auto ours = [coordinates = Mesh{points, {}}.vertices_f32()](size_t) {
    const bpa_cloud cloud = bpa::cloud(coordinates, kVoxel / 2, BPA_CLOUD_CUBES);
    bpa_tree* tree = nullptr;
    hit(bpa_build_cloud(&cloud, &tree));
    bpa_free(tree);
    return 0;
  };
  Row row{5, {"bpa", ours}};
  if (!use_peers) return row;
  const auto fill = arbiter().octree_builder(points, kVoxel);
  row.rivals.emplace_back("OctoMap", [fill](size_t) { return !fill(); });
  return row;
}

void bench_sensor(Run& run) {
  const auto frame = [&] { return run.quick ? depth_frame(160, 120) : depth_frame(640, 480); };
  Table(run, "frame", "A depth frame to a usable tree, against OctoMap at 1 cm with no rays.",
        {{12}})
      .add(run.quick ? "160 x 120" : "640 x 480",
           [&] { return frame_row(frame(), run.use_peers); });

  const Couple couple{"link", lazy([&] { return Body(frame(), kVoxel); }), link_couple(run).a};
  Table table(run, "voxels", "A link against that OctoMap's leaves.", {{10, kEachRow}});
  table.add("query near contact",
            [&] { return query_row(Poses::at(kNear, couple, run.cases), run.colliders(true)); });
  table.add("query spread",
            [&] { return query_row(Poses::spread(couple, run.cases), run.colliders(true)); });
  table.add("distance", [&] {
    // The peers' RSS trees do not work against an octree.
    return distance_row(Poses::at(kApart, couple, run.cases), without(run.measurers(), " RSS"));
  });
}

}  // namespace

void bench_shapes(Run& run) {
  bench_primitives(run);
  bench_sensor(run);
}

}  // namespace bench
