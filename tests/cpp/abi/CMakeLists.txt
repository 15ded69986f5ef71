add_executable(old_user user.c)
target_link_libraries(old_user PRIVATE bpa::bpa)
add_test(NAME abi_0_1 COMMAND old_user "${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/tet.stl")
