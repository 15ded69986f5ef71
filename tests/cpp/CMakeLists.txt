include_directories(.)

foreach(folder abi files inspect install limits monitor moveit ompl plan robots wrapper)
  add_subdirectory(${folder})
endforeach()

add_test(NAME pick_excerpts COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/excerpts.cmake")
