find_package(Eigen3 QUIET)
find_path(PDQSORT_INCLUDE_DIR pdqsort.h)
if(NOT (TARGET bpa_robots AND Eigen3_FOUND AND PDQSORT_INCLUDE_DIR
    AND EXISTS "${BPA_VAMP_DIR}/src/impl/vamp"))
  bpa_missing(race "VAMP, pdqsort or one of the robot harness's libraries")
  return()
endif()

add_executable(race main.cpp race.cpp surfaces.cpp vamp.cpp)
target_link_libraries(race PRIVATE bpa_robots Eigen3::Eigen)
target_include_directories(race SYSTEM PRIVATE "${BPA_VAMP_DIR}/src/impl" "${PDQSORT_INCLUDE_DIR}")
target_compile_definitions(race PRIVATE "BPA_VAMP_RESOURCES=\"${BPA_VAMP_DIR}/resources\"")

# The flags of VAMP's own release build. The planner, which both share, gets the same processor.
set(vamp_math -fno-math-errno -fno-signed-zeros -fno-trapping-math -fno-rounding-math
  -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(race PRIVATE -O3 -march=native -mavx2)
  list(APPEND vamp_math -fassociative-math)
else()
  target_compile_options(race PRIVATE -O3 -mcpu=native -flax-vector-conversions)
endif()
set_source_files_properties(vamp.cpp PROPERTIES COMPILE_OPTIONS "${vamp_math}")

add_test(NAME race COMMAND race --problems 7 --cases 20 --passes 1)
