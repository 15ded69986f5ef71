# Builds the crate with cargo and offers it as bpa::bpa and bpa::static.

set(BPA_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(BPA_CARGO_FLAGS "" CACHE STRING "More arguments for cargo build, as a list")
set(BPA_RUST_TARGET "" CACHE STRING "Rust target triple, when cross-compiling")

set(bpa_get_rust "libbpa needs Rust ${bpa_oldest_rust} or newer, which https://rustup.rs installs")
find_program(BPA_CARGO cargo PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
  "$ENV{USERPROFILE}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
execute_process(COMMAND "${BPA_CARGO}" --version OUTPUT_VARIABLE bpa_cargo_says)
if(NOT bpa_cargo_says MATCHES "^cargo ([0-9.]+)")
  unset(BPA_CARGO CACHE)
  message(FATAL_ERROR "No working cargo was found. ${bpa_get_rust}.")
elseif(CMAKE_MATCH_1 VERSION_LESS bpa_oldest_rust)
  set(bpa_old_cargo "${BPA_CARGO}")
  # Forgotten, so that the next run finds the newer one.
  unset(BPA_CARGO CACHE)
  message(FATAL_ERROR "Rust ${CMAKE_MATCH_1} is too old (${bpa_old_cargo}). ${bpa_get_rust}.")
endif()
if(CMAKE_CROSSCOMPILING AND NOT BPA_RUST_TARGET)
  message(FATAL_ERROR "To cross-compile, set BPA_RUST_TARGET, such as aarch64-unknown-linux-gnu.")
endif()

# What cargo calls the files, and what the loader and Rust's standard library ask for.
if(MSVC)
  set(bpa_shared_name bpa.dll)
  set(bpa_import_name bpa.dll.lib)
  set(bpa_static_name bpa.lib)
elseif(WIN32)
  set(bpa_shared_name bpa.dll)
  set(bpa_import_name libbpa.dll.a)
  set(bpa_static_name libbpa.a)
else()
  set(bpa_shared_name libbpa${CMAKE_SHARED_LIBRARY_SUFFIX})
  set(bpa_static_name libbpa.a)
endif()
set(bpa_runtime_name ${bpa_shared_name})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  string(APPEND bpa_runtime_name .${PROJECT_VERSION_MAJOR})
endif()
if(WIN32)
  set(bpa_system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
else()
  set(bpa_system_libraries pthread m ${CMAKE_DL_LIBS})
endif()

set(bpa_cargo_command "${BPA_CARGO}" build --release --locked --lib
  --target-dir "${BPA_CARGO_TARGET_DIR}" ${BPA_CARGO_FLAGS})
if(BPA_RUST_TARGET)
  list(APPEND bpa_cargo_command --target ${BPA_RUST_TARGET})
endif()

# Programs link copies, which another cargo command in the same target folder cannot replace.
set(bpa_built "${BPA_CARGO_TARGET_DIR}/${BPA_RUST_TARGET}/release")
set(bpa_staged "${PROJECT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${bpa_staged}")
set(bpa_stage_commands)
set(bpa_staged_files)
macro(bpa_stage built_name staged_name)
  list(APPEND bpa_staged_files "${bpa_staged}/${staged_name}")
  list(APPEND bpa_stage_commands COMMAND "${CMAKE_COMMAND}" -E copy_if_different
    "${bpa_built}/${built_name}" "${bpa_staged}/${staged_name}")
endmacro()
bpa_stage(${bpa_shared_name} ${bpa_runtime_name})
bpa_stage(${bpa_static_name} ${bpa_static_name})
if(WIN32)
  bpa_stage(${bpa_import_name} ${bpa_import_name})
endif()

# Always run: cargo knows best what is out of date.
add_custom_target(bpa_cargo ALL COMMAND ${bpa_cargo_command} ${bpa_stage_commands}
  BYPRODUCTS ${bpa_staged_files} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)

set(bpa_scope GLOBAL)
set(bpa_include_dir "${PROJECT_SOURCE_DIR}/include")
set(bpa_library_dir "${bpa_staged}")
set(bpa_runtime_dir "${bpa_staged}")
configure_file(cmake/bpaTargets.cmake.in bpaTargets.cmake @ONLY)
include("${PROJECT_BINARY_DIR}/bpaTargets.cmake")
add_dependencies(bpa::bpa bpa_cargo)
add_dependencies(bpa::static bpa_cargo)
