add_library(opencudart_cpu_driver SHARED
  context.cpp device.cpp entry_points.cpp errors.cpp events.cpp execution.cpp gate.cpp green_contexts.cpp
  initialization.cpp interprocess.cpp module.cpp older_forms.cpp staged_launches.cpp streams.cpp
  graph/executable.cpp graph/nodes.cpp graph/structure.cpp
  memory/arrays.cpp memory/batch_copies.cpp memory/copies.cpp memory/linear.cpp memory/pool_sharing.cpp memory/pools.cpp
  memory/sets.cpp memory/spare_memory.cpp memory/tensor_maps.cpp memory/transfers.cpp memory/unified_addressing.cpp
  memory/virtual_memory.cpp)
opencudart_precompile(opencudart_cpu_driver)
target_link_libraries(opencudart_cpu_driver PRIVATE cpu_objects)
opencudart_guest_library(opencudart_cpu_driver ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(opencudart_cpu_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${OPENCUDART_LIBRARY_DIR}/cpu)

if(OPENCUDART_BUILD_TESTS)
  opencudart_unit_test(cpu_driver_api_tests
    SOURCES tests/backlog_test.cpp tests/behaviour_test.cpp tests/container_test.cpp tests/extremes_test.cpp
            tests/interprocess_test.cpp
            tests/lifetime_test.cpp tests/older_clients_test.cpp tests/process_test.cpp tests/settings_test.cpp
    LIBRARIES opencudart_cpu_driver Threads::Threads ${CMAKE_DL_LIBS})
  if(NOT opencudart_sanitizer)  # These count instructions, most of which would be the sanitizer's.
    target_sources(cpu_driver_api_tests PRIVATE tests/scaling_test.cpp)
  endif()
  target_compile_definitions(cpu_driver_api_tests PRIVATE
    NM="${CMAKE_NM}" STUB="${CUDAToolkit_LIBRARY_DIR}/stubs/libcuda.so")
  # A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's driver.
  target_link_options(cpu_driver_api_tests PRIVATE LINKER:--disable-new-dtags)
endif()
