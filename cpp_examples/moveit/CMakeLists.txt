# A package of its own in a colcon workspace. The project's own build takes only the folder `core`.
cmake_minimum_required(VERSION 3.16...3.25)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
project(bpa_moveit)

foreach(package ament_cmake bpa moveit_core pluginlib rclcpp)
  find_package(${package} REQUIRED)
endforeach()
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra)
endif()
add_subdirectory(core)

add_library(bpa_moveit SHARED src/attached.cpp src/collisions.cpp src/distances.cpp
  src/environment.cpp src/kinematics.cpp src/matrix.cpp src/nearness.cpp src/plugin.cpp
  src/query.cpp src/robot.cpp src/shapes.cpp)
# MoveIt's headers are then compiled once, and the small calls of a query are inlined.
set_target_properties(bpa_moveit PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(bpa_moveit PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_include_directories(bpa_moveit PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(bpa_moveit
  PUBLIC moveit_core::moveit_collision_detection
  PRIVATE bpa_moveit_core moveit_core::moveit_planning_scene pluginlib::pluginlib rclcpp::rclcpp)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Scenes outlive the loader, which would otherwise unload their code.
  target_link_options(bpa_moveit PRIVATE LINKER:-z,nodelete)
endif()

install(TARGETS bpa_moveit EXPORT bpa_moveit
  LIBRARY DESTINATION lib ARCHIVE DESTINATION lib RUNTIME DESTINATION bin)
install(DIRECTORY include/ DESTINATION include)
pluginlib_export_plugin_description_file(moveit_core plugins.xml)
ament_export_targets(bpa_moveit HAS_LIBRARY_TARGET)
ament_export_dependencies(moveit_core)

if(BUILD_TESTING)
  add_subdirectory(test)
endif()
ament_package()
