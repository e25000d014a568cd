cpu_library(cudnn VERSIONS 9
  SOURCES library.cpp)

cpu_library_test(cudnn_and_nccl_tests SOURCES tests/loading_test.cpp LIBRARIES cpu_cudnn cpu_nccl)
