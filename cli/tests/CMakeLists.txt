opencudart_unit_test(command_unit_tests SOURCES gpu_code_test.cpp LIBRARIES opencudart_command_parts)

opencudart_python_test(command_tests ${CMAKE_CURRENT_SOURCE_DIR})
set_property(TEST command_tests APPEND PROPERTY ENVIRONMENT CUDACXX=${CMAKE_CUDA_COMPILER})
