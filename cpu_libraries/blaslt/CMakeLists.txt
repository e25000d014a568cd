cpu_library(cublasLt HEADERS cublasLt.h cublas_api.h NUMERICS VERSIONS 12 13
  SOURCES algorithms.cpp attributes.cpp descriptors.cpp epilogue.cpp layouts.cpp library.cpp matmul.cpp transform.cpp)
if(TARGET cpu_cublasLt)
  target_link_libraries(cpu_cublasLt_objects PUBLIC cpu_blas_core)
endif()

cpu_library_test(cublaslt_tests SOURCES tests/matmul_test.cpp LIBRARIES cpu_cublasLt)
