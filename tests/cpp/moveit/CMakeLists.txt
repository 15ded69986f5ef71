if(NOT TARGET bpa_moveit_core)
  return()
endif()

add_executable(moveit_core_test test.cpp)
target_link_libraries(moveit_core_test PRIVATE bpa_moveit_core Threads::Threads)
add_test(NAME moveit_core COMMAND moveit_core_test)
