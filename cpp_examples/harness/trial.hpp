// Two posed bodies, with what the reference says of them; and ways to pose them.
#pragma once

#include "harness/specimen.hpp"

namespace harness {

// The diagonal of the smaller finite body.
double smaller_size(const Specimen& a, const Specimen& b);
// The diagonal of the larger one, or 1 if neither has any size.
double larger_size(const Specimen& a, const Specimen& b);

class Trial {
 public:
  Trial(const Specimen& a, const Pose& pose_a, const Specimen& b, const Pose& pose_b);

  Trial swapped() const { return {b, pose_b, a, pose_a}; }
  Trial with_b_shifted(Vec3 by) const { return {a, pose_a, b, shifted(pose_b, by)}; }

  // Makes a call of the form call(a, pose_a, b, pose_b, rest...). Returns whether it hit.
  template <class Call, class... Rest>
  bool ask(Call call, Rest... rest) const {
    const bpa_pose first = to_bpa(pose_a), second = to_bpa(pose_b);
    const int32_t status = call(a.tree.get(), &first, b.tree.get(), &second, rest...);
    if (status < 0) expect(false, "error ", status, ": ", bpa_last_error());
    return status == BPA_HIT;
  }

  template <class... Words>
  void expect(bool holds, const Words&... complaint) const {
    require(holds, complaint..., "\n  a: ", a.name, "\n     at ", pose_a, "\n  b: ", b.name,
            "\n     at ", pose_b, "\n  reference distance ", distance, ", tolerance ", tolerance);
  }

  // Whether the header's promise allows this answer for a gap that the reference measured.
  bool allows(bool hit, double gap, double margin) const;
  // A world point in the frame of body_a and body_b.
  Vec3 local(const double* point) const { return support::to_vec3(point) - pose_a.position; }

  const Specimen &a, &b;
  const Pose pose_a, pose_b;
  // Posed about a's position, so that a far origin costs the reference no digits.
  const reference::Body body_a, body_b;
  const Vec3 separation;
  const double distance;
  // The header's tolerance, and the most that the reference itself may be out.
  double tolerance, noise;
  // Rounding may leave bodies that meet this far apart.
  double trace;
};

enum class Placement { kSpread, kNear, kTouching, kAligned, kCoplanar, kFar };
constexpr size_t kPlacements = 6;

// Counts the placement. Some come with a common rotation.
Trial random_trial(const Specimen& a, const Specimen& b, Placement placement, Case& test);

// Shifts b along the shortest way between the bodies until the gap is `gap`, or on into a.
Trial closed_to(const Trial& apart, double gap);
// A trial in which the bodies do not meet.
Trial random_apart(const Specimen& a, const Specimen& b, bool aligned, Random& random);

}  // namespace harness
