// The shapes that are timed, in libbpa and in each peer, and poses for pairs of them.
#pragma once

#include "bench/report.hpp"
#include "bpa.hpp"
#include "support/peers/to_bpa.hpp"
#include "support/random.hpp"

namespace bench {

using support::Mesh;
using support::Pose;
using support::Vec3;

// A mesh as most programs hand it over: packed f32.
struct MeshInput {
  explicit MeshInput(const Mesh& mesh);
  bpa_mesh view(uint32_t flags = 0) const { return bpa::mesh(coordinates, indices, flags); }

  std::vector<float> coordinates;
  std::vector<uint32_t> indices;
};

class Body {
 public:
  // Centres the mesh, so that turning it about its origin keeps it in place.
  explicit Body(Mesh source);
  Body(peers::Primitive kind, Vec3 sizes);
  // The voxels that the points fall in.
  Body(const std::vector<Vec3>& cloud, double resolution);

  // Built when first asked for. The surface is what the peers take a mesh to be.
  const bpa_tree* surface() const;
  const peers::Shape& shape(const peers::Peer& peer) const;

  Mesh mesh;  // for other shapes, only some points in the body
  bpa::Tree tree;
  support::Box bounds;
  bool is_halfspace = false;

 private:
  std::function<peers::Shape(const peers::Peer&, const Mesh&)> make_shape_;
  mutable bpa::Tree surface_;
  mutable std::map<const peers::Peer*, peers::Shape> shapes_;
};

// Made when first used, so that a run of a few rows starts at once.
using LazyBody = std::function<const Body&()>;
LazyBody lazy(std::function<Body()> make);

struct Couple {
  std::string name;
  LazyBody a, b;
};

// Generated pairs, and those of the folders that the run was given.
const std::vector<Couple>& mesh_couples(const Run& run);
// Two meshes of a few hundred triangles, about 0.2 across.
const Couple& link_couple(const Run& run);

// A camera's view of a sloping floor with heaps on it, and a wall 2 m away, with 1 mm of noise.
std::vector<Vec3> depth_frame(int width, int height);

// Gives the table a row for each couple.
template <class Make>
void for_couples(Table&& table, const std::vector<Couple>& couples, Make make) {
  for (const Couple& couple : couples) table.add(couple.name, [&] { return make(couple); });
}

template <class Make>
void for_meshes(Table&& table, Make make) {
  for_couples(std::move(table), mesh_couples(table.run()), make);
}

// How far b is from touching a, in parts of the smaller diagonal. Below 0 they overlap.
struct Gap {
  double least, most;
};
constexpr Gap kNear{-0.01, 0.01}, kApart{0.01, 0.5}, kOverlapping{-0.05, 0};

// Seeded poses for two bodies.
struct Poses {
  Poses(const Body& first, const Body& second);
  // With b anywhere in or around a's bounds.
  static Poses spread(const Couple& couple, size_t count);
  // With `margin`, also in parts of the smaller diagonal, counted as touching.
  static Poses at(Gap gap, const Couple& couple, size_t count, double margin = 0);

  void add(const Pose& pose);
  size_t count() const { return poses_b.size(); }
  // Whether a hit that the peers miss is containment, or a gap within the tolerance.
  bool excuses_hit(size_t i, double margin = 0) const;

  const Body &a, &b;
  double size;  // the smaller diagonal
  Pose pose_a;
  std::vector<Pose> poses_b;
  bpa_pose ours_a;
  std::vector<bpa_pose> ours_b;
};

// Each peer, answering with `ask(pair, pose_a, pose_b)`.
template <class Ask>
std::vector<Contender> ask_peers(const Peers& all, const Poses& poses, Ask ask) {
  std::vector<Contender> rivals;
  for (const peers::Peer* peer : all) {
    const std::shared_ptr<peers::Pair> pair =
        peer->pair(poses.a.shape(*peer), poses.b.shape(*peer));
    const peers::Transform a = peer->transform(poses.pose_a);
    std::vector<peers::Transform> b;
    for (const Pose& pose : poses.poses_b) b.push_back(peer->transform(pose));
    rivals.emplace_back(peer->name(), [=](size_t i) { return ask(*pair, a, b[i]); });
  }
  return rivals;
}

// A status as an answer. A failed call ends the run.
inline bool hit(int32_t status) { return bpa::check(status); }

Contender our_query(const Poses& poses, double margin = 0);
Row query_row(const Poses& poses, const Peers& rivals, double margin = 0);
Row distance_row(const Poses& poses, const Peers& rivals);
Row depth_row(const Poses& poses, const Peers& rivals);

}  // namespace bench
