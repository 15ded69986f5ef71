#include "support/read_mesh.hpp"

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <stdexcept>

namespace support {
namespace {

void add_node(const aiScene& scene, const aiNode& node, aiMatrix4x4 transform, Mesh& mesh) {
  transform *= node.mTransformation;
  for (unsigned i = 0; i < node.mNumMeshes; ++i) {
    const aiMesh& part = *scene.mMeshes[node.mMeshes[i]];
    const auto first = static_cast<uint32_t>(mesh.vertices.size());
    for (unsigned v = 0; v < part.mNumVertices; ++v) {
      const aiVector3D vertex = transform * part.mVertices[v];
      mesh.vertices.push_back({vertex.x, vertex.y, vertex.z});
    }
    for (unsigned f = 0; f < part.mNumFaces; ++f) {
      if (part.mFaces[f].mNumIndices != 3) continue;
      const unsigned* corner = part.mFaces[f].mIndices;
      mesh.triangles.push_back({first + corner[0], first + corner[1], first + corner[2]});
    }
  }
  for (unsigned i = 0; i < node.mNumChildren; ++i) {
    add_node(scene, *node.mChildren[i], transform, mesh);
  }
}

}  // namespace

Mesh read_mesh(const std::string& path) {
  Assimp::Importer importer;
  // ROS ignores COLLADA's up axis.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  const aiScene* scene = importer.ReadFile(path, aiProcess_Triangulate);
  if (scene == nullptr) throw std::runtime_error(path + ": " + importer.GetErrorString());
  Mesh mesh;
  add_node(*scene, *scene->mRootNode, {}, mesh);
  if (mesh.triangles.empty()) throw std::runtime_error(path + ": no triangles");
  return mesh;
}

}  // namespace support
