// What FCL and its fork Coal still have in common. `Library` names the types of one of them.
#pragma once

#include <octomap/OcTree.h>

#include <Eigen/Core>
#include <limits>
#include <new>
#include <stdexcept>

#include "support/peers/peers.hpp"

namespace peers {

template <class Library>
const auto& native(const Transform& pose) {
  return *std::launder(reinterpret_cast<const typename Library::Pose*>(pose.native));
}

// A Shape points to a collision object, whose constructor has found the geometry's bounds.
template <class Library>
auto& object(const Shape& shape) {
  return *static_cast<typename Library::Object*>(shape.get());
}

template <class Library>
class ManagerOf final : public Manager {
  using Object = typename Library::Object;

 public:
  explicit ManagerOf(const Library& library) : narrow_(library) {}

  size_t add(const Shape& shape, const Transform& pose) override {
    bodies_.push_back(std::make_unique<Object>(object<Library>(shape)));
    place(*bodies_.back(), pose);
    tree_.registerObject(bodies_.back().get());
    return bodies_.size() - 1;
  }

  void add_mover(const Shape& shape) override { movers_.push_back(object<Library>(shape)); }

  void rebuild() override {
    std::vector<Object*> all;
    tree_.getObjects(all);
    tree_.clear();
    tree_.registerObjects(all);
    tree_.setup();
  }

  void move(size_t body, const Transform& pose) override {
    // update() ends in setup(), which walks the whole tree for its height. Queries do not need it.
    tree_.unregisterObject(bodies_[body].get());
    place(*bodies_[body], pose);
    tree_.registerObject(bodies_[body].get());
  }

  void remove(size_t body) override {
    tree_.unregisterObject(bodies_[body].get());
    bodies_[body].reset();
  }

  bool collide(const Transform* movers) override { return count(movers, 1) > 0; }

  size_t count_pairs(const Transform* movers) override {
    return count(movers, std::numeric_limits<size_t>::max());
  }

  double distance(const Transform* poses) override {
    double least = std::numeric_limits<double>::max();
    auto visit = [&](Object* a, Object* b, double& limit) {
      limit = least = narrow_.distance(*a, *b, least);
      return least <= 0;
    };
    for (size_t i = 0; i < movers_.size() && least > 0; ++i) {
      place(movers_[i], poses[i]);
      Library::visit_nearest(tree_, movers_[i], visit);
      for (size_t j = 0; j < i; ++j) {
        if (movers_[i].getAABB().distance(movers_[j].getAABB()) < least) {
          least = narrow_.distance(movers_[i], movers_[j], least);
        }
      }
    }
    return least;
  }

 private:
  static void place(Object& body, const Transform& pose) {
    body.setTransform(native<Library>(pose));
    body.computeAABB();
  }

  size_t count(const Transform* poses, size_t enough) {
    size_t found = 0;
    auto visit = [&](Object* a, Object* b) {
      found += narrow_.collide(*a, *b);
      return found >= enough;
    };
    for (size_t i = 0; i < movers_.size() && found < enough; ++i) {
      place(movers_[i], poses[i]);
      Library::visit_overlaps(tree_, movers_[i], visit);
      for (size_t j = 0; j < i && found < enough; ++j) {
        if (movers_[i].getAABB().overlap(movers_[j].getAABB())) visit(&movers_[i], &movers_[j]);
      }
    }
    return found;
  }

  typename Library::Narrow narrow_;
  std::vector<std::unique_ptr<Object>> bodies_;
  std::vector<Object> movers_;
  typename Library::Tree tree_;
};

template <class Library, class Model>
class PeerOf : public Peer {
 public:
  PeerOf(std::string name, Library library) : name_(std::move(name)), library_(library) {}

  std::string name() const override { return name_; }

  Transform transform(const double rotation[9], const double position[3]) const override {
    static_assert(sizeof(typename Library::Pose) <= sizeof(Transform));
    Transform pose;
    Library::set(*new (pose.native) typename Library::Pose,
                 Eigen::Map<const Eigen::Matrix<double, 3, 3, Eigen::RowMajor>>(rotation),
                 Eigen::Map<const Eigen::Vector3d>(position));
    return pose;
  }

  std::function<Shape()> mesh_builder(const Mesh& mesh) const override {
    std::vector<typename Library::Triangle> faces;
    faces.reserve(mesh.triangles.size());
    for (const auto& [a, b, c] : mesh.triangles) faces.emplace_back(a, b, c);
    return [points = vectors(mesh.vertices), faces = std::move(faces)] {
      auto model = std::make_shared<Model>();
      model->beginModel(faces.size(), points.size());
      model->addSubModel(points, faces);
      if (model->endModel() != 0) throw std::runtime_error("the peer could not build a mesh");
      return wrap(model);
    };
  }

  std::function<void()> mesh_refitter(const Shape& mesh,
                                      const std::vector<Vec3>& vertices) const override {
    auto geometry = object<Library>(mesh).collisionGeometry();
    auto model = std::const_pointer_cast<Model>(std::static_pointer_cast<const Model>(geometry));
    return [model, points = vectors(vertices)] {
      model->beginReplaceModel();
      model->replaceSubModel(points);
      model->endReplaceModel(true, true);
    };
  }

  std::function<Shape()> octree_builder(const std::vector<Vec3>& points,
                                        double resolution) const override {
    std::vector<octomap::point3d> cloud;
    cloud.reserve(points.size());
    for (const auto& [x, y, z] : points) cloud.emplace_back(x, y, z);
    return [cloud = std::move(cloud), resolution] {
      auto map = std::make_shared<octomap::OcTree>(resolution);
      const float occupied = map->getClampingThresMaxLog();
      for (const auto& point : cloud) map->setNodeValue(point, occupied, true);
      map->updateInnerOccupancy();
      return wrap(std::make_shared<typename Library::OcTree>(map));
    };
  }

  Shape primitive(Primitive kind, Vec3 sizes) const override {
    const auto [x, y, z] = sizes;
    switch (kind) {
      case Primitive::sphere:
        return wrap(std::make_shared<typename Library::Sphere>(x));
      case Primitive::box:
        return wrap(std::make_shared<typename Library::Box>(x, y, z));
      case Primitive::capsule:
        return wrap(std::make_shared<typename Library::Capsule>(x, y));
      case Primitive::cylinder:
        return wrap(std::make_shared<typename Library::Cylinder>(x, y));
      case Primitive::cone:
        return wrap(std::make_shared<typename Library::Cone>(x, y));
      case Primitive::ellipsoid:
        return wrap(std::make_shared<typename Library::Ellipsoid>(x, y, z));
      case Primitive::halfspace:
        break;
    }
    return wrap(std::make_shared<typename Library::Halfspace>(0, 0, 1, 0));
  }

  std::unique_ptr<Pair> pair(const Shape& a, const Shape& b) const override {
    return std::make_unique<typename Library::Pair>(library_, object<Library>(a),
                                                    object<Library>(b));
  }

  std::unique_ptr<Manager> manager() const override {
    return std::make_unique<ManagerOf<Library>>(library_);
  }

 protected:
  static Shape wrap(const std::shared_ptr<typename Library::Geometry>& geometry) {
    return std::make_shared<typename Library::Object>(geometry);
  }

  static std::vector<Eigen::Vector3d> vectors(const std::vector<Vec3>& points) {
    std::vector<Eigen::Vector3d> result;
    result.reserve(points.size());
    for (const auto& [x, y, z] : points) result.emplace_back(x, y, z);
    return result;
  }

 private:
  std::string name_;
  Library library_;
};

}  // namespace peers
