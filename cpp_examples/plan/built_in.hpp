// Problems that need no files.
#pragma once

#include "plan/problem.hpp"

namespace plan {

// A horseshoe, and a wall with a window narrower than the horseshoe is across.
Problem horseshoe_problem();

// An arm of six joints that takes a ring from one pigeonhole to another.
Problem arm_problem();

}  // namespace plan
