// Scenes and their queries. Part of bpa.hpp.
#ifndef BPA_SCENE_HPP
#define BPA_SCENE_HPP

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "queries.hpp"
#include "state.hpp"

namespace bpa {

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
    return run_for({any, nullptr, 0}, options,
                   [&](auto* raw) { return bpa_scene_query(get(), &state, raw, any); });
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
                 Gradients& out) const try {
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
  } catch (...) {
    out.rows.clear();
    out.pairs.clear();
    throw;
  }
  [[nodiscard]] bool sweep(const State& from, const State& to, const Options& options = {},
                           double tolerance = 0, double* time = nullptr,
                           bpa_pair* first = nullptr) const {
    return run_for({first, time, 0}, options, [&](auto* raw) {
      return bpa_scene_sweep(get(), &from, &to, raw, tolerance, time, first);
    });
  }
  /// `time` is in the trajectory's own times.
  [[nodiscard]] bool sweep_trajectory(const Trajectory& trajectory, const Options& options = {},
                                      double tolerance = 0, double* time = nullptr,
                                      bpa_pair* first = nullptr) const {
    const double start = trajectory.point_count > 0 && trajectory.times ? *trajectory.times : 0;
    return run_for({first, time, start}, options, [&](auto* raw) {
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
  // What a call fills, and the time that proves nothing.
  struct Outputs {
    bpa_pair* pair;
    double* time;
    double start;
  };
  template <class Call>
  static bool run_for(const Outputs& outputs, const Options& options, Call call) {
    using Callback = detail::Callback<const decltype(options.skip)>;
    Callback callback{options.skip};
    bpa_options raw{sizeof raw,           options.flags,       options.margin, options.self_margin,
                    options.guests.data,  options.guests.size, nullptr,        &callback,
                    options.touches.data, options.touches.size};
    if (options.skip) raw.skip = Callback::template call<uint32_t, uint32_t>;
    const int32_t status = call(&raw);
    // Once `skip` has thrown it leaves out every pair, so the outputs came back clear.
    if (callback.thrown && outputs.pair) *outputs.pair = {BPA_NONE, BPA_NONE, {}};
    if (callback.thrown && outputs.time) *outputs.time = outputs.start;
    return check(callback.finish(status));
  }
  template <class Call>
  static bool run(const Options& options, Call call) {
    return run_for({}, options, call);
  }
  template <class Call>
  static bool run_many(const Options& options, size_t count, std::vector<int8_t>& results,
                       Call call) try {
    results.resize(count);
    return run(options, call);
  } catch (...) {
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
