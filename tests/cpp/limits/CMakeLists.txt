# They rest on glibc, and on a stack that grows downwards.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

add_executable(measure_stack stack.cpp)
target_link_libraries(measure_stack PRIVATE bpa::bpa bpa_support Threads::Threads)
# A descent takes the most stack at two heights: the greatest at which its levels are largest, which
# is 4 against the 5 of 40,000 parts, and the greatest that the limits on input allow.
foreach(level sse2 avx2 best)
  add_test(NAME stack_${level} COMMAND measure_stack 4e4)
  set_tests_properties(stack_${level} PROPERTIES ENVIRONMENT BPA_SIMD=${level})
  if(BPA_CARGO_FLAGS MATCHES reference)
    set_property(TEST stack_${level} APPEND PROPERTY ENVIRONMENT BPA_LEAST_HEIGHT=4)
    add_test(NAME stack_${level}_tallest COMMAND measure_stack 2e3)
    set_tests_properties(stack_${level}_tallest PROPERTIES
      ENVIRONMENT "BPA_SIMD=${level};BPA_LEAST_HEIGHT=10")
  endif()
endforeach()

add_executable(measure_scale scale.cpp)
target_link_libraries(measure_scale PRIVATE bpa::bpa bpa_support)
