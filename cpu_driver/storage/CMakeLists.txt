opencudart_part(cpu_storage address_space.cpp allocations.cpp arrays.cpp poison.cpp tensor_map.cpp)
target_link_libraries(cpu_storage PUBLIC opencudart_base)

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(cpu_storage_tests SOURCES tests/memory_test.cpp LIBRARIES cpu_storage)
endif()
