// libbpa for C++17: owning handles, exceptions and lambdas over bpa.h, which documents each call.
#ifndef BPA_HPP
#define BPA_HPP

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "bpa.h"

namespace bpa {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

/// A failed call, with the library's message and its BPA_ERROR_* code.
class Error : public std::runtime_error {
 public:
  Error(int32_t code, const char* message) : std::runtime_error(message), code_(code) {}
  int32_t code() const noexcept { return code_; }

 private:
  int32_t code_;
};

/// Turns a C status into true for a hit and false for clear, or throws.
inline bool check(int32_t status) {
  if (status < 0) throw Error(status, bpa_last_error());
  return status != BPA_CLEAR;
}

/// A view of a vector or an array, which must outlive it.
template <class T>
struct Span {
  const T* data = nullptr;
  size_t size = 0;

  Span() = default;
  Span(const T* first, size_t count) : data(first), size(count) {}
  template <
      class Range,
      class Item = std::remove_pointer_t<decltype(std::data(std::declval<const Range&>()))>,
      class = std::enable_if_t<std::is_convertible_v<Item*, const T*> && sizeof(Item) == sizeof(T)>>
  Span(const Range& range) : data(std::data(range)), size(std::size(range)) {}

  const T* begin() const { return data; }
  const T* end() const { return data + size; }
  const T& operator[](size_t index) const { return data[index]; }
};

/// A bpa_pose that is the identity by default and converts from Eigen's and ROS's types.
struct Pose : bpa_pose {
  Pose() : Pose(0, 0, 0) {}
  Pose(const bpa_pose& pose) : bpa_pose(pose) {}
  Pose(double x, double y, double z) : Pose(x, y, z, 0, 0, 0, 1) {}
  Pose(double x, double y, double z, double qx, double qy, double qz, double qw)
      : bpa_pose{{x, y, z}, {qx, qy, qz, qw}} {}

  /// From geometry_msgs/Pose, of ROS 1 or 2.
  template <class T, decltype(void(std::declval<T>().orientation.w), 0) = 0>
  Pose(const T& pose) : Pose(from_members(pose.position, pose.orientation)) {}

  /// From geometry_msgs/Transform.
  template <class T, decltype(void(std::declval<T>().rotation.w), 0) = 0>
  Pose(const T& transform) : Pose(from_members(transform.translation, transform.rotation)) {}

  /// From Eigen's Isometry3 or Affine3. Throws if it scales, shears or mirrors.
  template <class T, decltype(void(std::declval<T>().linear()(0, 0)), 0) = 0>
  Pose(const T& transform) : Pose() {
    const auto matrix = transform.linear().template cast<double>().eval();
    if (!matrix.isUnitary(1e-5) || !(matrix.col(0).cross(matrix.col(1)).dot(matrix.col(2)) > 0)) {
      throw Error(BPA_ERROR_ARGUMENT, "a pose's matrix must be a rotation");
    }
    // Shepperd's method: of the quaternion's four multiples, take the one with the largest pivot.
    int i = 0;
    const double largest = matrix.diagonal().maxCoeff(&i), trace = matrix.trace();
    if (trace >= largest) {
      for (i = 0; i < 3; ++i) {
        orientation[i] = matrix((i + 2) % 3, (i + 1) % 3) - matrix((i + 1) % 3, (i + 2) % 3);
      }
      orientation[3] = 1 + trace;
    } else {
      const int j = (i + 1) % 3, k = (i + 2) % 3;
      orientation[i] = 1 + 2 * largest - trace;
      orientation[j] = matrix(j, i) + matrix(i, j);
      orientation[k] = matrix(k, i) + matrix(i, k);
      orientation[3] = matrix(k, j) - matrix(j, k);
    }
    double square = 0;
    for (double part : orientation) square += part * part;
    for (double& part : orientation) part /= std::sqrt(square);
    for (i = 0; i < 3; ++i) position[i] = transform.translation()(i);
  }

 private:
  template <class Vector, class Quaternion>
  static Pose from_members(const Vector& v, const Quaternion& q) {
    return {v.x, v.y, v.z, q.x, q.y, q.z, q.w};
  }
};

namespace detail {

template <class Scalar>
constexpr uint32_t vertex_type() {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>);
  return std::is_same_v<Scalar, float> ? BPA_VERTEX_F32 : BPA_VERTEX_F64;
}

inline void require(bool condition, const char* message) {
  if (!condition) throw Error(BPA_ERROR_ARGUMENT, message);
}

template <class T>
T created(int32_t status, const T& out) {
  check(status);
  return out;
}

// Keeps a callback's exception out of the C frames, and throws it again once they have returned.
template <class Function>
struct Callback {
  Function& function;
  std::exception_ptr thrown{};

  // True, which stops a walk or skips a pair, for everything after a throw.
  template <class... Arguments>
  static bool call(void* user, Arguments... arguments) noexcept {
    auto& self = *static_cast<Callback*>(user);
    if (self.thrown) return true;
    try {
      if constexpr (std::is_void_v<decltype(self.function(arguments...))>) {
        self.function(arguments...);
        return false;
      } else {
        return static_cast<bool>(self.function(arguments...));
      }
    } catch (...) {
      self.thrown = std::current_exception();
      return true;
    }
  }

  template <class Item>
  static int32_t visit(void* user, const Item* item) noexcept {
    return call<const Item&>(user, *item);
  }

  int32_t finish(int32_t status) const {
    if (thrown) std::rethrow_exception(thrown);
    return status;
  }
};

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

/// True if the bodies are within `margin`.
[[nodiscard]] inline bool query(const bpa_tree* a, const Pose& pose_a, const bpa_tree* b,
                                const Pose& pose_b, double margin = 0) {
  return check(bpa_query(a, &pose_a, b, &pose_b, margin));
}

/// The nearest points. The distance is at most 0 for a hit, and infinite past `limit`.
[[nodiscard]] inline bpa_contact distance(const bpa_tree* a, const Pose& pose_a, const bpa_tree* b,
                                          const Pose& pose_b, double limit = unlimited,
                                          uint32_t flags = 0) {
  bpa_contact out;
  return detail::created(bpa_distance(a, &pose_a, b, &pose_b, limit, flags, &out), out);
}

/// Calls `visit(const bpa_contact&)`, which may return true to stop. True if there was any.
template <class Visit>
bool contacts(const bpa_tree* a, const Pose& pose_a, const bpa_tree* b, const Pose& pose_b,
              double margin, Visit visit) {
  detail::Callback<Visit> callback{visit};
  return check(callback.finish(bpa_contacts(
      a, &pose_a, b, &pose_b, margin, decltype(callback)::template visit<bpa_contact>, &callback)));
}

/// True if the bodies hit anywhere on the way. False proves the whole motion clear.
[[nodiscard]] inline bool sweep(const bpa_tree* a, const Pose& from_a, const Pose& to_a,
                                const bpa_tree* b, const Pose& from_b, const Pose& to_b,
                                double margin = 0, double tolerance = 0, double* time = nullptr) {
  return check(bpa_sweep(a, &from_a, &to_a, b, &from_b, &to_b, margin, tolerance, time));
}

/// Sets `hits` to each ray's first, and allocates only if it must grow. True if any ray hit.
inline bool cast_rays(const bpa_tree* tree, const Pose& pose, Span<bpa_ray> rays,
                      std::vector<bpa_ray_hit>& hits) {
  hits.resize(rays.size);
  return check(bpa_cast_rays(tree, &pose, rays.data, rays.size, hits.data()));
}

/// Joint values and world poses to try. It only points to its arguments, which must outlive it.
struct State : bpa_state {
  State() : bpa_state{} {}
  State(const bpa_state& state) : bpa_state(state) {}
  State(Span<uint32_t> joint_ids, Span<double> joint_values)
      : State({}, {}, joint_ids, joint_values) {}
  State(Span<uint32_t> body_ids, Span<bpa_pose> body_poses) : State(body_ids, body_poses, {}, {}) {}
  State(const uint32_t& body, const bpa_pose& pose) : State({&body, 1}, {&pose, 1}, {}, {}) {}
  State(Span<uint32_t> body_ids, Span<bpa_pose> body_poses, Span<uint32_t> joint_ids,
        Span<double> joint_values)
      : bpa_state{body_ids.data,  body_poses.data,   body_ids.size,
                  joint_ids.data, joint_values.data, joint_ids.size} {
    detail::require(body_ids.size == body_poses.size, "a state needs one pose for each body");
    detail::require(joint_ids.size == joint_values.size, "a state needs one value for each joint");
  }
};

/// Many states of the same joints and bodies: their values and poses, row after row. It only points
/// to its arguments, which must outlive it.
class States {
 public:
  States(Span<uint32_t> joint_ids, Span<double> joint_values)
      : States({}, {}, joint_ids, joint_values) {}
  States(Span<uint32_t> body_ids, Span<bpa_pose> body_poses)
      : States(body_ids, body_poses, {}, {}) {}
  States(Span<uint32_t> body_ids, Span<bpa_pose> body_poses, Span<uint32_t> joint_ids,
         Span<double> joint_values)
      : rows_{body_ids.data,  body_poses.data,   body_ids.size,
              joint_ids.data, joint_values.data, joint_ids.size} {
    detail::require(body_ids.size + joint_ids.size > 0, "a batch needs a body or a joint");
    size_ = body_ids.size ? body_poses.size / body_ids.size : joint_values.size / joint_ids.size;
    detail::require(body_poses.size == size_ * body_ids.size,
                    "each row of a batch needs one pose for each body");
    detail::require(joint_values.size == size_ * joint_ids.size,
                    "each row of a batch needs one value for each joint");
  }

  size_t size() const noexcept { return size_; }
  const bpa_state* get() const noexcept { return &rows_; }

 private:
  bpa_state rows_;
  size_t size_ = 0;
};

/// Timed points of some joints: their positions, and maybe their velocities and accelerations, row
/// after row. It only points to its arguments, which must outlive it.
struct Trajectory : bpa_trajectory {
  Trajectory(const bpa_trajectory& trajectory) : bpa_trajectory(trajectory) {}
  Trajectory(Span<uint32_t> joint_ids, Span<double> point_times, Span<double> point_positions,
             Span<double> point_velocities = {}, Span<double> point_accelerations = {})
      : bpa_trajectory{sizeof(bpa_trajectory),
                       0,
                       joint_ids.data,
                       joint_ids.size,
                       point_times.data,
                       point_positions.data,
                       point_velocities.size ? point_velocities.data : nullptr,
                       point_accelerations.size ? point_accelerations.data : nullptr,
                       point_times.size} {
    const size_t count = point_count * joint_count;
    detail::require(point_positions.size == count,
                    "each point of a trajectory needs one position for each joint");
    detail::require(!velocities || point_velocities.size == count,
                    "a trajectory needs one velocity for each position, or none");
    detail::require(!accelerations || point_accelerations.size == count,
                    "a trajectory needs one acceleration for each position, or none");
  }
};

/// bpa_options, with any callable as `skip`.
struct Options {
  uint32_t flags = 0;
  double margin = 0, self_margin = 0;
  Span<bpa_guest> guests;
  std::function<bool(uint32_t, uint32_t)> skip;
  Span<bpa_touch> touches{};
};

/// The name and tree are the scene's, and valid until it changes. Either may be null.
struct Body {
  const char* name = nullptr;
  const bpa_tree* tree = nullptr;
  Pose pose;
};

/// Contacts, each with the derivative of its distance by a state. Reuse one, and it stops
/// allocating.
struct Gradients {
  std::vector<bpa_pair> pairs;
  std::vector<double> rows;
  size_t row_length = 0;

  Span<double> row(size_t index) const { return {rows.data() + index * row_length, row_length}; }
};

/// Owns a scene; a copy is a clone. Its const calls may run on many threads at once.
class Scene {
 public:
  Scene() {
    bpa_scene* out = nullptr;
    scene_.reset(detail::created(bpa_scene_new(&out), out));
  }
  Scene(const Scene& other) {
    bpa_scene* out = nullptr;
    scene_.reset(detail::created(bpa_scene_clone(other.get(), &out), out));
  }
  Scene(Scene&&) noexcept = default;
  Scene& operator=(Scene other) noexcept {
    scene_.swap(other.scene_);
    return *this;
  }

  /// An empty name leaves the body unnamed.
  uint32_t add(const std::string& name, const bpa_tree* tree, const Pose& pose = {}) {
    uint32_t out = BPA_NONE;
    const char* text = name.empty() ? nullptr : name.c_str();
    return detail::created(bpa_scene_add(get(), text, tree, &pose, &out), out);
  }
  /// Takes XML text, not file names, and returns the root body.
  uint32_t add_robot(const std::string& urdf, const std::string& srdf = {},
                     const std::vector<std::string>& search_paths = {}, const Pose& base = {},
                     const std::string& prefix = {}) {
    std::vector<const char*> paths;
    for (const std::string& path : search_paths) paths.push_back(path.c_str());
    const bpa_robot_source source{sizeof source,  0,
                                  urdf.c_str(),   srdf.empty() ? nullptr : srdf.c_str(),
                                  prefix.c_str(), paths.data(),
                                  paths.size()};
    uint32_t out = BPA_NONE;
    return detail::created(bpa_robot_add(get(), &source, &base, &out), out);
  }
  /// Takes two indices of links for each allowed pair, and returns the root body.
  uint32_t build_robot(Span<bpa_link> links, Span<uint32_t> allowed = {}) {
    detail::require(allowed.size % 2 == 0, "an allowed pair needs two links");
    uint32_t out = BPA_NONE;
    return detail::created(
        bpa_robot_build(get(), links.data, links.size, allowed.data, allowed.size / 2, &out), out);
  }
  void remove(uint32_t body) { check(bpa_scene_remove(get(), body)); }
  void attach(uint32_t body, uint32_t parent) { check(bpa_scene_attach(get(), body, parent)); }
  void pad(uint32_t body, double padding) { check(bpa_scene_pad(get(), body, padding)); }
  void allow(uint32_t a, uint32_t b, bool allowed = true) {
    check(bpa_scene_allow(get(), a, b, allowed));
  }
  void pair_margin(uint32_t a, uint32_t b, double margin) {
    check(bpa_scene_pair_margin(get(), a, b, margin));
  }
  void reset_pair_margin(uint32_t a, uint32_t b) {
    check(bpa_scene_reset_pair_margin(get(), a, b));
  }
  void set_tree(uint32_t body, const bpa_tree* tree) {
    check(bpa_scene_set_tree(get(), body, tree));
  }
  void move(const State& state) { check(bpa_scene_move(get(), &state)); }

  uint32_t find(const std::string& name) const {
    uint32_t out = BPA_NONE;
    return detail::created(bpa_scene_find(get(), name.c_str(), &out), out);
  }
  Body body(uint32_t id, const State& state = {}) const {
    Body out;
    return detail::created(bpa_scene_body(get(), &state, id, &out.name, &out.tree, &out.pose), out);
  }
  /// In the order of their ids. The names and trees are valid until the scene changes.
  std::vector<bpa_body> bodies(const State& state = {}) const {
    size_t count = 0;
    check(bpa_scene_bodies(get(), nullptr, nullptr, 0, &count));
    std::vector<bpa_body> out(count);
    check(bpa_scene_bodies(get(), &state, out.data(), out.size(), &count));
    return out;
  }
  /// Valid until the scene changes.
  Span<bpa_joint> joints(uint32_t root) const {
    Span<bpa_joint> out;
    return detail::created(bpa_robot_joints(get(), root, &out.data, &out.size), out);
  }
  bpa_joint_info joint(uint32_t id) const {
    bpa_joint_info out{};
    out.size = sizeof out;
    return detail::created(bpa_scene_joint(get(), id, &out), out);
  }
  std::vector<double> joint_values(Span<uint32_t> ids) const {
    std::vector<double> out(ids.size);
    check(bpa_scene_joint_values(get(), ids.data, ids.size, out.data()));
    return out;
  }
  bpa_rule rule(uint32_t a, uint32_t b) const {
    bpa_rule out;
    return detail::created(bpa_scene_rule(get(), a, b, &out), out);
  }

  [[nodiscard]] bool query(const State& state = {}, const Options& options = {},
                           bpa_pair* any = nullptr) const {
    return run(options, [&](auto* raw) { return bpa_scene_query(get(), &state, raw, any); });
  }
  [[nodiscard]] bpa_pair distance(const State& state = {}, const Options& options = {},
                                  double limit = unlimited) const {
    bpa_pair out;
    run(options, [&](auto* raw) { return bpa_scene_distance(get(), &state, raw, limit, &out); });
    return out;
  }
  /// Calls `visit(const bpa_pair&)`, which may return true to stop. True if there was any.
  template <class Visit>
  bool pairs(const State& state, const Options& options, Visit visit) const {
    using Callback = detail::Callback<Visit>;
    Callback callback{visit};
    return run(options, [&](auto* raw) {
      return callback.finish(
          bpa_scene_pairs(get(), &state, raw, Callback::template visit<bpa_pair>, &callback));
    });
  }
  /// Fills `out`, which grows to fit and is left empty by a failure. True if there was any contact.
  bool gradients(const State& state, const Options& options, uint32_t per_pair,
                 Gradients& out) const {
    out.row_length = state.joint_count + 6 * state.body_count;
    const auto resize = [&](size_t count) {
      out.rows.resize(count * out.row_length);
      out.pairs.resize(count);
    };
    return run(options, [&](auto* raw) {
      size_t count = out.pairs.capacity();
      int32_t status = BPA_OK;
      do {
        resize(count);
        status = bpa_scene_gradients(get(), &state, raw, per_pair, out.pairs.data(),
                                     out.rows.data(), out.pairs.size(), &count);
      } while (count > out.pairs.size());
      resize(count);
      return status;
    });
  }
  [[nodiscard]] bool sweep(const State& from, const State& to, const Options& options = {},
                           double tolerance = 0, double* time = nullptr,
                           bpa_pair* first = nullptr) const {
    return run(options, [&](auto* raw) {
      return bpa_scene_sweep(get(), &from, &to, raw, tolerance, time, first);
    });
  }
  /// `time` is in the trajectory's own times.
  [[nodiscard]] bool sweep_trajectory(const Trajectory& trajectory, const Options& options = {},
                                      double tolerance = 0, double* time = nullptr,
                                      bpa_pair* first = nullptr) const {
    return run(options, [&](auto* raw) {
      return bpa_scene_sweep_trajectory(get(), &trajectory, raw, tolerance, time, first);
    });
  }
  /// Sets `results` to one BPA_CLEAR or BPA_HIT a row, and allocates only if it must grow. True if
  /// any row hits. After a throw, no result reads as clear.
  bool query_many(const States& states, std::vector<int8_t>& results,
                  const Options& options = {}) const {
    return run_many(options, states.size(), results, [&](auto* raw) {
      return bpa_scene_query_many(get(), states.get(), states.size(), raw, results.data());
    });
  }
  /// Likewise, from each row of `from` to the same row of `to`.
  bool sweep_many(const States& from, const States& to, std::vector<int8_t>& results,
                  const Options& options = {}, double tolerance = 0) const {
    return run_many(options, from.size(), results, [&](auto* raw) {
      detail::require(from.size() == to.size(), "from and to need the same number of rows");
      return bpa_scene_sweep_many(get(), from.get(), to.get(), from.size(), raw, tolerance,
                                  results.data());
    });
  }
  /// Sets `hits` to each ray's first, and allocates only if it must grow. True if any ray hit.
  /// After a throw, no ray reads as a miss.
  bool cast_rays(const State& state, Span<bpa_ray> rays, std::vector<bpa_ray_hit>& hits,
                 const Options& options = {}) const try {
    hits.resize(rays.size);
    return run(options, [&](auto* raw) {
      return bpa_scene_cast_rays(get(), &state, raw, rays.data, rays.size, hits.data());
    });
  } catch (...) {
    for (bpa_ray_hit& hit : hits) hit = {0, {}, BPA_NONE, 0, 0, 0};
    throw;
  }
  /// True if any pair hits.
  bool export_glb(const std::string& path, const State& state = {},
                  const Options& options = {}) const {
    return run(options,
               [&](auto* raw) { return bpa_scene_export_glb(get(), &state, raw, path.c_str()); });
  }
  /// False proves that two links never touch. If `effort` settles nothing, it is true.
  [[nodiscard]] bool may_touch(uint32_t a, uint32_t b, double margin = 0,
                               size_t effort = 20000) const {
    const int32_t status = bpa_robot_may_touch(get(), a, b, margin, effort);
    return status == BPA_ERROR_LIMIT || check(status);
  }
  /// The self-filter. `touched` has room for one flag a point.
  bool mask_cloud(const State& state, const bpa_cloud& cloud, const Pose& pose, double margin,
                  bool* touched) const {
    return check(bpa_scene_mask_cloud(get(), &state, &cloud, &pose, margin, touched));
  }

  bpa_scene* get() noexcept { return scene_.get(); }
  const bpa_scene* get() const noexcept { return scene_.get(); }

 private:
  template <class Call>
  static bool run(const Options& options, Call call) {
    using Callback = detail::Callback<const decltype(options.skip)>;
    Callback callback{options.skip};
    bpa_options raw{sizeof raw,           options.flags,       options.margin, options.self_margin,
                    options.guests.data,  options.guests.size, nullptr,        &callback,
                    options.touches.data, options.touches.size};
    if (options.skip) raw.skip = Callback::template call<uint32_t, uint32_t>;
    return check(callback.finish(call(&raw)));
  }
  template <class Call>
  static bool run_many(const Options& options, size_t count, std::vector<int8_t>& results,
                       Call call) try {
    results.resize(count);
    return run(options, call);
  } catch (...) {
    // Once `skip` has thrown it leaves out every pair, so the later rows came back clear.
    for (int8_t& result : results) result = BPA_HIT;
    throw;
  }
  struct Free {
    void operator()(bpa_scene* scene) const noexcept { bpa_scene_free(scene); }
  };
  std::unique_ptr<bpa_scene, Free> scene_;
};

}  // namespace bpa

#endif
