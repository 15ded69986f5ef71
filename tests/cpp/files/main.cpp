// Compares the library's reading of the meshes and URDFs under a folder with its peers'.
//
//     compare_files FOLDER [N]     every URDF and every Nth mesh; FOLDER is the search path too
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <set>
#include <string>

#include "files/compare.hpp"

int main(int argc, char** argv) {
  const int step = argc > 2 ? std::atoi(argv[2]) : 1;
  if (argc < 2 || step < 1 || !std::filesystem::is_directory(argv[1])) {
    std::fprintf(stderr, "usage: compare_files FOLDER [N]\n");
    return EXIT_FAILURE;
  }
  const std::filesystem::recursive_directory_iterator walk(argv[1]);
  const std::set<std::string> formats{".stl", ".obj", ".dae", ".ply", ".gltf", ".glb"};
  int meshes_seen = 0, meshes = 0, robots = 0, bare_robots = 0, failures = 0;
  for (const auto& file : std::set<std::filesystem::path>(begin(walk), end(walk))) {
    const std::string extension = extension_of(file);
    try {
      if (extension == ".urdf") {
        ++(compare_robot(file, argv[1]) ? robots : bare_robots);
      } else if (formats.count(extension) > 0) {
        if (meshes_seen++ % step != 0) continue;
        compare_mesh(file);
        ++meshes;
      }
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s: %s\n", file.string().c_str(), error.what());
      ++failures;
    }
  }
  std::printf("%d meshes and %d robots agree, %d URDFs have no geometry, %d files differ\n", meshes,
              robots, bare_robots, failures);
  return failures == 0 && meshes + robots > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
