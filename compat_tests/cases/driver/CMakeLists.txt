compat_suite(driver
  SOURCES arrays.cpp beside_capture.cpp capture.cpp contexts.cpp copies.cpp devices.cpp graphs.cpp
          initialization.cpp launch_blocking.cpp layers.cpp limits.cpp memory.cpp
          modules.cpp peers.cpp pools.cpp streams.cpp versions.cpp waiting.cpp
  LIBRARIES CUDA::cuda_driver)
