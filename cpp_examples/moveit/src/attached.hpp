// The shapes of a state's attached bodies.
#pragma once

#include <memory>
#include <vector>

#include "robot.hpp"

namespace bpa_moveit {

using AttachedBodies = std::vector<const moveit::core::AttachedBody*>;
using AttachedShapes = std::vector<std::shared_ptr<const Shape>>;

// One for each shape of each body in turn, and null where there is nothing to hit. A thread that
// asks for the same shapes again takes no lock, wherever they are now attached.
std::shared_ptr<const AttachedShapes> shapes_of(const AttachedBodies& bodies, const Robot& robot);

}  // namespace bpa_moveit
