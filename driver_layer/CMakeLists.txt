# The loader and its table, on which the runtime stands.
opencudart_part(opencudart_driver_layer loader/loader.cpp loader/locate.cpp)
target_link_libraries(opencudart_driver_layer PUBLIC opencudart_base)
target_compile_definitions(opencudart_driver_layer PRIVATE OPENCUDART_CALLS_ARE_THE_PROGRAMS=false)
set(install_dir_definition OPENCUDART_INSTALL_DIR="${CMAKE_INSTALL_PREFIX}/lib/opencudart")
set_property(SOURCE loader/locate.cpp PROPERTY COMPILE_DEFINITIONS ${install_dir_definition})

# The public API over them. One build of it serves programs of either major version.
if(OPENCUDART_IS_SECOND_BUILD)
  return()
endif()
add_subdirectory(cpp)
if(OPENCUDART_BUILD_TESTS)
  add_subdirectory(tests)
endif()
