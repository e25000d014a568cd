opencudart_part(opencudart_queue call_order.cpp launch.cpp layer.cpp obstacles.cpp process.cpp queue.cpp replay.cpp
  sleeping_waits.cpp submitter.cpp typed_functions.cpp)
target_link_libraries(opencudart_queue PUBLIC opencudart_driver_layer)
opencudart_precompile(opencudart_queue cudaTypedefs.h condition_variable thread)

if(OPENCUDART_BUILD_TESTS AND TARGET opencudart_cpu_driver)
  add_subdirectory(tests)
endif()
