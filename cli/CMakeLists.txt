opencudart_find_package(CLI11 libcli11-dev 2)

opencudart_part(opencudart_command_parts
  add_release.cpp installation.cpp linking.cpp loader_lists.cpp options.cpp outputs.cpp python_packages.cpp restart.cpp
  run.cpp shell.cpp status_line.cpp
  check/check.cpp check/child.cpp check/sarif.cpp
  doctor/doctor.cpp doctor/gpu_code.cpp doctor/machine.cpp doctor/program_check.cpp doctor/report.cpp
  inspect/needs.cpp inspect/program.cpp inspect/python.cpp)
opencudart_precompile(opencudart_command_parts)
target_compile_definitions(opencudart_command_parts PUBLIC OPENCUDART_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and optimising it would double the time that it takes to compile.
target_compile_options(opencudart_command_parts PUBLIC -O0)
target_link_libraries(opencudart_command_parts PUBLIC opencudart_driver_layer opencudart_inspect Threads::Threads)
find_package(nlohmann_json REQUIRED)
target_link_libraries(opencudart_command_parts PRIVATE nlohmann_json::nlohmann_json)

add_executable(opencudart_command main.cpp)
target_link_libraries(opencudart_command PRIVATE opencudart_command_parts CLI11::CLI11)
# It starts under the user's LD_LIBRARY_PATH, which often leads to an older C++ library.
target_link_options(opencudart_command PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
set_target_properties(opencudart_command PROPERTIES
  OUTPUT_NAME opencudart RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(jax_plugin python/jax_plugins/opencudart_cpu.py)
configure_file(${jax_plugin} ${OPENCUDART_LIBRARY_DIR}/${jax_plugin} COPYONLY)

add_subdirectory(preload)
add_subdirectory(usage)
add_dependencies(opencudart_command opencudart_interposer opencudart_preload opencudart_takeover)

if(OPENCUDART_BUILD_TESTS AND TARGET opencudart_cpu_driver)
  add_subdirectory(tests)
endif()
