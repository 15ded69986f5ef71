// FCL and Coal behind one plain interface, so that their headers are compiled once.
// Poses and meshes are converted ahead of a query, which then costs a peer only its own work.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/mesh.hpp"

namespace peers {

using support::Mesh;
using support::Vec3;

// A pose in one library's own type. Every FCL peer reads those of any other; so with Coal.
struct Transform {
  alignas(16) unsigned char native[128];
};

// Geometry, for the peer that made it only.
using Shape = std::shared_ptr<void>;

// Sizes are in the order of the bpa_build_* calls.
enum class Primitive { sphere, box, capsule, cylinder, cone, halfspace, ellipsoid };

// Two shapes with their requests and results set up once. For one thread at a time.
class Pair {
 public:
  virtual ~Pair() = default;
  virtual bool collide(const Transform& a, const Transform& b) = 0;
  // FCL has no margin, so it answers by distance.
  virtual bool within(const Transform& a, const Transform& b, double margin) = 0;
  // 0 on a hit. The search stops at `limit`, which it returns if nothing is nearer.
  virtual double distance(const Transform& a, const Transform& b, double limit) = 0;
  // Minus the depth on a hit: for meshes, that of some pair of triangles.
  virtual double signed_distance(const Transform& a, const Transform& b) = 0;
  virtual size_t count_contacts(const Transform& a, const Transform& b) = 0;
};

// A dynamic AABB tree of bodies at rest, and a few movers that each query places anew.
class Manager {
 public:
  virtual ~Manager() = default;
  virtual size_t add(const Shape& shape, const Transform& pose) = 0;
  virtual void add_mover(const Shape& shape) = 0;
  // Builds the whole tree afresh, which gives a better one than single additions do.
  virtual void rebuild() = 0;
  virtual void move(size_t body, const Transform& pose) = 0;
  virtual void remove(size_t body) = 0;
  // Each takes one pose a mover, and tests the movers against the rest and each other.
  virtual bool collide(const Transform* movers) = 0;
  virtual size_t count_pairs(const Transform* movers) = 0;
  virtual double distance(const Transform* movers) = 0;
};

class Peer {
 public:
  virtual ~Peer() = default;
  virtual std::string name() const = 0;

  // `rotation` is row by row.
  virtual Transform transform(const double rotation[9], const double position[3]) const = 0;
  Transform transform(const support::Pose& pose) const;

  // The builders convert their input now and do the peer's work each time they are called.
  virtual std::function<Shape()> mesh_builder(const Mesh& mesh) const = 0;
  virtual std::function<void()> mesh_refitter(const Shape& mesh,
                                              const std::vector<Vec3>& vertices) const = 0;
  // Marks each point's voxel, with no ray casting: OctoMap's fastest way to a usable map.
  virtual std::function<Shape()> octree_builder(const std::vector<Vec3>& points,
                                                double resolution) const = 0;
  Shape mesh(const Mesh& mesh) const { return mesh_builder(mesh)(); }
  virtual Shape primitive(Primitive kind, Vec3 sizes) const = 0;

  virtual std::unique_ptr<Pair> pair(const Shape& a, const Shape& b) const = 0;
  virtual std::unique_ptr<Manager> manager() const = 0;
};

// OBB trees answer no distances.
enum class Volume { obbrss, obb, rss };
// FCL's two narrow phases for primitives.
enum class Solver { libccd, own };

std::unique_ptr<Peer> fcl(Volume volume = Volume::obbrss, Solver solver = Solver::libccd);
// In the CMake target peer_coal.
std::unique_ptr<Peer> coal(Volume volume = Volume::obbrss);
// Coal's Convex, which takes each mesh for its hull, with each of GJK's variants and first guesses.
// A guess kept from the last query is left out, as no two poses of a row are related.
std::vector<std::unique_ptr<Peer>> coal_convex();
Mesh coal_hull(const Mesh& mesh);
// For any Coal peer. Coal puts the middle of the grid at the origin.
Shape coal_height_field(const support::Field& field);

// FCL's conservative advancement of two OBBRSS meshes, along a straight line and a steady turn.
std::optional<double> fcl_first_contact(const Shape& a, const Transform& from_a,
                                        const Transform& to_a, const Shape& b,
                                        const Transform& from_b, const Transform& to_b);

struct Voxel {
  Vec3 centre;
  double half_side;
};
// The occupied leaves of an octree that an FCL peer built.
std::vector<Voxel> fcl_voxels(const Shape& octree);

}  // namespace peers
