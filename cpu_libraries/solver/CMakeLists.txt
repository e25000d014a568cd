cpu_library(cusolver HEADERS cusolverDn.h cusolverSp.h cusparse.h NUMERICS VERSIONS 11 12
  SOURCES arguments.cpp cholesky.cpp general_eigenvalues.cpp hermitian_eigenvalues.cpp ldl.cpp library.cpp lu.cpp
    operands.cpp qr.cpp svd.cpp)

cpu_library_test(cusolver_tests SOURCES tests/operands_test.cpp LIBRARIES cpu_cusolver)
