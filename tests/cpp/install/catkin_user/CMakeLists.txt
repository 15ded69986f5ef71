cmake_minimum_required(VERSION 3.16)
project(user C CXX)
find_package(catkin REQUIRED)
find_package(bpa REQUIRED)
catkin_package(DEPENDS bpa)

add_executable(user ../user.c)
target_link_libraries(user bpa::bpa)
install(TARGETS user DESTINATION lib/user)
