// One body, as the library, the reference and FCL each hold it.
#pragma once

#include <memory>

#include "harness/case.hpp"
#include "harness/reference/body.hpp"
#include "support/mesh.hpp"
#include "support/peers/peers.hpp"

namespace harness {

using Tree = std::shared_ptr<bpa_tree>;

struct Specimen {
  std::string name;
  Tree tree;
  reference::Body body;
  support::Box bounds;
  // Bounds the coordinates that went into the body, which in a group may have cancelled.
  double coordinate = 0;
  // How far out the reference may be on the thinnest triangles, whose planes are ill defined.
  double blur = 0;
  bool convex = false;
  // Null where FCL has no such shape, or cannot bear it.
  peers::Shape fcl;

  bool empty() const { return body.parts.empty(); }
  bool finite() const { return empty() || body.parts[0].kind != reference::Kind::kHalfSpace; }
  // These two are 0 for a half-space and for an empty cloud.
  double diagonal() const { return finite() && !empty() ? bounds.diagonal() : 0; }
  Vec3 centre() const { return finite() && !empty() ? bounds.centre() : Vec3{}; }
};

// The half-space is last, so that a draw can leave it out.
enum class Shape {
  kMesh,
  kSphere,
  kBox,
  kCapsule,
  kCylinder,
  kCone,
  kEllipsoid,
  kField,
  kCloud,
  kGroup,
  kHalfSpace
};
constexpr size_t kFiniteShapes = 10, kShapes = 11;

// Small meshes, in the order closed, open, flat.
enum class Form { kBox, kBall, kTorus, kKnot, kSlivers, kHollow, kPieces, kSoup, kBroken, kFlat };
constexpr size_t kForms = 10;

support::Mesh make_form(Form form, double size, Random& random);
inline bool is_closed(Form form) { return form < Form::kSoup; }

// Takes f32 vertices if they hold the mesh exactly.
Specimen mesh_specimen(const std::string& name, const support::Mesh& mesh, bool solid);
Specimen deformed(const Specimen& original, const support::Mesh& moved);

// About `size` across. An `awkward` one may have sides of zero, or far shorter than the others.
Specimen random_specimen(Shape shape, double size, Random& random, bool awkward = false);
Specimen random_mesh(Form form, double size, Random& random);

const peers::Peer& fcl();

// Throws the library's message on an error. Otherwise, whether the status is BPA_HIT.
bool checked(int32_t status);

}  // namespace harness
