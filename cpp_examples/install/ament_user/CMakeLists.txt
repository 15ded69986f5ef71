cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(ament_cmake REQUIRED)
find_package(bpa REQUIRED)

add_executable(user ../user.c)
target_link_libraries(user bpa::bpa)
install(TARGETS user DESTINATION lib/user)
ament_package()
