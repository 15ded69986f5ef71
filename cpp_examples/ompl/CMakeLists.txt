find_package(ompl QUIET)
if(NOT ompl_FOUND OR NOT TARGET bpa_robots)
  bpa_missing(ompl_against_fcl "OMPL or one of the robot harness's libraries")
  return()
endif()

add_executable(compare_ompl compare.cpp)
target_include_directories(compare_ompl SYSTEM PRIVATE ${OMPL_INCLUDE_DIRS})
target_link_libraries(compare_ompl PRIVATE bpa_robots ${OMPL_LIBRARIES})
if(BPA_DATA_DIR)
  add_test(NAME ompl_against_fcl
    COMMAND compare_ompl "${BPA_DATA_DIR}" 3 "${CMAKE_CURRENT_BINARY_DIR}/ompl.svg")
endif()
