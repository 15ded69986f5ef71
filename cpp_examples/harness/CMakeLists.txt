add_library(bpa_reference STATIC reference/part.cpp reference/body.cpp)

add_executable(figure8 figure8.cpp reference/paper_trees.cpp)
target_link_libraries(figure8 PRIVATE bpa::bpa bpa_support)
add_test(NAME figure8 COMMAND figure8 figure8.svg --quick)

if(NOT TARGET peer_fcl OR NOT TARGET bpa_read_mesh)
  bpa_missing(harness "FCL or Assimp")
  return()
endif()
add_executable(harness checks.cpp main.cpp model.cpp pairs.cpp scenes.cpp specimen.cpp sweeps.cpp
  trial.cpp)
target_link_libraries(harness PRIVATE bpa::bpa bpa_read_mesh bpa_reference peer_fcl Threads::Threads)

foreach(suite meshes shapes extremes deform sweeps scenes threads)
  add_test(NAME harness_${suite} COMMAND harness ${suite})
endforeach()

# Tall trees have a descent of their own.
add_test(NAME harness_tall COMMAND harness shapes --cases 240)
set_tests_properties(harness_tall PROPERTIES ENVIRONMENT BPA_LEAST_HEIGHT=10)

# Points a hair outside a sliver, whose plane the reference must get right.
foreach(case 498 1046)
  add_test(NAME harness_sliver_${case} COMMAND harness extremes --seed 3 --case ${case})
endforeach()

file(GLOB mesh_files "${BPA_DATA_DIR}/links/*.stl" "${BPA_DATA_DIR}/scenes/*.stl")
if(BPA_DATA_DIR AND mesh_files)
  add_test(NAME harness_files COMMAND harness files ${mesh_files})
endif()
