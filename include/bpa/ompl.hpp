// libbpa for OMPL: the checkers, a space for a robot's joints, and bpa::solve.
// See docs/planners.md.
#ifndef BPA_OMPL_HPP
#define BPA_OMPL_HPP

#include "ompl/checkers.hpp"
#include "ompl/joint_space.hpp"
#include "ompl/solve.hpp"

#endif
