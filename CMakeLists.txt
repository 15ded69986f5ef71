cmake_minimum_required(VERSION 3.16...3.25)

# Cargo.toml is the one place for versions.
function(bpa_manifest_value key result)
  file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/Cargo.toml" line REGEX "^${key} = " LIMIT_COUNT 1)
  string(REGEX MATCH "[0-9][0-9.]*" value "${line}")
  set(${result} ${value} PARENT_SCOPE)
endfunction()
bpa_manifest_value(version bpa_version)
bpa_manifest_value(rust-version bpa_oldest_rust)

project(bpa VERSION ${bpa_version} LANGUAGES C
  DESCRIPTION "Collision detection for motion planners")

include(cmake/cargo.cmake)
include(cmake/install.cmake)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(cmake/package.cmake)
  option(BUILD_TESTING "Build the tests, examples and benchmarks" OFF)
  include(CMakeDependentOption)
  cmake_dependent_option(BPA_INSPECT "Build and install bpa_inspect, which needs a C++ compiler" ON
    "NOT CMAKE_CROSSCOMPILING;NOT BPA_CARGO_FLAGS MATCHES no-default-features" OFF)
  if(BUILD_TESTING)
    enable_language(CXX)
    enable_testing()
    include(cmake/testing.cmake)
    add_subdirectory(cpp_examples)
    add_subdirectory(tests/cpp)
  elseif(BPA_INSPECT)
    enable_language(CXX)
    add_subdirectory(cpp_examples/inspect)
  endif()
endif()
