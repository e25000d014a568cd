cpu_library(cusolver HEADERS cusolverDn.h cusolverSp.h cusparse.h NUMERICS VERSIONS 11 12
  SOURCES arguments.cpp cholesky.cpp general_eigenvalues.cpp hermitian_eigenvalues.cpp ldl.cpp library.cpp lu.cpp
    operands.cpp qr.cpp svd.cpp)

if(TARGET cpu_cusolver AND OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  opencudart_unit_test(cusolver_tests SOURCES tests/operands_test.cpp LIBRARIES cpu_cusolver opencudart_cpu_driver)
  target_include_directories(cusolver_tests SYSTEM PRIVATE ${search_path})
  # A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
  target_link_options(cusolver_tests PRIVATE LINKER:--disable-new-dtags)
endif()
