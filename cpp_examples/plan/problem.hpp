// A planning problem, and those made from a user's files.
#pragma once

#include <string>
#include <vector>

#include "bpa/plan.hpp"
#include "support/geometry.hpp"

namespace plan {

using bpa::plan::Configuration;
using bpa::plan::Path;
using bpa::plan::Space;

struct Problem {
  bpa::Scene scene;
  std::vector<uint32_t> obstacles, movers;
  Space space;
  Configuration start, goal;
};

struct Files {
  std::vector<std::string> obstacles, package_paths;
  std::string body, urdf, srdf, room;
};

// Throws, naming the cause, unless the files load and the start and goal are clear.
Problem user_problem(const Files& files, const Configuration& start, const Configuration& goal);

// Of the robot that was the last thing added.
std::vector<uint32_t> links_with_geometry(const bpa::Scene& scene, uint32_t root);

}  // namespace plan
