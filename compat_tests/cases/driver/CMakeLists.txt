compat_suite(driver
  SOURCES arrays.cpp beside_capture.cpp capture.cpp code_handles.cpp contexts.cpp copies.cpp devices.cpp graphs.cpp green_contexts.cpp
          initialization.cpp launch_blocking.cpp launches.cpp layers.cpp limits.cpp memory.cpp
          modules.cpp peers.cpp pools.cpp sharing.cpp streams.cpp tensor_maps.cpp versions.cpp waiting.cpp
  LIBRARIES CUDA::cuda_driver)
