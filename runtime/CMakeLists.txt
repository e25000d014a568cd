# The runtime's code is compiled once, for both the shared and the static library.
add_library(opencudart_runtime OBJECT
  api/device_control.cpp api/device_queries.cpp api/driver_access.cpp api/error.cpp api/event.cpp api/function.cpp
  api/gate.cpp api/launch.cpp api/library.cpp api/peer.cpp api/profiler.cpp api/registration.cpp api/stream.cpp
  api/texture.cpp api/version.cpp
  api/graph/copy_nodes.cpp api/graph/executable.cpp api/graph/memory_nodes.cpp api/graph/structure.cpp
  api/graph/wait_nodes.cpp api/graph/work_nodes.cpp
  api/interop/egl.cpp api/interop/external.cpp api/interop/graphics.cpp api/interop/ipc.cpp api/interop/opengl.cpp
  api/interop/vdpau.cpp
  api/memory/array.cpp api/memory/array_copy.cpp api/memory/copy.cpp api/memory/linear.cpp api/memory/managed.cpp
  api/memory/pool.cpp
  convert/attributes.cpp convert/copies.cpp convert/counterparts.cpp convert/egl_frames.cpp convert/formats.cpp
  convert/launches.cpp convert/textures.cpp
  core/contexts.cpp core/private_runtimes.cpp core/process.cpp core/refusal.cpp
  describe/effects.cpp describe/observed_call.cpp describe/show.cpp
  memory/allocations.cpp memory/block_cache.cpp memory/copy_workers.cpp memory/host_pages.cpp memory/host_rows.cpp
  memory/pipeline.cpp memory/staged_copy.cpp memory/staging_ring.cpp memory/stream_claim.cpp memory/transfers.cpp
  registry/caller_release.cpp registry/displaced_runtime.cpp registry/registry.cpp registry/resolve.cpp)
opencudart_release_sources(opencudart_runtime
  CUDA12 api/cuda12/devices.cpp api/cuda12/execution.cpp api/cuda12/graphs.cpp api/cuda12/launch_shape.cpp
    api/cuda12/memory.cpp
  CUDA13_0 api/cuda13_0/atomics.cpp api/cuda13_0/logs.cpp api/cuda13_0/memory.cpp
  CUDA13_1 api/cuda13_1/execution_contexts.cpp api/cuda13_1/graphs.cpp api/cuda13_1/resources.cpp
  CUDA13_2 api/cuda13_2/additions.cpp api/cuda13_2/node_parameters.cpp
  CUDA13_3 api/cuda13_3/additions.cpp
  CUDA13_4 api/cuda13_4/additions.cpp)
opencudart_hide_symbols(opencudart_runtime)
target_link_libraries(opencudart_runtime PUBLIC opencudart_diagnostics)
opencudart_precompile(opencudart_runtime)
target_include_directories(opencudart_runtime SYSTEM PRIVATE
  ${OPENCUDART_GL_INCLUDE_DIR} ${OPENCUDART_EGL_INCLUDE_DIR} ${OPENCUDART_VDPAU_INCLUDE_DIR})
# The two APIs' structures are read through one another's types.
target_compile_options(opencudart_runtime PRIVATE -fno-strict-aliasing -fno-plt -fno-semantic-interposition)
# Arguments that are gathered into vectors stall: see core/configuration_stack.hpp.
target_compile_options(opencudart_runtime PRIVATE -fno-tree-vectorize)
target_compile_options(opencudart_runtime PRIVATE -Wundef)  # A test of the release must have seen its header.
set_property(SOURCE api/version.cpp PROPERTY COMPILE_DEFINITIONS OPENCUDART_VERSION="${PROJECT_VERSION}")

set(library_dir ${OPENCUDART_LIBRARY_DIR}/${CUDAToolkit_VERSION_MAJOR})
set(OPENCUDART_STATIC_LIBRARY ${library_dir}/libcudart_static.a CACHE INTERNAL "")

configure_file(exports.map.in exports.map @ONLY)
add_library(opencudart_cudart SHARED)
target_link_libraries(opencudart_cudart PRIVATE opencudart_runtime)
opencudart_guest_library(opencudart_cudart ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
set_target_properties(opencudart_cudart PROPERTIES
  OUTPUT_NAME cudart SOVERSION ${CUDAToolkit_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${library_dir})

add_library(opencudart_without_libm STATIC core/without_libm.c)
set(parts $<FILTER:$<TARGET_OBJECTS:opencudart_runtime>,EXCLUDE,cmake_pch> $<TARGET_FILE:opencudart_diagnostics>
  $<TARGET_FILE:opencudart_driver_layer> $<TARGET_FILE:opencudart_base> $<TARGET_FILE:opencudart_fmt>
  $<TARGET_FILE:opencudart_without_libm> ${BACKTRACE_LIBRARY})
add_custom_command(OUTPUT ${OPENCUDART_STATIC_LIBRARY}
  COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} NM=${CMAKE_NM} OBJCOPY=${CMAKE_OBJCOPY} AR=${CMAKE_AR}
          ${CMAKE_CURRENT_SOURCE_DIR}/make-static-library ${OPENCUDART_STATIC_LIBRARY} "${parts}"
  DEPENDS make-static-library ${parts}
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(opencudart_cudart_static ALL DEPENDS ${OPENCUDART_STATIC_LIBRARY})
add_dependencies(opencudart_cudart_static opencudart_runtime)

# All that a second toolkit's sub-build makes. The conformance suite adds its part.
add_custom_target(opencudart_for_one_toolkit)
add_dependencies(opencudart_for_one_toolkit opencudart_cudart opencudart_cudart_static)

if(OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  add_subdirectory(tests)
  add_subdirectory(../diagnostics/tests ../diagnostics/tests)  # They run through this library.
endif()
