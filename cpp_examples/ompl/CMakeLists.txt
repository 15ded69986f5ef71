find_package(ompl QUIET)
if(NOT ompl_FOUND)
  bpa_missing(ompl OMPL)
  return()
endif()
include_directories(SYSTEM ${OMPL_INCLUDE_DIRS})

# With its prose turned into comments, the guide is a header whose functions the test runs.
set(guide "${PROJECT_SOURCE_DIR}/docs/planners.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${guide}")
file(READ "${guide}" text)
string(REPLACE "```cpp" "*/" text "${text}")
string(REPLACE "```" "/*" text "${text}")
file(GENERATE OUTPUT planners_md.hpp CONTENT "/*${text}*/\n")

add_executable(ompl_test test.cpp)
target_include_directories(ompl_test PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ompl_test PRIVATE bpa::bpa ${OMPL_LIBRARIES} Threads::Threads)
# Nothing here is timed, and OMPL's headers are slow to optimise.
target_compile_options(ompl_test PRIVATE -O0)
add_test(NAME ompl COMMAND ompl_test)

if(TARGET bpa_robots)
  add_executable(compare_ompl compare.cpp)
  target_link_libraries(compare_ompl PRIVATE bpa_robots ${OMPL_LIBRARIES})
  if(BPA_DATA_DIR)
    add_test(NAME ompl_against_fcl
      COMMAND compare_ompl "${BPA_DATA_DIR}" 3 "${CMAKE_CURRENT_BINARY_DIR}/ompl.svg")
  endif()
endif()
