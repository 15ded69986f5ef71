add_executable(bpa_inspect main.cpp srdf.cpp)
target_compile_features(bpa_inspect PRIVATE cxx_std_17)
target_include_directories(bpa_inspect PRIVATE ..)
target_link_libraries(bpa_inspect PRIVATE bpa::bpa)

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(bpa_inspect PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS bpa_inspect)
