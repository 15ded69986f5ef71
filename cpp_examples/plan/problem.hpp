// The built-in planning problem, and those made from a user's files.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/space.hpp"

namespace plan {

struct Problem {
  bpa::Scene scene;
  std::vector<uint32_t> obstacles, movers;
  std::unique_ptr<Space> space;
  Configuration start, goal;
};

struct Files {
  std::vector<std::string> obstacles, package_paths;
  std::string body, urdf, srdf, room;
};

// A horseshoe, and a wall with a window narrower than the horseshoe is across.
Problem horseshoe_problem();

// Throws, naming the cause, unless the files load and the start and goal are valid and clear.
Problem user_problem(const Files& files, const Configuration& start, const Configuration& goal);

// The corners of a tree's own box, at a pose.
void add_corners(support::Box& box, const bpa_tree* tree, const bpa_pose& pose);

}  // namespace plan
