find_package(ompl QUIET)
if(NOT ompl_FOUND)
  bpa_missing(ompl OMPL)
  return()
endif()

# With its prose turned into comments, the guide is a header whose functions the test runs.
set(guide "${PROJECT_SOURCE_DIR}/docs/planners.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${guide}")
file(READ "${guide}" text)
string(REPLACE "```cpp" "*/" text "${text}")
string(REPLACE "```" "/*" text "${text}")
file(GENERATE OUTPUT planners_md.hpp CONTENT "/*${text}*/\n")

# ARGN are OMPL's libraries.
function(add_ompl_test name include_folders)
  add_executable(${name}_test test.cpp)
  target_include_directories(${name}_test PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_include_directories(${name}_test SYSTEM PRIVATE ${include_folders})
  target_link_libraries(${name}_test PRIVATE bpa::bpa ${ARGN} Threads::Threads)
  # Nothing here is timed, and OMPL's headers are slow to optimise.
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()
add_ompl_test(ompl "${OMPL_INCLUDE_DIRS}" ${OMPL_LIBRARIES})

# As with Coal, this OMPL needs its prefix's newer libstdc++, and stays out of CMake's search.
set(prefix "${BPA_NEW_OMPL_PREFIX}")
find_package(Eigen3 QUIET)
if(Eigen3_FOUND AND EXISTS "${prefix}/include/ompl-1.7")
  add_ompl_test(ompl_1_7 "${prefix}/include/ompl-1.7;${prefix}/include" Eigen3::Eigen
    "-Wl,-rpath,${prefix}/lib,${prefix}/lib/libompl.so,${prefix}/lib/libstdc++.so")
else()
  bpa_missing(ompl_1_7 "OMPL 1.7")
endif()
