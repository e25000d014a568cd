add_library(opencudart_interposer SHARED
  effects.cpp function_table.cpp nvml.cpp nvtx.cpp observed_call.cpp profiler.cpp show.cpp symbol_lookup.cpp)
set(descriptions arrays contexts copies cuda13 deprecated devices graph_nodes graphs interop launches memory modules
  streams tools virtual_memory)
list(TRANSFORM descriptions REPLACE ".+" "functions/\\0.cpp")
target_sources(opencudart_interposer PRIVATE ${descriptions})
# The tools take far longer than these, which would compile in twice the time if they were fully optimised.
set_source_files_properties(${descriptions} PROPERTIES COMPILE_OPTIONS -Og SKIP_PRECOMPILE_HEADERS ON)
opencudart_hide_symbols(opencudart_interposer)
opencudart_precompile(opencudart_interposer cudaTypedefs.h fmt/core.h)
target_link_libraries(opencudart_interposer PRIVATE opencudart_queue opencudart_diagnostics)
target_include_directories(opencudart_interposer SYSTEM PRIVATE
  ${OPENCUDART_GL_INCLUDE_DIR} ${OPENCUDART_EGL_INCLUDE_DIR} ${OPENCUDART_VDPAU_INCLUDE_DIR})
opencudart_guest_library(opencudart_interposer ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(opencudart_interposer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OPENCUDART_LIBRARY_DIR})

if(OPENCUDART_BUILD_TESTS AND TARGET opencudart_cpu_driver)
  opencudart_command_test(interposer_tests ${CMAKE_CURRENT_SOURCE_DIR}/tests)
endif()
