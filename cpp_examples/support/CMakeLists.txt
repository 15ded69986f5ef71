add_library(bpa_support STATIC mesh.cpp plot.cpp)
set_target_properties(bpa_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

find_package(assimp QUIET)
if(assimp_FOUND)
  add_library(bpa_read_mesh STATIC read_mesh.cpp)
  target_link_libraries(bpa_read_mesh PUBLIC bpa_support PRIVATE assimp::assimp)
endif()

add_subdirectory(peers)
