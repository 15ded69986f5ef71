#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/continuous_collision.h>
#include <fcl/narrowphase/detail/conservative_advancement_func_matrix.h>
#include <fcl/narrowphase/distance.h>

#include "support/peers/adapter.hpp"

namespace peers {
namespace {

struct Fcl {
  using Pose = fcl::Transform3d;
  using Object = fcl::CollisionObjectd;
  using Geometry = fcl::CollisionGeometryd;
  using Tree = fcl::DynamicAABBTreeCollisionManagerd;
  using Triangle = fcl::Triangle;
  using OcTree = fcl::OcTreed;
  using Sphere = fcl::Sphered;
  using Box = fcl::Boxd;
  using Capsule = fcl::Capsuled;
  using Cylinder = fcl::Cylinderd;
  using Cone = fcl::Coned;
  using Ellipsoid = fcl::Ellipsoidd;
  using Halfspace = fcl::Halfspaced;
  class Narrow;
  class Pair;

  static void set(Pose& pose, const Eigen::Matrix3d& rotation, const Eigen::Vector3d& position) {
    pose.linear() = rotation;
    pose.translation() = position;
  }

  template <class Visit>
  static void visit_overlaps(const Tree& tree, Object& query, Visit& visit) {
    tree.collide(&query, &visit, [](Object* a, Object* b, void* user) {
      return (*static_cast<Visit*>(user))(a, b);
    });
  }

  template <class Visit>
  static void visit_nearest(const Tree& tree, Object& query, Visit& visit) {
    tree.distance(&query, &visit, [](Object* a, Object* b, void* user, double& limit) {
      return (*static_cast<Visit*>(user))(a, b, limit);
    });
  }

  fcl::GJKSolverType solver;
};

class Fcl::Narrow {
 public:
  explicit Narrow(const Fcl& library) {
    touch.gjk_solver_type = gap.gjk_solver_type = library.solver;
  }

  bool collide(const Object& a, const Object& b) {
    touched.clear();
    return fcl::collide(&a, &b, touch, touched) > 0;
  }

  double distance(const Object& a, const Object& b, double limit) {
    fcl::distance(&a, &b, gap, start_at(limit));
    return std::max(0.0, nearest.min_distance);
  }

 protected:
  fcl::DistanceResultd& start_at(double limit) {
    nearest.clear();
    nearest.min_distance = limit;
    return nearest;
  }

  fcl::CollisionRequestd touch;
  fcl::CollisionResultd touched;
  fcl::DistanceRequestd gap;
  fcl::DistanceResultd nearest;
};

class Fcl::Pair final : public peers::Pair, Fcl::Narrow {
 public:
  Pair(const Fcl& library, const Object& a, const Object& b)
      : Narrow(library), a_(a.collisionGeometry()), b_(b.collisionGeometry()) {}

  bool collide(const Transform& a, const Transform& b) override { return run(a, b, touch) > 0; }

  bool within(const Transform& a, const Transform& b, double margin) override {
    return distance(a, b, std::nextafter(margin, INFINITY)) <= margin;
  }

  double distance(const Transform& a, const Transform& b, double limit) override {
    fcl::distance(a_.get(), native<Fcl>(a), b_.get(), native<Fcl>(b), gap, start_at(limit));
    return std::max(0.0, nearest.min_distance);
  }

  // A contact's depth: FCL's own signed distance throws on many ordinary overlaps.
  double signed_distance(const Transform& a, const Transform& b) override {
    if (run(a, b, with_contacts(1)) > 0) return -std::abs(touched.getContact(0).penetration_depth);
    return distance(a, b, INFINITY);
  }

  size_t count_contacts(const Transform& a, const Transform& b) override {
    return run(a, b, with_contacts(std::numeric_limits<size_t>::max()));
  }

 private:
  fcl::CollisionRequestd with_contacts(size_t most) const {
    auto request = touch;
    request.num_max_contacts = most;
    request.enable_contact = true;
    return request;
  }

  size_t run(const Transform& a, const Transform& b, const fcl::CollisionRequestd& request) {
    touched.clear();
    return fcl::collide(a_.get(), native<Fcl>(a), b_.get(), native<Fcl>(b), request, touched);
  }

  std::shared_ptr<const Geometry> a_, b_;
};

template <class Bound>
std::unique_ptr<Peer> make(const std::string& name, Solver solver) {
  using Made = PeerOf<Fcl, fcl::BVHModel<Bound>>;
  if (solver == Solver::own) return std::make_unique<Made>(name + " own GJK", Fcl{fcl::GST_INDEP});
  return std::make_unique<Made>(name, Fcl{fcl::GST_LIBCCD});
}

const Fcl::Geometry* geometry(const Shape& shape) {
  return object<Fcl>(shape).collisionGeometry().get();
}

}  // namespace

Transform Peer::transform(const support::Pose& pose) const {
  const auto [x, y, z, w] = pose.rotation;
  const double position[] = {pose.position.x, pose.position.y, pose.position.z};
  const Eigen::Matrix<double, 3, 3, Eigen::RowMajor> rotation =
      Eigen::Quaterniond(w, x, y, z).normalized().toRotationMatrix();
  return transform(rotation.data(), position);
}

std::unique_ptr<Peer> fcl(Volume volume, Solver solver) {
  if (volume == Volume::obb) return make<fcl::OBBd>("FCL OBB", solver);
  if (volume == Volume::rss) return make<fcl::RSSd>("FCL RSS", solver);
  return make<fcl::OBBRSSd>("FCL OBBRSS", solver);
}

std::optional<double> fcl_first_contact(const Shape& a, const Transform& from_a,
                                        const Transform& to_a, const Shape& b,
                                        const Transform& from_b, const Transform& to_b) {
  using Model = fcl::BVHModel<fcl::OBBRSSd>;
  using Node = fcl::detail::MeshConservativeAdvancementTraversalNodeOBBRSS<double>;
  const fcl::InterpMotion<double> motion_a(native<Fcl>(from_a), native<Fcl>(to_a)),
      motion_b(native<Fcl>(from_b), native<Fcl>(to_b));
  fcl::CollisionResultd result;
  double time = 0;
  // fcl::continuousCollide never reaches this routine, and rebuilds both trees at every step.
  const bool hit = fcl::detail::conservativeAdvancementMeshOriented<fcl::OBBRSSd, Node>(
      dynamic_cast<const Model&>(*geometry(a)), &motion_a, dynamic_cast<const Model&>(*geometry(b)),
      &motion_b, {}, result, time);
  return hit ? std::optional(time) : std::nullopt;
}

std::vector<Voxel> fcl_voxels(const Shape& octree) {
  std::vector<Voxel> voxels;
  for (const auto& box : dynamic_cast<const Fcl::OcTree&>(*geometry(octree)).toBoxes()) {
    voxels.push_back({{box[0], box[1], box[2]}, box[3] / 2});
  }
  return voxels;
}

}  // namespace peers
