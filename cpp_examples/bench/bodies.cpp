#include "bench/bodies.hpp"

#include "support/read_mesh.hpp"

namespace bench {
namespace {

using peers::Pair;
using peers::Transform;

// Of the smaller diagonal: what the peers' iterations may leave of a distance.
constexpr double kPeerTolerance = 1e-4;

LazyBody generated(const std::function<Mesh()>& make) {
  return lazy([make] { return Body(make()); });
}

Couple from_files(const std::string& name, const std::string& folder, const std::string& a,
                  const std::string& b) {
  return {name, generated([=] { return support::read_mesh(folder + a); }),
          generated([=] { return support::read_mesh(folder + b); })};
}

std::vector<Couple> list_couples(const Run& run) {
  std::vector<Couple> all;
  if (const std::string data = run.data_folder + "/"; !run.data_folder.empty()) {
    all = {from_files("panda links", data, "links/link3.stl", "links/hand.stl"),
           from_files("ur5 links", data, "links/forearm.stl", "links/upperarm.stl"),
           from_files("fcl env and rob", data, "fcl/env.obj", "fcl/rob.obj"),
           from_files("z1 cad", data, "cad/z1_Link01.STL", "cad/z1_GripperStator.STL"),
           from_files("shelves and mug", data, "scenes/shelves.stl", "scenes/mug.stl"),
           from_files("cupboard and mug", data, "scenes/cupboard.stl", "scenes/mug.stl")};
  }
  all.push_back({"tori", generated([] { return support::make_torus(0.05, 0.02, 400); }),
                 generated([] { return support::make_torus(0.04, 0.025, 200); })});
  const LazyBody tube = generated([] { return support::make_sliver_tube(); });
  all.push_back({"slivers", tube, tube});
  if (run.quick) return all;
  const LazyBody knot = generated([] { return support::make_knot(1'000'000); });
  all.push_back({"million", knot, generated([] { return support::make_knot(10'000); })});
  if (run.robot_folder.empty()) return all;
  const std::string robots = run.robot_folder + "/example-robot-data/robots/";
  all.push_back(from_files("held-out g1", robots + "g1_description/meshes/", "left_knee_link.STL",
                           "left_rubber_hand.STL"));
  all.push_back(from_files("talos", robots + "talos_data/meshes/", "arm/arm_1.stl",
                           "gripper/inner_double.STL"));
  all.push_back(from_files("held-out xarm", robots + "xarm_description/meshes/xarm7/visual/",
                           "link_base.stl", "link4.stl"));
  return all;
}

Verdict verdict(bool same, const std::function<bool()>& excused) {
  return same ? Verdict::same : excused() ? Verdict::excused : Verdict::differs;
}

Contender our_distance(const Poses& poses, uint32_t flags) {
  return {"bpa", [=, a = poses.a.tree.get(), b = poses.b.tree.get()](size_t i) {
            bpa_contact nearest;
            hit(bpa_distance(a, &poses.ours_a, b, &poses.ours_b[i], INFINITY, flags, &nearest));
            return nearest.distance;
          }};
}

Judge judge_distances(const Poses& poses) {
  return [=](size_t i, double ours, double theirs) {
    return verdict(std::abs(ours - theirs) <= kPeerTolerance * poses.size,
                   [&] { return ours <= 0 && poses.excuses_hit(i); });
  };
}

}  // namespace

MeshInput::MeshInput(const Mesh& mesh) : coordinates(mesh.vertices_f32()) {
  for (const auto& corners : mesh.triangles) {
    indices.insert(indices.end(), corners.begin(), corners.end());
  }
}

Body::Body(Mesh source)
    : mesh(std::move(source)),
      make_shape_([](const peers::Peer& peer, const Mesh& own) { return peer.mesh(own); }) {
  const Vec3 centre = mesh.bounds().centre();
  for (Vec3& vertex : mesh.vertices) vertex = vertex - centre;
  mesh.round_to_f32();
  bounds = mesh.bounds();
  tree = bpa::Tree(MeshInput(mesh).view());
}

Body::Body(peers::Primitive kind, Vec3 sizes)
    : mesh{{Vec3{}}, {}},
      tree(peers::to_bpa(kind, sizes)),
      bounds{-sizes, sizes},
      is_halfspace(kind == peers::Primitive::halfspace),
      make_shape_(
          [=](const peers::Peer& peer, const Mesh&) { return peer.primitive(kind, sizes); }) {
  if (is_halfspace) return;
  const bpa_info info = tree.info();
  bounds = {support::to_vec3(info.min), support::to_vec3(info.max)};
}

Body::Body(const std::vector<Vec3>& cloud, double resolution)
    : make_shape_([=](const peers::Peer& peer, const Mesh&) {
        return peer.octree_builder(cloud, resolution)();
      }) {
  std::vector<double> half_sides;
  for (const auto& [centre, half_side] : peers::fcl_voxels(shape(arbiter()))) {
    mesh.vertices.push_back(centre);
    half_sides.push_back(half_side);
  }
  bounds = mesh.bounds();
  tree = bpa::Tree(bpa_cloud{mesh.vertices.data(), mesh.vertices.size(), 0, half_sides.data(), 0,
                             BPA_VERTEX_F64, BPA_CLOUD_CUBES});
}

const bpa_tree* Body::surface() const {
  if (mesh.triangles.empty()) return tree;
  if (!surface_.get()) surface_ = bpa::Tree(MeshInput(mesh).view(BPA_MESH_SURFACE));
  return surface_;
}

const peers::Shape& Body::shape(const peers::Peer& peer) const {
  peers::Shape& made = shapes_[&peer];
  if (!made) made = make_shape_(peer, mesh);
  return made;
}

LazyBody lazy(std::function<Body()> make) {
  return [make = std::move(make), body = std::make_shared<std::optional<Body>>()]() -> const Body& {
    if (!*body) body->emplace(make());
    return **body;
  };
}

const std::vector<Couple>& mesh_couples(const Run& run) {
  static const std::vector<Couple> couples = list_couples(run);
  return couples;
}

const Couple& link_couple(const Run& run) { return mesh_couples(run).front(); }

std::vector<Vec3> depth_frame(int width, int height) {
  support::Random random(5);
  std::vector<Vec3> points;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const double x = 1.2 * column / width - 0.6, y = 0.9 * row / height - 0.45;
      const double heap = std::max(0.0, std::sin(14 * x) * std::sin(17 * y) - 0.4);
      const double depth = std::min(2.0, 0.7 / (y + 0.5)) * (1 - 0.3 * heap);
      points.push_back(Vec3{x, y, 1} * (depth + 0.001 * random.normal()));
    }
  }
  return points;
}

Poses::Poses(const Body& first, const Body& second)
    : a(first),
      b(second),
      size(std::min(a.bounds.diagonal(), b.bounds.diagonal())),
      pose_a(support::Random(1).pose(size)),
      ours_a(peers::to_bpa(pose_a)) {}

void Poses::add(const Pose& pose) {
  poses_b.push_back(pose);
  ours_b.push_back(peers::to_bpa(pose));
}

Poses Poses::spread(const Couple& couple, size_t count) {
  Poses poses(couple.a(), couple.b());
  support::Random random(2);
  const auto [low, high] = poses.a.bounds;
  const double reach = poses.b.bounds.diagonal() / 2;
  while (poses.count() < count) {
    Pose pose{{}, random.rotation()};
    for (int axis = 0; axis < 3; ++axis) {
      pose.position[axis] = random.uniform(low[axis] - reach, high[axis] + reach);
    }
    poses.add(poses.pose_a * pose);
  }
  return poses;
}

Poses Poses::at(Gap gap, const Couple& couple, size_t count, double margin) {
  Poses poses(couple.a(), couple.b());
  support::Random random(3);
  const auto hits = [&](const Pose& pose) {
    return bpa::query(poses.a.tree, poses.ours_a, poses.b.tree, peers::to_bpa(pose),
                      margin * poses.size);
  };
  const auto any_point = [&](const Body& body) {
    return body.mesh.vertices[random.below(body.mesh.vertices.size())];
  };
  const double reach = 2 * (poses.a.bounds.diagonal() + poses.b.bounds.diagonal());
  const int halvings = static_cast<int>(std::log2(reach / (1e-4 * poses.size))) + 1;
  while (poses.count() < count) {
    // Start with a point in common, and pull b away in any direction until it comes free.
    const Vec3 point_a = any_point(poses.a), point_b = any_point(poses.b);
    const support::Rotation rotation = random.rotation();
    const Pose touching{poses.pose_a * point_a - rotation * point_b, rotation};
    const Vec3 away = random.direction();
    const Pose far = shifted(touching, away * reach);
    if (hits(far)) continue;
    poses.add(shifted(support::bisect_contact(touching, far, halvings, hits),
                      away * (poses.size * random.uniform(gap.least, gap.most))));
  }
  return poses;
}

bool Poses::excuses_hit(size_t i, double margin) const {
  const bpa_tree *shell_a = a.surface(), *shell_b = b.surface();
  if (!bpa::query(shell_a, ours_a, shell_b, ours_b[i], margin)) return true;
  const peers::Peer& fcl = arbiter();
  const auto pair = fcl.pair(a.shape(fcl), b.shape(fcl));
  if (a.is_halfspace) {
    // FCL has no distance to one, so lower b into it.
    const Pose lowered = shifted(poses_b[i], pose_a.rotation * Vec3{0, 0, -2e-6 * size});
    return pair->collide(fcl.transform(pose_a), fcl.transform(lowered));
  }
  return pair->within(fcl.transform(pose_a), fcl.transform(poses_b[i]),
                      margin + kPeerTolerance * size);
}

Contender our_query(const Poses& poses, double margin) {
  return {"bpa", [=, a = poses.a.tree.get(), b = poses.b.tree.get()](size_t i) {
            return hit(bpa_query(a, &poses.ours_a, b, &poses.ours_b[i], margin));
          }};
}

Row query_row(const Poses& poses, const Peers& rivals, double margin) {
  const auto ask = [=](Pair& pair, const Transform& a, const Transform& b) {
    return margin > 0 ? pair.within(a, b, margin) : pair.collide(a, b);
  };
  return {poses.count(), our_query(poses, margin), ask_peers(rivals, poses, ask),
          [=](size_t i, double ours, double theirs) {
            return verdict(ours == theirs,
                           [&] { return ours > 0 && poses.excuses_hit(i, margin); });
          }};
}

Row distance_row(const Poses& poses, const Peers& rivals) {
  const auto ask = [](Pair& pair, const Transform& a, const Transform& b) {
    return pair.distance(a, b, std::numeric_limits<double>::max());
  };
  return {poses.count(), our_distance(poses, 0), ask_peers(rivals, poses, ask),
          judge_distances(poses)};
}

Row depth_row(const Poses& poses, const Peers& rivals) {
  const auto ask = [](Pair& pair, const Transform& a, const Transform& b) {
    return pair.signed_distance(a, b);
  };
  return {poses.count(), our_distance(poses, BPA_SIGNED), ask_peers(rivals, poses, ask),
          judge_distances(poses)};
}

}  // namespace bench
