// A picture of a path.
#pragma once

#include <string>

#include "plan/problem.hpp"

namespace plan {

// Moments along the path, from blue to orange, with the obstacles as glass.
void write_picture(const std::string& png_path, const Problem& problem, const Path& path);

}  // namespace plan
