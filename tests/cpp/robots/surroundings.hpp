// Seeded scenes around a robot, of every kind of shape.
#pragma once

#include "robots/robot.hpp"

namespace robots {

struct Surroundings {
  bpa::Scene scene;
  bpa::Options options;
  // A clear state among the obstacles.
  State home;
};

class Furnisher {
 public:
  Furnisher();
  // One of the workload's problems: as it is, or with other shapes, margins and a held object.
  Surroundings furnish(const Workload& workload, support::Random& random) const;

 private:
  std::vector<bpa::Tree> meshes_, clouds_, primitives_;
};

}  // namespace robots
