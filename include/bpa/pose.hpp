// Poses, and their conversions. Part of bpa.hpp.
#ifndef BPA_POSE_HPP
#define BPA_POSE_HPP

#include <cmath>
#include <utility>

#include "error.hpp"

namespace bpa {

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

}  // namespace bpa

#endif
