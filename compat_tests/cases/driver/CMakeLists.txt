compat_suite(driver
  SOURCES arrays.cpp capture.cpp contexts.cpp copies.cpp devices.cpp graphs.cpp initialization.cpp memory.cpp
          modules.cpp peers.cpp pools.cpp streams.cpp versions.cpp
  LIBRARIES CUDA::cuda_driver)
opencudart_compile_alone(contexts.cpp)
