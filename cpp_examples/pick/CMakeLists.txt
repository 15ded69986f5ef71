add_executable(pick main.cpp)
target_link_libraries(pick PRIVATE bpa::bpa)
add_test(NAME pick COMMAND pick)
