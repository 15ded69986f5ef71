find_package(yaml-cpp QUIET)
find_package(urdfdom QUIET)
find_package(LibArchive QUIET)
find_library(TINYXML_LIBRARY tinyxml)
if(NOT (TARGET peer_fcl AND TARGET bpa_read_mesh AND yaml-cpp_FOUND AND urdfdom_FOUND
    AND LibArchive_FOUND AND TINYXML_LIBRARY))
  bpa_missing(robots "FCL, Assimp, yaml-cpp, urdfdom, TinyXML or libarchive")
  return()
endif()

add_library(bpa_robots STATIC robot.cpp motion_bench_maker.cpp peer_robot.cpp)
target_link_libraries(bpa_robots PUBLIC bpa::bpa peer_fcl bpa_read_mesh
  PRIVATE yaml-cpp urdfdom::urdfdom_model ${LibArchive_LIBRARIES} "${TINYXML_LIBRARY}")
