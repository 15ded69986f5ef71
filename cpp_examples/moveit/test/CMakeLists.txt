find_package(ament_cmake_gtest REQUIRED)

add_library(bpa_moveit_settings STATIC settings.cpp)
target_link_libraries(bpa_moveit_settings PUBLIC bpa_moveit moveit_core::moveit_planning_scene
  moveit_core::moveit_collision_detection_fcl moveit_core::moveit_test_utils)

foreach(name shared_suites agreement behaviour motions)
  ament_add_gtest(${name} ${name}.cpp TIMEOUT 600)
  target_link_libraries(${name} bpa_moveit_settings)
endforeach()
# MoveIt's suites use macros that GoogleTest has deprecated.
target_compile_options(shared_suites PRIVATE -Wno-deprecated-declarations)

add_executable(bench_moveit bench.cpp)
target_link_libraries(bench_moveit bpa_moveit_settings)
