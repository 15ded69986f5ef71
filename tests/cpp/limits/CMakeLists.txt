# They rest on glibc, and on a stack that grows downwards.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

add_executable(measure_stack stack.cpp)
target_link_libraries(measure_stack PRIVATE bpa::bpa bpa_support Threads::Threads)
foreach(level sse2 avx2 best)
  add_test(NAME stack_${level} COMMAND measure_stack 2e4)
  set_tests_properties(stack_${level} PROPERTIES ENVIRONMENT BPA_SIMD=${level})
endforeach()

add_executable(measure_scale scale.cpp)
target_link_libraries(measure_scale PRIVATE bpa::bpa bpa_support)
