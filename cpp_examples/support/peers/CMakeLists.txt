# Defines peer_fcl and peer_coal, each only if its library is there.
find_package(fcl QUIET)
if(NOT fcl_FOUND)
  return()
endif()
add_library(peer_fcl STATIC fcl.cpp)
target_link_libraries(peer_fcl PUBLIC bpa_support PRIVATE fcl)
target_compile_options(peer_fcl PRIVATE -O3 -DNDEBUG)

# Coal's CMake package would bring its prefix's Boost, Eigen and OctoMap into the whole build.
find_library(COAL_LIBRARY coal PATHS "${BPA_COAL_PREFIX}/lib" NO_DEFAULT_PATH)
if(NOT COAL_LIBRARY)
  return()
endif()
add_library(peer_coal STATIC coal.cpp)
target_include_directories(peer_coal SYSTEM PRIVATE "${BPA_COAL_PREFIX}/include")
target_compile_options(peer_coal PRIVATE -O3 -DNDEBUG -fvisibility=hidden)
target_compile_definitions(peer_coal PRIVATE COAL_HAS_OCTOMAP
  OCTOMAP_MAJOR_VERSION=1 OCTOMAP_MINOR_VERSION=10 OCTOMAP_PATCH_VERSION=0)
# Coal needs its prefix's newer libstdc++. As flags, the paths stay out of CMake's library search.
set(coal_folder "${BPA_COAL_PREFIX}/lib")
target_link_libraries(peer_coal PUBLIC peer_fcl PRIVATE Eigen3::Eigen octomap
  "-Wl,-rpath,${coal_folder},${COAL_LIBRARY},${coal_folder}/libstdc++.so")
