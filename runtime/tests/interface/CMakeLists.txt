add_executable(header_from_c from_c.c)
target_link_libraries(header_from_c PRIVATE opencudart_conventions opencudart::cudart)
target_compile_options(header_from_c PRIVATE -std=c89 -pedantic-errors)
add_test(NAME header_from_c COMMAND header_from_c)
set_tests_properties(header_from_c PROPERTIES PASS_REGULAR_EXPRESSION "^${PROJECT_VERSION}")

add_executable(shows_settings shows_settings.cu)
target_link_libraries(shows_settings PRIVATE opencudart_conventions opencudart_cudart)

opencudart_python_test(interface_tests ${CMAKE_CURRENT_SOURCE_DIR})
list(JOIN OPENCUDART_MAJORS " " majors)
list(JOIN CUDAToolkit_INCLUDE_DIRS ":" includes)
set_property(TEST interface_tests APPEND PROPERTY ENVIRONMENT RELEASE=${OPENCUDART_RELEASE} "MAJORS=${majors}"
  "TOOLKIT=${includes}" HAS_COMMAND=$<BOOL:${OPENCUDART_BUILD_COMMAND}> HAS_INSTALL=$<BOOL:${OPENCUDART_INSTALL}>)
