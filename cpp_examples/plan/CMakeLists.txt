add_library(plan_parts STATIC built_in.cpp picture.cpp problem.cpp solve.cpp)
target_link_libraries(plan_parts PUBLIC bpa::bpa bpa_support Threads::Threads)

add_executable(plan main.cpp)
target_link_libraries(plan PRIVATE plan_parts)
