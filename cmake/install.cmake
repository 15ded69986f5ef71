# A relocatable copy: every installed file finds the others by relative paths.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(CMAKE_VERSION VERSION_GREATER_EQUAL 4.5)
  set(bpa_after_cargo BUILD_DEPENDS bpa_cargo)
endif()
if(WIN32)
  set(bpa_runtime_destination "${CMAKE_INSTALL_BINDIR}")
  install(FILES "${bpa_staged}/${bpa_import_name}" TYPE LIB ${bpa_after_cargo})
else()
  set(bpa_runtime_destination "${CMAKE_INSTALL_LIBDIR}")
endif()
install(FILES "${bpa_staged}/${bpa_runtime_name}" DESTINATION "${bpa_runtime_destination}"
  PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE
  ${bpa_after_cargo})
if(NOT bpa_runtime_name STREQUAL bpa_shared_name)
  file(CREATE_LINK ${bpa_runtime_name} "${bpa_staged}/${bpa_shared_name}" SYMBOLIC)
  install(FILES "${bpa_staged}/${bpa_shared_name}" TYPE LIB ${bpa_after_cargo})
endif()
install(FILES "${bpa_staged}/${bpa_static_name}" TYPE LIB ${bpa_after_cargo})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/bpa")

set(bpa_config_destination "${CMAKE_INSTALL_LIBDIR}/cmake/bpa")
configure_package_config_file(cmake/bpaConfig.cmake.in installed/bpaConfig.cmake
  INSTALL_DESTINATION "${bpa_config_destination}" NO_SET_AND_CHECK_MACRO
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR bpa_runtime_destination)
write_basic_package_version_file(installed/bpaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/installed/bpaConfig.cmake"
  "${PROJECT_BINARY_DIR}/installed/bpaConfigVersion.cmake" "${PROJECT_BINARY_DIR}/bpaTargets.cmake"
  DESTINATION "${bpa_config_destination}")

file(RELATIVE_PATH bpa_pc_to_include
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN bpa_system_libraries " -l" bpa_pc_libraries)
configure_file(cmake/bpa.pc.in installed/bpa.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/installed/bpa.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

install(FILES package.xml DESTINATION "${CMAKE_INSTALL_DATADIR}/bpa")
