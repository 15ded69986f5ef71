add_executable(optimise main.cpp)
target_link_libraries(optimise PRIVATE bpa::bpa)
add_test(NAME optimise COMMAND optimise)
