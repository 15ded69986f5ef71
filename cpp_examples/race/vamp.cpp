// VAMP's checker, with obstacles given to it as its own MotionBenchMaker script gives them.
#include <algorithm>
#include <string_view>
#include <vamp/planning/validate.hh>
#include <vamp/robots/panda.hh>
#include <vamp/robots/ur5.hh>

#include "race/checker.hpp"

namespace race {
namespace {

using support::Vec3;
using Obstacles = vamp::collision::Environment<float>;
constexpr size_t kLanes = vamp::FloatVectorWidth;

template <class Robot>
class Spheres final : public Checker {
 public:
  Spheres(const robots::Robot& robot, Obstacles obstacles, const std::vector<Vec3>& cloud) {
    if (!std::equal(robot.joint_names.begin(), robot.joint_names.end(), Robot::joint_names.begin(),
                    Robot::joint_names.end())) {
      throw std::runtime_error(std::string("VAMP's ") + Robot::name + " has other joints");
    }
    std::vector<vamp::collision::Point> points;
    for (const Vec3& p : cloud) points.push_back({float(p.x), float(p.y), float(p.z)});
    if (!points.empty()) {
      obstacles.pointclouds.emplace_back(points, Robot::min_radius, Robot::max_radius,
                                         kPointRadius);
    }
    obstacles.sort();
    obstacles_ = decltype(obstacles_)(obstacles);
  }

  bool state_is_clear(const double* values) const override {
    typename Robot::template ConfigurationBlock<kLanes> block;
    for (size_t i = 0; i < Robot::dimension; ++i) {
      block[i] = vamp::FloatVector<kLanes>::fill(float(values[i]));
    }
    return Robot::template fkcc<kLanes>(obstacles_, block);
  }

  bool edge_is_clear(const double* from, const double* to) const override {
    return vamp::planning::validate_motion<Robot, kLanes, Robot::resolution>(
        narrowed(from), narrowed(to), obstacles_);
  }

 private:
  static typename Robot::Configuration narrowed(const double* values) {
    typename Robot::ConfigurationBuffer buffer{};
    for (size_t i = 0; i < Robot::dimension; ++i) buffer[i] = float(values[i]);
    return typename Robot::Configuration(buffer.data());
  }

  vamp::collision::Environment<vamp::FloatVector<kLanes>> obstacles_;
};

// Upright obstacles have quicker tests, which rounding must not deny them.
bool is_upright(const support::Pose& pose) { return (pose.rotation * Vec3{0, 0, 1}).z > 1 - 1e-9; }

void add_box(Obstacles& obstacles, const support::Pose& pose, Vec3 half) {
  const Vec3 at = pose.position, x = pose.rotation * Vec3{1, 0, 0},
             y = pose.rotation * Vec3{0, 1, 0}, z = cross(x, y);
  (is_upright(pose) ? obstacles.z_aligned_cuboids : obstacles.cuboids)
      .emplace_back(at.x, at.y, at.z, x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z, half.x, half.y,
                    half.z);
}

void add_capsule(Obstacles& obstacles, const support::Pose& pose, double radius, double length) {
  const Vec3 top = pose * Vec3{0, 0, length / 2}, down = pose.rotation * Vec3{0, 0, -length};
  (is_upright(pose) ? obstacles.z_aligned_capsules : obstacles.capsules)
      .emplace_back(top.x, top.y, top.z, down.x, down.y, down.z, radius, 1 / (length * length));
}

std::unique_ptr<Checker> make(const robots::Workload& workload, const Obstacles& obstacles,
                              const std::vector<Vec3>& cloud) {
  if (workload.name == "panda") {
    return std::make_unique<Spheres<vamp::robots::Panda>>(workload.robot, obstacles, cloud);
  }
  return std::make_unique<Spheres<vamp::robots::UR5>>(workload.robot, obstacles, cloud);
}

}  // namespace

std::unique_ptr<Checker> vamp_checker(const robots::Workload& workload,
                                      const robots::Problem& problem) {
  Obstacles obstacles;
  for (const auto& [kind, sizes, pose] : problem.obstacles) {
    if (kind == peers::Primitive::box) {
      add_box(obstacles, pose, sizes / 2);
    } else if (problem.family == "box") {
      // VAMP has no cylinder, and here the can is grasped from above, where a capsule's cap is.
      add_box(obstacles, pose, {sizes.x, sizes.x, sizes.y / 2});
    } else {
      add_capsule(obstacles, pose, sizes.x, sizes.y);
    }
  }
  return make(workload, obstacles, {});
}

std::unique_ptr<Checker> vamp_checker(const robots::Workload& workload,
                                      const std::vector<Vec3>& cloud) {
  return make(workload, {}, cloud);
}

}  // namespace race
