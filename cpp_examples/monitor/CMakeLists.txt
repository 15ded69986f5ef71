find_library(TINYXML2_LIBRARY tinyxml2)
if(NOT TINYXML2_LIBRARY AND PROJECT_NAME STREQUAL bpa)
  bpa_missing(monitor TinyXML-2)
  return()
endif()

add_library(monitor STATIC cloud.cpp description.cpp monitor.cpp)
target_include_directories(monitor PUBLIC ..)
target_compile_features(monitor PUBLIC cxx_std_17)
target_link_libraries(monitor PUBLIC bpa::bpa PRIVATE "${TINYXML2_LIBRARY}")

# The nodes' own packages build the library alone.
if(PROJECT_NAME STREQUAL bpa)
  add_executable(monitor_test test.cpp)
  target_link_libraries(monitor_test PRIVATE monitor)
  add_test(NAME monitor COMMAND monitor_test "${CMAKE_CURRENT_SOURCE_DIR}/crane.urdf")
endif()
