// A problem's boxes and cylinders as a sensor or a CAD program would give them.
#pragma once

#include "robots/robot.hpp"

namespace race {

// Points on every face, about `spacing` apart.
std::vector<support::Vec3> as_cloud(const robots::Problem& problem, double spacing);
support::Mesh as_mesh(const robots::Problem& problem);

}  // namespace race
