cmake_minimum_required(VERSION 3.16)
project(downstream C)
find_package(ament_cmake REQUIRED)
find_package(user REQUIRED)

add_executable(downstream ../user.c)
ament_target_dependencies(downstream user)
install(TARGETS downstream DESTINATION lib/downstream)
ament_package()
