opencudart_part(cpu_memory address_space.cpp allocations.cpp arrays.cpp)
target_link_libraries(cpu_memory PUBLIC opencudart_base)

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(cpu_memory_tests SOURCES tests/memory_test.cpp LIBRARIES cpu_memory)
endif()
