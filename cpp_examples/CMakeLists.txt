foreach(folder support harness robots bench race ompl plan inspect optimise pick monitor moveit/core ros1)
  add_subdirectory(${folder})
endforeach()
