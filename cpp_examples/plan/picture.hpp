// A picture of a path. Each pixel is a point swept through the scene, so any shape can be drawn.
#pragma once

#include <string>

#include "plan/problem.hpp"

namespace plan {

// Moments along the path, from blue to orange, with the obstacles as glass.
void write_picture(const std::string& png_path, const Problem& problem, const Path& path);

}  // namespace plan
