cpu_library(cublasLt HEADERS cublasLt.h cublas_api.h NUMERICS VERSIONS 12 13
  SOURCES algorithms.cpp attributes.cpp descriptors.cpp epilogue.cpp layouts.cpp library.cpp matmul.cpp transform.cpp)
if(TARGET cpu_cublasLt)
  target_link_libraries(cpu_cublasLt_objects PUBLIC cpu_blas_core)
endif()

if(TARGET cpu_cublasLt AND OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  opencudart_unit_test(cublaslt_tests SOURCES tests/matmul_test.cpp LIBRARIES cpu_cublasLt opencudart_cpu_driver)
  target_include_directories(cublaslt_tests SYSTEM PRIVATE ${search_path})
  # A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
  target_link_options(cublaslt_tests PRIVATE LINKER:--disable-new-dtags)
endif()
