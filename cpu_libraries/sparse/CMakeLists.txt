cpu_library(cusparse HEADERS cusparse.h VERSIONS 12
  SOURCES conversions.cpp dense_descriptors.cpp dense_products.cpp descriptors.cpp elements.cpp library.cpp pattern.cpp
    sorts.cpp sparse_descriptors.cpp sparse_products.cpp sparse_vectors.cpp sums.cpp triangular.cpp)

if(TARGET cpu_cusparse AND OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  opencudart_unit_test(cusparse_tests SOURCES tests/indices_test.cpp LIBRARIES cpu_cusparse opencudart_cpu_driver)
  target_include_directories(cusparse_tests SYSTEM PRIVATE ${search_path})
  # A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
  target_link_options(cusparse_tests PRIVATE LINKER:--disable-new-dtags)
endif()
