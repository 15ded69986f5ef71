#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <string>
#include <vector>

#include "bpa.hpp"
#include "files/compare.hpp"

std::string extension_of(const std::filesystem::path& file) {
  std::string extension = file.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

support::Mesh read_with_assimp(const std::filesystem::path& file) {
  support::Mesh mesh = support::read_mesh(file.string());
  if (extension_of(file) == ".gltf" || extension_of(file) == ".glb") {
    for (support::Vec3& v : mesh.vertices) v = {v.x, -v.z, v.y};
  }
  return mesh;
}

void compare_mesh(const std::filesystem::path& file) {
  const auto ours = bpa::Tree::load(file.string(), 1, BPA_MESH_SURFACE);
  const bpa_info info = ours.info();
  const support::Mesh theirs = read_with_assimp(file);
  const size_t count = theirs.triangles.size();
  if (info.parts != count) {
    throw std::runtime_error(std::to_string(info.parts) + " triangles, Assimp has " +
                             std::to_string(count));
  }

  support::Box bounds;
  std::vector<double> centres;
  for (size_t triangle = 0; triangle < count; ++triangle) {
    const auto [a, b, c] = theirs.corners(triangle);
    for (const auto& corner : {a, b, c}) bounds.add(corner);
    const auto centre = (a + b + c) / 3;
    centres.insert(centres.end(), {centre.x, centre.y, centre.z});
  }
  // Assimp parses and transforms in single precision.
  double tolerance = 2e-6 * (length(bounds.min) + length(bounds.max));
  // These two have pentagons that are 0.23 mm from flat, which Assimp cuts along other diagonals.
  if (file.filename() == "LeftThigh.obj" || file.filename() == "RightThigh.obj") tolerance = 2.3e-4;
  if (length(bounds.min - support::to_vec3(info.min)) > tolerance ||
      length(bounds.max - support::to_vec3(info.max)) > tolerance) {
    throw std::runtime_error("the bounds differ");
  }

  std::vector<bool> found(count);
  bpa::contacts(ours, {}, bpa::Tree(bpa::cloud(centres, 0)), {}, tolerance,
                [&](const bpa_contact& contact) { found[contact.part_b] = true; });
  if (const auto missing = std::count(found.begin(), found.end(), false)) {
    throw std::runtime_error(std::to_string(missing) +
                             " of Assimp's triangles are off our surface");
  }
}
