#include "shapes.hpp"

#include <mutex>
#include <stdexcept>
#include <unordered_map>
#include <vector>

#include "core/nearby.hpp"

namespace bpa_moveit {
namespace {

// In metres, of a plane that the robot carries.
constexpr double kCarriedPlaneSide = 2000;

template <class T>
const T& as(const shapes::Shape& shape) {
  return static_cast<const T&>(shape);
}

// FCL's plugin reads a plane as a x + b y + c z = d, and so must a scene that was set up with it.
Eigen::Hyperplane<double, 3> plane_of(const shapes::Plane& plane) {
  Eigen::Hyperplane<double, 3> out(Vector3d(plane.a, plane.b, plane.c), -plane.d);
  out.normalize();
  if (!out.coeffs().allFinite())
    throw std::invalid_argument("a plane has no normal, or is not finite");
  return out;
}

bpa::Tree tree_of(const shapes::Shape& shape, const Recipe& recipe) {
  switch (shape.type) {
    case shapes::SPHERE:
      return bpa::Tree::sphere(as<shapes::Sphere>(shape).radius);
    case shapes::BOX: {
      const double* size = as<shapes::Box>(shape).size;
      return bpa::Tree::box(size[0], size[1], size[2]);
    }
    case shapes::CYLINDER:
      return bpa::Tree::cylinder(as<shapes::Cylinder>(shape).radius,
                                 as<shapes::Cylinder>(shape).length);
    case shapes::CONE:
      return bpa::Tree::cone(as<shapes::Cone>(shape).radius, as<shapes::Cone>(shape).length);
    case shapes::MESH: {
      const auto& mesh = as<shapes::Mesh>(shape);
      return bpa::Tree(bpa_mesh{mesh.vertices, mesh.vertex_count, 0, mesh.triangles,
                                mesh.triangle_count, BPA_VERTEX_F64,
                                recipe.is_solid ? 0u : BPA_MESH_SURFACE});
    }
    default:
      throw std::invalid_argument("a shape is of no known type");
  }
}

std::shared_ptr<const Shape> build(const shapes::Shape& source, const Recipe& recipe) {
  if (recipe.scale == 1 && recipe.padding == 0) return shape_of(tree_of(source, recipe));
  const std::unique_ptr<shapes::Shape> grown(source.clone());
  if (auto* mesh = dynamic_cast<shapes::Mesh*>(grown.get())) {
    // Padding follows the normals, which a mesh that was filled in by hand lacks.
    mesh->computeTriangleNormals();
    mesh->computeVertexNormals();
  }
  grown->scaleAndPadd(recipe.scale, recipe.padding);
  return shape_of(tree_of(*grown, recipe));
}

class MeshCache {
 public:
  std::shared_ptr<const Shape> get(const shapes::ShapeConstPtr& source, const Recipe& recipe) {
    if (auto known = find(source, recipe)) return known;
    auto shape = build(*source, recipe);
    const std::lock_guard lock(mutex_);
    if (++builds_since_sweep_ > meshes_.size() / kSweepShare) sweep();
    Built& built = meshes_[source];
    if (built.size() == kMaxRecipes) built.erase(built.begin());
    built.emplace_back(recipe, shape);
    return shape;
  }

 private:
  using Built = std::vector<std::pair<Recipe, std::shared_ptr<const Shape>>>;
  static constexpr size_t kMaxRecipes = 8;
  // Sweeps stay this rare, so that their cost for each build is constant.
  static constexpr size_t kSweepShare = 32;

  std::shared_ptr<const Shape> find(const shapes::ShapeConstPtr& source, const Recipe& recipe) {
    const std::lock_guard lock(mutex_);
    if (const auto mesh = meshes_.find(source); mesh != meshes_.end()) {
      for (const auto& [known, shape] : mesh->second) {
        if (known == recipe) return shape;
      }
    }
    return nullptr;
  }

  void sweep() {
    builds_since_sweep_ = 0;
    for (auto mesh = meshes_.begin(); mesh != meshes_.end();) {
      mesh = mesh->first.use_count() == 1 ? meshes_.erase(mesh) : std::next(mesh);
    }
  }

  std::mutex mutex_;
  // It owns its keys, because MoveIt resizes a shape in place if it has no other owner.
  std::unordered_map<shapes::ShapeConstPtr, Built> meshes_;
  size_t builds_since_sweep_ = 0;
};

}  // namespace

std::shared_ptr<const Shape> world_shape(const shapes::ShapeConstPtr& source,
                                         const Recipe& recipe) {
  if (!source) throw std::invalid_argument("a shape is null");
  switch (source->type) {
    case shapes::PLANE:
      return std::make_shared<Shape>(Shape{{}, {}, plane_of(as<shapes::Plane>(*source)), {}});
    case shapes::OCTREE: {
      const auto& octree = as<shapes::OcTree>(*source).octree;
      return octree ? std::make_shared<Shape>(Shape{{}, {}, {}, octree}) : nullptr;
    }
    case shapes::MESH: {
      // Never destroyed: at exit, the libraries that made its keys may be gone.
      static MeshCache& cache = *new MeshCache;
      return as<shapes::Mesh>(*source).triangle_count > 0 ? cache.get(source, recipe) : nullptr;
    }
    default:
      return build(*source, recipe);
  }
}

std::shared_ptr<const Shape> robot_shape(const shapes::ShapeConstPtr& source,
                                         const Recipe& recipe) {
  auto shape = world_shape(source, recipe);
  if (!shape || shape->tree) return shape;
  if (shape->octree) return shape_of(voxels_of(*shape->octree));
  const PlacedTree square = square_of(*shape->plane, Vector3d::Zero(), kCarriedPlaneSide);
  return shape_of(bpa::Tree::group({square.tree}, {square.pose}));
}

}  // namespace bpa_moveit
