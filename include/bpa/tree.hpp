// Building geometry. Part of bpa.hpp.
#ifndef BPA_TREE_HPP
#define BPA_TREE_HPP

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "pose.hpp"
#include "span.hpp"

namespace bpa {

namespace detail {

template <class Scalar>
constexpr uint32_t vertex_type() {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>);
  return std::is_same_v<Scalar, float> ? BPA_VERTEX_F32 : BPA_VERTEX_F64;
}

}  // namespace detail

/// Describes packed x y z coordinates, float or double, and three indices a triangle.
template <class Coordinates>
bpa_mesh mesh(const Coordinates& xyz, Span<uint32_t> indices, uint32_t flags = 0) {
  using Scalar = std::decay_t<decltype(*std::data(xyz))>;
  detail::require(std::size(xyz) % 3 == 0, "a mesh needs three coordinates a vertex");
  detail::require(indices.size % 3 == 0, "a mesh needs three indices a triangle");
  return {std::data(xyz), std::size(xyz) / 3, 0,
          indices.data,   indices.size / 3,   detail::vertex_type<Scalar>(),
          flags};
}

/// Describes packed x y z coordinates, float or double, as spheres or cubes of one size.
template <class Coordinates>
bpa_cloud cloud(const Coordinates& xyz, double radius, uint32_t shape = BPA_CLOUD_SPHERES) {
  using Scalar = std::decay_t<decltype(*std::data(xyz))>;
  detail::require(std::size(xyz) % 3 == 0, "a cloud needs three coordinates a point");
  return {std::data(xyz), std::size(xyz) / 3, 0, nullptr, radius, detail::vertex_type<Scalar>(),
          shape};
}

/// Owns immutable geometry. It converts to `const bpa_tree*`, which the queries take.
class Tree {
 public:
  Tree() = default;
  explicit Tree(bpa_tree* owned) : tree_(owned) {}
  explicit Tree(const bpa_mesh& mesh) : Tree(make(bpa_build, &mesh)) {}
  explicit Tree(const bpa_cloud& cloud) : Tree(make(bpa_build_cloud, &cloud)) {}

  static Tree sphere(double radius) { return make(bpa_build_sphere, radius); }
  static Tree box(double x, double y, double z) { return make(bpa_build_box, x, y, z); }
  static Tree capsule(double radius, double length) {
    return make(bpa_build_capsule, radius, length);
  }
  static Tree cylinder(double radius, double length) {
    return make(bpa_build_cylinder, radius, length);
  }
  static Tree cone(double radius, double length) { return make(bpa_build_cone, radius, length); }
  static Tree ellipsoid(double x, double y, double z) { return make(bpa_build_ellipsoid, x, y, z); }
  /// `heights` holds rows of `columns` each.
  static Tree height_field(Span<double> heights, size_t columns, double step_x, double step_y,
                           double floor) {
    detail::require(columns > 0 && heights.size % columns == 0, "a height field needs whole rows");
    return make(bpa_build_height_field, heights.data, columns, heights.size / columns, step_x,
                step_y, floor);
  }
  static Tree halfspace() { return make(bpa_build_halfspace); }
  static Tree group(const std::vector<const bpa_tree*>& trees, const std::vector<Pose>& poses) {
    detail::require(trees.size() == poses.size(), "a group needs one pose for each tree");
    return make(bpa_build_group, trees.data(), poses.data(), trees.size());
  }
  static Tree load(const std::string& path, double scale = 1, uint32_t flags = 0) {
    return load(path, {scale, scale, scale}, flags);
  }
  static Tree load(const std::string& path, const double (&scale)[3], uint32_t flags = 0) {
    return make(bpa_load, path.c_str(), scale, flags);
  }
  Tree hull() const { return make(bpa_build_hull, get()); }
  Tree deform(const bpa_mesh& moved) const { return make(bpa_deform, get(), &moved); }

  bpa_info info() const {
    bpa_info out{};
    out.size = sizeof out;
    return detail::created(bpa_tree_info(get(), &out), out);
  }
  const bpa_tree* get() const noexcept { return tree_.get(); }
  operator const bpa_tree*() const noexcept { return get(); }

 private:
  template <class Build, class... Arguments>
  static Tree make(Build build, Arguments... arguments) {
    bpa_tree* out = nullptr;
    return Tree(detail::created(build(arguments..., &out), out));
  }
  struct Free {
    void operator()(bpa_tree* tree) const noexcept { bpa_free(tree); }
  };
  std::unique_ptr<bpa_tree, Free> tree_;
};

}  // namespace bpa

#endif
