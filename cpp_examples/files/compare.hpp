// Each of these throws, with the cause, if the library reads a file differently from its peer.
#pragma once

#include <filesystem>

// Against Assimp.
void compare_mesh(const std::filesystem::path& file);

// Against urdfdom. `packages` is the search path. False if both find nothing to collide.
bool compare_robot(const std::filesystem::path& file, const std::filesystem::path& packages);
