# What is released must keep working. To build released_headers is already most of its test.
add_executable(released_headers from_c.c calls.cpp memory_declarations.cpp work_declarations.cpp)
target_link_libraries(released_headers PRIVATE opencudart_conventions opencudart::driver opencudart::cudart)
target_compile_options(released_headers PRIVATE -O0 "$<$<COMPILE_LANGUAGE:C>:-std=c89;-pedantic-errors>")

add_executable(shows_settings shows_settings.cu)
target_link_libraries(shows_settings PRIVATE opencudart_conventions opencudart_cudart)

opencudart_python_test(interface_tests ${CMAKE_CURRENT_SOURCE_DIR})
list(JOIN OPENCUDART_MAJORS " " majors)
list(JOIN CUDAToolkit_INCLUDE_DIRS ":" includes)
set_property(TEST interface_tests APPEND PROPERTY ENVIRONMENT RELEASE=${OPENCUDART_RELEASE} "MAJORS=${majors}"
  "TOOLKIT=${includes}" HAS_COMMAND=$<BOOL:${OPENCUDART_BUILD_COMMAND}> HAS_INSTALL=$<BOOL:${OPENCUDART_INSTALL}>)
