if(NOT TARGET bpa_robots)
  bpa_missing(bench "one of the robot harness's libraries")
  return()
endif()

add_executable(bench main.cpp measure.cpp report.cpp bodies.cpp meshes.cpp builds.cpp shapes.cpp
  motions.cpp scenes.cpp robots.cpp signed_pairs.cpp cliffs.cpp gaps.cpp)
target_link_libraries(bench PRIVATE bpa_robots Threads::Threads)
# The time goes into the libraries; this code only calls them.
target_compile_options(bench PRIVATE -O2)
if(TARGET peer_coal)
  target_sources(bench PRIVATE convex.cpp)
  target_link_libraries(bench PRIVATE peer_coal)
  target_compile_definitions(bench PRIVATE BPA_BENCH_COAL)
else()
  bpa_missing(bench_coal Coal)
endif()

add_test(NAME bench COMMAND bench --quick --plot "${CMAKE_CURRENT_BINARY_DIR}/speed.svg")
set_tests_properties(bench PROPERTIES
  ENVIRONMENT "BPA_DATA_DIR=${BPA_DATA_DIR};BPA_ROBOT_DATA_DIR=${BPA_ROBOT_DATA_DIR}")
