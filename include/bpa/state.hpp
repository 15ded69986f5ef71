// The states and trajectories that a scene is asked about. Part of bpa.hpp.
#ifndef BPA_STATE_HPP
#define BPA_STATE_HPP

#include "error.hpp"
#include "span.hpp"

namespace bpa {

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

}  // namespace bpa

#endif
