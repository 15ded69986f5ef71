add_executable(pick main.cpp)
target_link_libraries(pick PRIVATE bpa::bpa)
add_test(NAME pick COMMAND pick)
add_test(NAME pick_excerpts COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/excerpts.cmake")
