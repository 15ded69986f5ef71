// Building trees: time, memory and growth.
#include <malloc.h>

#include <iostream>

#include "bench/bodies.hpp"

namespace bench {
namespace {

// Enough builds for a median, in little time.
size_t repeats(const Mesh& mesh) {
  return std::clamp<size_t>(200'000 / mesh.triangles.size(), 1, 20);
}

Contender our_build(const Mesh& mesh) {
  return {"bpa_build", [input = MeshInput(mesh)](size_t) {
            const bpa_mesh view = input.view();
            bpa_tree* tree = nullptr;
            hit(bpa_build(&view, &tree));
            bpa_free(tree);
            return 0;
          }};
}

Row build_row(const Mesh& mesh, const Peers& rivals) {
  Row row{repeats(mesh), our_build(mesh)};
  for (const peers::Peer* peer : rivals) {
    row.rivals.emplace_back(peer->name(),
                            [build = peer->mesh_builder(mesh)](size_t) { return !build(); });
  }
  return row;
}

Mesh bent(Mesh mesh) {
  const double size = mesh.bounds().diagonal();
  for (Vec3& vertex : mesh.vertices) vertex.x += 0.05 * size * std::sin(6 * vertex.z / size);
  return mesh;
}

Contender our_deform(const Body& body) {
  return {"bpa", [&body, input = MeshInput(bent(body.mesh))](size_t) {
            const bpa_mesh view = input.view();
            bpa_tree* tree = nullptr;
            hit(bpa_deform(body.tree, &view, &tree));
            bpa_free(tree);
            return 0;
          }};
}

Row refit_row(const Body& body, const Peers& rivals) {
  Row row{repeats(body.mesh), our_deform(body)};
  if (body.mesh.triangles.size() > 100'000) return row;
  for (const peers::Peer* peer : rivals) {
    const auto refit = peer->mesh_refitter(peer->mesh(body.mesh), bent(body.mesh).vertices);
    row.rivals.emplace_back(peer->name(), [refit](size_t) {
      refit();
      return 0;
    });
  }
  return row;
}

// What the allocator says that the thing holds, whatever its library claims.
template <class Make>
double bytes_held(Make make) {
  const auto in_use = [] {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
  };
  const double before = in_use();
  const auto made = make();
  return in_use() - before;
}

void report_memory(Run& run) {
  bool first = true;
  for (const Couple& couple : mesh_couples(run)) {
    if (!run.wants("memory", couple.name)) continue;
    if (std::exchange(first, false)) {
      std::cout
          << "\n## memory\n\nBytes a triangle for f32 input. The targets are 55 in all and 13 "
             "in nodes.\n\n| Row | Triangles | All in | By the allocator | Nodes | Least "
             "peer | Targets |\n|---|--:|--:|--:|--:|--:|---|\n";
    }
    ++run.rows;
    const Mesh& mesh = couple.a().mesh;
    const auto triangles = static_cast<double>(mesh.triangles.size());
    const MeshInput input(mesh);
    const bpa_info info = couple.a().tree.info();
    const double all = static_cast<double>(info.bytes) / triangles;
    const double nodes = static_cast<double>(info.node_bytes) / triangles;
    double least = INFINITY;
    for (const peers::Peer* peer : triangles > 100'000 ? Peers{} : run.colliders()) {
      least = std::min(least, bytes_held(peer->mesh_builder(mesh)) / triangles);
    }
    std::cout << "| " << couple.name << " | " << mesh.triangles.size() << " | "
              << format_number(all) << " | "
              << format_number(bytes_held([&] { return bpa::Tree(input.view()); }) / triangles)
              << " | " << format_number(nodes) << " | "
              << (std::isinf(least) ? "" : format_number(least)) << " | "
              << (all <= 55 && nodes <= 13 ? "met" : "**missed**") << " |" << std::endl;
  }
}

void bench_scaling(Run& run) {
  std::string growth;
  {
    Table table(run, "scaling", "`bpa_build` of ever finer knots, which should be near-linear.");
    for (size_t triangles = 1000; triangles <= (run.quick ? 10'000 : 10'000'000); triangles *= 10) {
      const double time = table.add(std::to_string(triangles) + " triangles",
                                    [&] { return build_row(support::make_knot(triangles), {}); });
      if (time == 0) continue;
      growth += (growth.empty() ? "" : ", ") + format_time(time / static_cast<double>(triangles));
    }
  }
  if (!growth.empty()) std::cout << "A triangle, row by row: " << growth << ".\n";
}

}  // namespace

void bench_builds(Run& run) {
  for_meshes({run,
              "build",
              "`bpa_build` and `bpa_free` of a pair's first mesh, shells included.",
              {{8}, {16}}},
             [&](const Couple& couple) {  // An OBBRSS tree is an OBB tree and more, so it never
                                          // builds faster.
               const Peers lean = without(run.colliders(), "OBBRSS");
               return build_row(couple.a().mesh, lean.empty() ? run.colliders() : lean);
             });
  bench_scaling(run);
  report_memory(run);
  for_meshes({run, "deform", "`bpa_deform` against building afresh.", {{5}}},
             [&](const Couple& couple) {
               const Body& body = couple.a();
               return Row{repeats(body.mesh), our_deform(body), {our_build(bent(body.mesh))}};
             });
  for_meshes(
      {run, "refit", "`bpa_deform` against a refit, up to 100,000 triangles.", {{1, kEachRow}}},
      [&](const Couple& couple) { return refit_row(couple.a(), run.colliders()); });
}

}  // namespace bench
