// Gives libbpa one of the examples' meshes. Header only.
#pragma once

#include "bpa.hpp"
#include "support/mesh.hpp"

namespace support {

inline bpa::Tree tree_of(const Mesh& mesh, uint32_t flags = 0) {
  return bpa::Tree(bpa_mesh{mesh.vertices.data(), mesh.vertices.size(), 0,
                            mesh.triangles.data()->data(), mesh.triangles.size(), BPA_VERTEX_F64,
                            flags});
}

}  // namespace support
