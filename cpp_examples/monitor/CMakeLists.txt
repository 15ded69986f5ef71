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
