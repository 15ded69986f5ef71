find_library(TINYXML2_LIBRARY tinyxml2)
if(NOT TINYXML2_LIBRARY AND PROJECT_NAME STREQUAL bpa)
  bpa_missing(monitor TinyXML-2)
  return()
endif()

add_library(monitor STATIC cloud.cpp description.cpp look_ahead.cpp monitor.cpp
  monitor_ahead.cpp trajectory.cpp)
# A ROS 2 component is a shared library.
set_target_properties(monitor PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(monitor PUBLIC ..)
target_compile_features(monitor PUBLIC cxx_std_17)
target_link_libraries(monitor PUBLIC bpa::bpa PRIVATE "${TINYXML2_LIBRARY}")

# The nodes' own packages build the library alone.
if(PROJECT_NAME STREQUAL bpa)
  add_executable(monitor_test test.cpp)
  add_executable(look_ahead_test look_ahead_test.cpp)
  foreach(name monitor look_ahead)
    target_link_libraries(${name}_test PRIVATE monitor)
    add_test(NAME ${name} COMMAND ${name}_test "${CMAKE_CURRENT_SOURCE_DIR}/crane.urdf")
  endforeach()
endif()
