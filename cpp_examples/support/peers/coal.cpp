#include <coal/BVH/BVH_model.h>
#include <coal/broadphase/broadphase_dynamic_AABB_tree.h>
#include <coal/collision.h>
#include <coal/distance.h>
#include <coal/hfield.h>
#include <coal/octree.h>
#include <coal/shape/convex.h>

#include "support/peers/adapter.hpp"

namespace peers {
namespace {

struct Coal {
  using Pose = coal::Transform3s;
  using Object = coal::CollisionObject;
  using Geometry = coal::CollisionGeometry;
  using Tree = coal::DynamicAABBTreeCollisionManager;
  using Triangle = coal::Triangle;
  using OcTree = coal::OcTree;
  using Sphere = coal::Sphere;
  using Box = coal::Box;
  using Capsule = coal::Capsule;
  using Cylinder = coal::Cylinder;
  using Cone = coal::Cone;
  using Ellipsoid = coal::Ellipsoid;
  using Halfspace = coal::Halfspace;
  class Narrow;
  class Pair;

  void tune(coal::QueryRequest& request) const {
    request.gjk_variant = variant;
    request.gjk_initial_guess = guess;
  }
  coal::GJKVariant variant = coal::GJKVariant::DefaultGJK;
  coal::GJKInitialGuess guess = coal::GJKInitialGuess::DefaultGuess;

  static void set(Pose& pose, const Eigen::Matrix3d& rotation, const Eigen::Vector3d& position) {
    pose.setTransform(rotation, position);
  }

  template <class Visit>
  static void visit_overlaps(const Tree& tree, Object& query, Visit& visit) {
    struct Callback : coal::CollisionCallBackBase {
      bool collide(Object* a, Object* b) override { return (*call)(a, b); }
      Visit* call;
    } callback;
    callback.call = &visit;
    tree.collide(&query, &callback);
  }

  template <class Visit>
  static void visit_nearest(const Tree& tree, Object& query, Visit& visit) {
    struct Callback : coal::DistanceCallBackBase {
      bool distance(Object* a, Object* b, double& limit) override { return (*call)(a, b, limit); }
      Visit* call;
    } callback;
    callback.call = &visit;
    tree.distance(&query, &callback);
  }
};

class Coal::Narrow {
 public:
  explicit Narrow(const Coal& library) {
    library.tune(touch);
    library.tune(gap);
    touch.enable_contact = false;
    // Lets GJK stop at the first separating plane.
    touch.distance_upper_bound = touch.break_distance = 0;
    gap.enable_signed_distance = false;
  }

  bool collide(const Object& a, const Object& b) {
    touched.clear();
    return coal::collide(&a, &b, touch, touched) > 0;
  }

  double distance(const Object& a, const Object& b, double limit) {
    coal::distance(&a, &b, gap, start_at(limit));
    return std::clamp(nearest.min_distance, 0.0, limit);
  }

 protected:
  coal::DistanceResult& start_at(double limit) {
    nearest.clear();
    nearest.min_distance = limit;
    return nearest;
  }

  coal::CollisionRequest touch;
  coal::CollisionResult touched;
  coal::DistanceRequest gap;
  coal::DistanceResult nearest;
};

class Coal::Pair final : public peers::Pair, Coal::Narrow {
 public:
  Pair(const Coal& library, const Object& a, const Object& b)
      : Narrow(library),
        a_(a.collisionGeometry()),
        b_(b.collisionGeometry()),
        collision_(a_.get(), b_.get()) {
    library.tune(signed_gap_);
    contacts_.num_max_contacts = std::numeric_limits<size_t>::max();
  }

  bool collide(const Transform& a, const Transform& b) override { return within(a, b, 0); }

  bool within(const Transform& a, const Transform& b, double margin) override {
    touch.security_margin = touch.distance_upper_bound = margin;
    return run(a, b, touch) > 0;
  }

  double distance(const Transform& a, const Transform& b, double limit) override {
    return std::clamp(measure(a, b, gap, limit), 0.0, limit);
  }

  double signed_distance(const Transform& a, const Transform& b) override {
    return measure(a, b, signed_gap_, std::numeric_limits<double>::max());
  }

  size_t count_contacts(const Transform& a, const Transform& b) override {
    return run(a, b, contacts_);
  }

 private:
  size_t run(const Transform& a, const Transform& b, const coal::CollisionRequest& request) {
    touched.clear();
    return collision_(native<Coal>(a), native<Coal>(b), request, touched);
  }

  double measure(const Transform& a, const Transform& b, const coal::DistanceRequest& request,
                 double limit) {
    // Made late, as it throws for a pair of shapes that has no distance.
    if (!distance_) distance_.emplace(a_.get(), b_.get());
    return (*distance_)(native<Coal>(a), native<Coal>(b), request, start_at(limit));
  }

  std::shared_ptr<const Geometry> a_, b_;
  coal::CollisionRequest contacts_;
  coal::DistanceRequest signed_gap_;
  coal::ComputeCollision collision_;
  std::optional<coal::ComputeDistance> distance_;
};

// Coal climbs along a hull's edges to its support points.
class ConvexPeer final : public PeerOf<Coal, coal::BVHModel<coal::OBBRSS>> {
 public:
  using PeerOf::PeerOf;

  static std::shared_ptr<coal::ConvexBase> hull(const Mesh& mesh) {
    const auto points = vectors(mesh.vertices);
    return std::shared_ptr<coal::ConvexBase>(
        coal::ConvexBase::convexHull(points.data(), points.size(), /*keepTriangles=*/true, "Qt"));
  }

  std::function<Shape()> mesh_builder(const Mesh& mesh) const override {
    return [mesh] { return wrap(hull(mesh)); };
  }
};

}  // namespace

Mesh coal_hull(const Mesh& mesh) {
  const auto hull = std::static_pointer_cast<coal::Convex<coal::Triangle>>(ConvexPeer::hull(mesh));
  Mesh result;
  for (const auto& point : *hull->points) result.vertices.push_back(support::to_vec3(point.data()));
  for (const coal::Triangle& face : *hull->polygons) {
    result.triangles.push_back({uint32_t(face[0]), uint32_t(face[1]), uint32_t(face[2])});
  }
  return result;
}

Shape coal_height_field(const support::Field& field) {
  using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Map<const Rows> heights(field.heights.data(), Eigen::Index(field.rows()),
                                       Eigen::Index(field.columns));
  const Vec3 far = field.top(field.columns - 1, field.rows() - 1);
  // Coal's rows go down y. So reversed, its cells are cut as ours are.
  return std::make_shared<Coal::Object>(std::make_shared<coal::HeightField<coal::AABB>>(
      far.x, far.y, heights.colwise().reverse(), field.floor));
}

std::vector<std::unique_ptr<Peer>> coal_convex() {
  using coal::GJKInitialGuess, coal::GJKVariant;
  std::vector<std::unique_ptr<Peer>> all;
  for (const auto& [name, variant] : {std::pair{"Coal Convex", GJKVariant::DefaultGJK},
                                      {"Coal Convex Nesterov", GJKVariant::NesterovAcceleration},
                                      {"Coal Convex Polyak", GJKVariant::PolyakAcceleration}}) {
    all.push_back(std::make_unique<ConvexPeer>(name, Coal{variant}));
    all.push_back(
        std::make_unique<ConvexPeer>(std::string(name) + ", from the boxes",
                                     Coal{variant, GJKInitialGuess::BoundingVolumeGuess}));
  }
  return all;
}

std::unique_ptr<Peer> coal(Volume volume) {
  if (volume == Volume::obb) {
    return std::make_unique<PeerOf<Coal, coal::BVHModel<coal::OBB>>>("Coal OBB", Coal{});
  }
  if (volume == Volume::rss) {
    return std::make_unique<PeerOf<Coal, coal::BVHModel<coal::RSS>>>("Coal RSS", Coal{});
  }
  return std::make_unique<PeerOf<Coal, coal::BVHModel<coal::OBBRSS>>>("Coal OBBRSS", Coal{});
}

}  // namespace peers
