opencudart_unit_test(queue_tests
  SOURCES order_test.cpp process_test.cpp refusal_test.cpp replay_test.cpp rig.cpp sleeping_test.cpp
  LIBRARIES opencudart_queue opencudart_cpu_driver ${CMAKE_DL_LIBS})
# A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's driver.
target_link_options(queue_tests PRIVATE LINKER:--disable-new-dtags)
