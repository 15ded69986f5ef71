// Each comparison throws, with the cause, if the library reads a file differently from its peer.
#pragma once

#include <filesystem>
#include <string>

#include "support/read_mesh.hpp"

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& file);

// With glTF turned from Y up to Z up, which Assimp leaves to its caller.
support::Mesh read_with_assimp(const std::filesystem::path& file);

// Against Assimp.
void compare_mesh(const std::filesystem::path& file);

// Against urdfdom. `packages` is the search path. False if both find nothing to collide.
bool compare_robot(const std::filesystem::path& file, const std::filesystem::path& packages);
