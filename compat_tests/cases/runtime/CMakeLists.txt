# Compiled once, for the shared and the static runtime.
add_library(runtime_case_objects OBJECT
  arrays.cpp contexts.cpp copies.cpp device.cpp errors.cpp execution.cpp functions.cpp graphics.cpp graphs.cpp
  large_copies.cpp layouts.cpp memory.cpp precedence.cpp precedence_of_faults.cpp reuse.cpp sharing.cpp streams.cpp
  two_devices.cpp
  effects/driver_calls.cpp effects/hints.cpp effects/orders.cpp effects/queries.cpp effects/releases.cpp
  interop/semaphore_nodes.cpp interop/semaphores.cpp interop/vulkan.cpp
  random/call.cpp random/graph_actions.cpp random/memory_actions.cpp random/programs.cpp random/query_actions.cpp
  random/step.cpp random/transfer_actions.cpp random/work_actions.cpp random/program_state.cpp
  support/kernels.cu support/props.cpp support/sample_graph.cpp
  sweeps/execution_calls.cpp sweeps/gpu_only_calls.cpp sweeps/graph_calls.cpp sweeps/memory_calls.cpp
  sweeps/seeded.cpp sweeps/trials.cpp)
opencudart_release_sources(runtime_case_objects
  CUDA12 cuda12/calls.cpp cuda12/older_forms.cpp cuda12/semaphores.cpp
  CUDA13_0 cuda13_0/additions.cpp cuda13_0/calls.cpp cuda13_0/effects.cpp
  CUDA13_1 cuda13_1/calls.cpp cuda13_1/execution_contexts.cpp
  CUDA13_2 cuda13_2/additions.cpp
  CUDA13_3 cuda13_3/additions.cpp
  CUDA13_4 cuda13_4/additions.cpp)
target_compile_definitions(runtime_case_objects PRIVATE CUDA_ENABLE_DEPRECATED)
target_compile_options(runtime_case_objects PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
opencudart_precompile(runtime_case_objects doctest/doctest.h)
target_link_libraries(runtime_case_objects PUBLIC compat_harness Threads::Threads ${CMAKE_DL_LIBS})

add_library(compat_plugin_objects OBJECT support/plugin.cu)

compat_suite(runtime SOURCES support/shared_symbols.cpp LIBRARIES runtime_case_objects CUDA::cudart)
add_library(compat_plugin MODULE)
target_link_libraries(compat_plugin PRIVATE compat_plugin_objects CUDA::cudart)
set_target_properties(compat_plugin PROPERTIES
  SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/compat_tests)
add_dependencies(runtime_cases compat_plugin)

# The same two files in compat_tests/FOLDER, each with a copy of a static runtime inside.
add_library(static_symbols OBJECT support/static_symbols.cpp)
target_include_directories(static_symbols PRIVATE ${PROJECT_BINARY_DIR}/compat_tests)
target_compile_options(static_symbols PRIVATE -O0)
target_link_libraries(static_symbols PRIVATE opencudart_conventions)

function(link_statically folder)
  set(place ${PROJECT_BINARY_DIR}/compat_tests/${folder})
  add_executable(runtime_cases_${folder})
  target_link_libraries(runtime_cases_${folder} PRIVATE static_symbols runtime_case_objects ${ARGN})
  set_target_properties(runtime_cases_${folder} PROPERTIES OUTPUT_NAME runtime_cases RUNTIME_OUTPUT_DIRECTORY ${place})
  add_library(compat_plugin_${folder} MODULE)
  target_link_libraries(compat_plugin_${folder} PRIVATE compat_plugin_objects ${ARGN})
  set_target_properties(compat_plugin_${folder} PROPERTIES OUTPUT_NAME compat_plugin LIBRARY_OUTPUT_DIRECTORY ${place})
  add_dependencies(runtime_cases_${folder} compat_plugin_${folder})
  add_dependencies(opencudart_for_one_toolkit runtime_cases_${folder})
endfunction()

link_statically(static ${OPENCUDART_STATIC_LIBRARY})
add_dependencies(compat_plugin_static opencudart_cudart_static)
link_statically(default CUDA::cudart_static)
link_statically(stripped CUDA::cudart_static -s)
