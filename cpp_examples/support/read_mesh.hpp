// Reads a mesh file with Assimp, independently of bpa_load. Link bpa_read_mesh.
#pragma once

#include <string>

#include "support/mesh.hpp"

namespace support {

// Every instance's triangles, in the file's own frame. Throws std::runtime_error with the cause.
Mesh read_mesh(const std::string& path);

}  // namespace support
