# The loader and its table, on which the runtime stands.
opencudart_part(opencudart_driver_layer loader.cpp locate.cpp)
target_link_libraries(opencudart_driver_layer PUBLIC opencudart_settings ${CMAKE_DL_LIBS})
set(install_dir_definition OPENCUDART_INSTALL_DIR="${CMAKE_INSTALL_PREFIX}/lib/opencudart")
set_property(SOURCE locate.cpp PROPERTY COMPILE_DEFINITIONS ${install_dir_definition})

# The public API over them. One build of it serves programs of either major version.
if(OPENCUDART_IS_SECOND_BUILD)
  return()
endif()
add_subdirectory(api)
if(OPENCUDART_BUILD_TESTS)
  add_executable(sample_squares samples/squares.cpp)
  target_link_libraries(sample_squares PRIVATE opencudart::driver)
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
