// Which links are often near each other, judged by a sample of states. It changes no answer, only
// the time that a query takes.
#pragma once

#include <vector>

#include "kinematics.hpp"

namespace bpa_moveit {

class Nearness {
 public:
  Nearness(const RobotModel& model, const Skeleton& skeleton);

  bool are_often_near(const moveit::core::LinkModel& a, const moveit::core::LinkModel& b) const;

 private:
  // Around a link's shapes.
  struct Ball {
    double radius;
    // One for each state.
    std::vector<Vector3d> centres;
  };

  std::vector<Ball> balls_;
};

}  // namespace bpa_moveit
