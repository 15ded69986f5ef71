# What the examples and the C++ tests share.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Our own headers are checked for warnings, like the rest of our code.
set_target_properties(bpa::bpa PROPERTIES IMPORTED_NO_SYSTEM ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(MSVC)
  add_compile_options(/W4 /WX)
else()
  add_compile_options(-Wall -Wextra -Werror)
endif()
include_directories(cpp_examples)

option(BPA_REQUIRE_PEERS "Fail, rather than skip, when a peer library or tool is missing" OFF)
set(BPA_COAL_PREFIX "" CACHE PATH "Where Coal is installed")
set(BPA_NEW_OMPL_PREFIX "" CACHE PATH "Where OMPL 1.7 is installed, beside the system's")
set(BPA_VAMP_DIR "" CACHE PATH "VAMP's unpacked source")
set(BPA_DATA_DIR "" CACHE PATH "The benchmark meshes and MotionBenchMaker problems")
set(BPA_ROBOT_DATA_DIR "" CACHE PATH "The folder that holds example-robot-data/robots")

# Shows `test` as skipped for want of `peer`.
function(bpa_missing test peer)
  if(BPA_REQUIRE_PEERS)
    message(FATAL_ERROR "${test} needs ${peer}, which was not found.")
  endif()
  message(STATUS "Skipping ${test}: ${peer} was not found")
  add_test(NAME ${test} COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: ${peer} was not found")
  set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

find_package(Threads REQUIRED)
