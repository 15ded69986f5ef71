cmake_minimum_required(VERSION 3.16...3.25)

# Built either with libbpa's tests, or as a package of its own in a workspace.
if(NOT PROJECT_NAME STREQUAL bpa)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  project(bpa_monitor CXX)
  find_package(bpa REQUIRED)
  get_filename_component(here . REALPATH)
  add_subdirectory("${here}/../monitor" monitor)
  set(required REQUIRED)
endif()

find_package(PkgConfig ${required})
if(PKG_CONFIG_FOUND)
  pkg_check_modules(ros ${required} IMPORTED_TARGET
    roscpp sensor_msgs std_msgs tf2_ros trajectory_msgs visualization_msgs)
endif()
if(NOT ros_FOUND OR NOT TARGET monitor)
  bpa_missing(ros1 "roscpp with tf2_ros, trajectory_msgs, visualization_msgs and TinyXML-2")
  return()
endif()

add_executable(bpa_monitor node.cpp)
target_link_libraries(bpa_monitor PRIVATE monitor PkgConfig::ros)

if(NOT PROJECT_NAME STREQUAL bpa)
  install(TARGETS bpa_monitor DESTINATION lib/bpa_monitor)
  install(FILES package.xml DESTINATION share/bpa_monitor)
  return()
endif()

add_executable(ros1_driver driver.cpp)
target_link_libraries(ros1_driver PRIVATE bpa::bpa PkgConfig::ros)
execute_process(COMMAND unshare --map-root-user --net sh -c "ip link set lo up && rosmaster --help"
  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
if(failed)
  bpa_missing(ros1 "rosmaster in a network namespace")
  return()
endif()
add_test(NAME ros1 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/drive" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  test "${CMAKE_CURRENT_SOURCE_DIR}/../monitor/crane.urdf")
