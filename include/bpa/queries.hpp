// Queries on posed trees, with no scene. Part of bpa.hpp.
#ifndef BPA_QUERIES_HPP
#define BPA_QUERIES_HPP

#include <limits>
#include <vector>

#include "pose.hpp"
#include "span.hpp"

namespace bpa {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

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

}  // namespace bpa

#endif
