cmake_minimum_required(VERSION 3.16)
project(user C CXX)

if(BPA_FOLDER)
  add_subdirectory("${BPA_FOLDER}" bpa)
elseif(BPA_URL)
  include(FetchContent)
  FetchContent_Declare(bpa GIT_REPOSITORY "${BPA_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(bpa)
else()
  find_package(bpa 0.1 REQUIRED)
endif()

add_executable(user ../user.cpp)
target_compile_features(user PRIVATE cxx_std_17)
target_link_libraries(user PRIVATE bpa::bpa)

add_executable(static_user ../user.c)
target_link_libraries(static_user PRIVATE bpa::static)
