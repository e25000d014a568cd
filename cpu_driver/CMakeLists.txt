# The CPU driver is a CUDA 13 driver, and as such serves CUDA 12's runtime too. A build has one.
if(OPENCUDART_IS_SECOND_BUILD)
  return()
endif()

add_subdirectory(ptx)  # It needs no toolkit.

if(NOT OPENCUDART_CPU_DRIVER_INCLUDE_DIRS)
  message(WARNING "The CPU driver is left out, for it needs CUDA 13's headers. "
    "`scripts/toolkit 13.2` fetches them and prints a folder for -DOPENCUDART_SECOND_TOOLKIT.")
  return()
elseif(CUDAToolkit_VERSION_MAJOR LESS 13)
  include_directories(BEFORE SYSTEM ${OPENCUDART_CPU_DRIVER_INCLUDE_DIRS})
  set(OPENCUDART_BUILD_TESTS OFF)  # Its own tests need nvcc 13.
endif()

add_subdirectory(memory)
add_subdirectory(execute)
add_subdirectory(device)
add_subdirectory(api)

if(OPENCUDART_BUILD_TESTS)
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
