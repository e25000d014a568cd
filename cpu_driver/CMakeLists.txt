# The CPU driver is a CUDA 13 driver, and as such serves CUDA 12's runtime too. A build has one.
if(OPENCUDART_IS_SECOND_BUILD)
  return()
endif()

add_subdirectory(ptx)  # It needs no toolkit.

if(NOT OPENCUDART_CPU_DRIVER_INCLUDE_DIRS)
  message(WARNING "The CPU driver is left out, for it needs CUDA 13's headers. "
    "`scripts/toolkit ${opencudart_newest_release}` fetches them and prints a folder for -DOPENCUDART_SECOND_TOOLKIT.")
  return()
elseif(CUDAToolkit_VERSION_MAJOR LESS 13)
  include_directories(BEFORE SYSTEM ${OPENCUDART_CPU_DRIVER_INCLUDE_DIRS})
  set(OPENCUDART_BUILD_TESTS OFF)  # Its own tests need nvcc 13.
endif()

add_subdirectory(storage)
add_subdirectory(ir)
add_subdirectory(interpreter)
add_subdirectory(jit)
add_subdirectory(checkers)

# The objects of the Driver API refer to one another, so they are one library.
opencudart_part(cpu_objects
  context/context.cpp context/context_lifetime.cpp context/device_attributes.cpp context/devices.cpp
  context/process.cpp context/thread_state.cpp
  core/files.cpp core/log.cpp core/refusal.cpp core/shared_file.cpp core/state_lock.cpp
  graphs/executable_graph.cpp graphs/graph.cpp graphs/graph_dot.cpp graphs/graph_launch.cpp graphs/graph_memory.cpp
  graphs/graph_update.cpp graphs/node_planning.cpp graphs/user_object.cpp
  memory/interprocess.cpp memory/memory.cpp memory/pool.cpp memory/transfer.cpp
  modules/clusters.cpp modules/device_runtime_host.cpp modules/image.cpp modules/kernel_call.cpp
  modules/launch_attributes.cpp modules/library_work.cpp modules/module.cpp modules/occupancy.cpp
  streams/capture.cpp streams/event.cpp streams/operation.cpp
  streams/scheduler.cpp streams/shared_event.cpp streams/stream.cpp
  textures/array.cpp textures/sparse_array.cpp textures/texture.cpp)
target_link_libraries(cpu_objects PUBLIC cpu_checkers cpu_jit Threads::Threads)
opencudart_precompile(cpu_objects)

add_subdirectory(api)

if(OPENCUDART_BUILD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(checkers/tests)
endif()
