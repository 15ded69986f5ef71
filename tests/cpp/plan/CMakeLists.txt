add_executable(plan_test test.cpp)
target_link_libraries(plan_test PRIVATE plan_parts)
add_test(NAME plan COMMAND plan_test)

add_executable(planner_test planner_test.cpp)
target_link_libraries(planner_test PRIVATE bpa::bpa)
add_test(NAME planner COMMAND planner_test)
