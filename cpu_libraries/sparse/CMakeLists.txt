cpu_library(cusparse HEADERS cusparse.h VERSIONS 12
  SOURCES conversions.cpp dense_descriptors.cpp dense_products.cpp descriptors.cpp elements.cpp library.cpp pattern.cpp
    sorts.cpp sparse_descriptors.cpp sparse_products.cpp sparse_vectors.cpp sums.cpp triangular.cpp)

cpu_library_test(cusparse_tests SOURCES tests/indices_test.cpp LIBRARIES cpu_cusparse)
