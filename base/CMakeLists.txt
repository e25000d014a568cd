opencudart_part(opencudart_base container_limits.cpp read_file.cpp)

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(base_tests SOURCES tests/container_limits_test.cpp LIBRARIES opencudart_base Threads::Threads)
endif()
