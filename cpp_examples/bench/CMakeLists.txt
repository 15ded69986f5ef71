if(NOT TARGET bpa_robots)
  bpa_missing(bench "one of the robot harness's libraries")
  return()
endif()

add_executable(bench main.cpp measure.cpp report.cpp bodies.cpp meshes.cpp builds.cpp shapes.cpp
  motions.cpp scenes.cpp robots.cpp signed_pairs.cpp cliffs.cpp gaps.cpp curves.cpp headlines.cpp)
target_link_libraries(bench PRIVATE bpa_robots Threads::Threads)
# The time goes into the libraries; this code only calls them.
target_compile_options(bench PRIVATE -O2)
if(TARGET peer_coal)
  target_sources(bench PRIVATE convex.cpp terrain.cpp)
  target_link_libraries(bench PRIVATE peer_coal)
  target_compile_definitions(bench PRIVATE BPA_BENCH_COAL)
else()
  bpa_missing(bench_coal Coal)
endif()

# Debian 12 has Embree 3, and later systems have 4.
find_package(embree QUIET)
if(embree_FOUND)
  target_sources(bench PRIVATE rays.cpp)
  target_link_libraries(bench PRIVATE embree)
  target_compile_definitions(bench PRIVATE BPA_BENCH_EMBREE=${embree_VERSION_MAJOR})
else()
  bpa_missing(bench_embree Embree)
endif()

add_test(NAME bench COMMAND bench --quick --plot "${CMAKE_CURRENT_BINARY_DIR}/speed.svg")
set_tests_properties(bench PROPERTIES
  ENVIRONMENT "BPA_DATA_DIR=${BPA_DATA_DIR};BPA_ROBOT_DATA_DIR=${BPA_ROBOT_DATA_DIR}")
