# The kernels are compiled once, to PTX, from which the cubin and the fat binary are made.
set(nvcc ${CMAKE_CUDA_COMPILER} -arch=sm_90)
add_custom_command(OUTPUT kernels.ptx kernels.cubin kernels.fatbin
  COMMAND ${nvcc} -I${PROJECT_SOURCE_DIR} -ptx ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels.ptx
  COMMAND ${nvcc} -cubin kernels.ptx -o kernels.cubin
  COMMAND ${nvcc} -fatbin kernels.ptx -o kernels.fatbin
  DEPENDS kernels.cu mixed.hpp VERBATIM)

set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/examples.py ${PROJECT_SOURCE_DIR}/docs/reference/driver-layer.md
  ${PROJECT_SOURCE_DIR}/samples/driver-layer/squares.cpp)
add_custom_command(OUTPUT examples.cpp COMMAND Python3::Interpreter ${inputs} examples.cpp DEPENDS ${inputs} VERBATIM)

opencudart_unit_test(driver_layer_tests
  SOURCES arrays_test.cpp code_test.cpp devices_test.cpp lifetime_test.cpp memory_test.cpp fixture.cpp
          sharing_test.cpp skips.cpp work_test.cpp examples.cpp kernels.ptx
  LIBRARIES opencudart::driver)
opencudart_python_test(driver_layer_archive ${CMAKE_CURRENT_SOURCE_DIR})

add_library(beside_runtime OBJECT beside_main.cpp beside_runtime.cu)
target_link_libraries(beside_runtime PUBLIC opencudart_conventions opencudart::driver fmt::fmt)
set_property(TARGET beside_runtime PROPERTY CUDA_STANDARD 20)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake knows these two from 3.25.2.
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

function(add_program_beside name runtime)
  add_executable(beside_${name})
  target_link_libraries(beside_${name} PRIVATE beside_runtime ${runtime})
endfunction()

add_program_beside(ours_shared opencudart_cudart)
add_program_beside(ours_static ${OPENCUDART_LIBRARY_DIR}/${CUDAToolkit_VERSION_MAJOR}/libcudart_static.a)
add_program_beside(nvidia CUDA::cudart_static)  # Runs only on a GPU.
add_dependencies(beside_ours_static opencudart_cudart_static)

# The headers serve either major version, so the examples are also compiled against the other toolkit's.
if(OPENCUDART_SECOND_TOOLKIT)
  add_library(examples_for_second_toolkit OBJECT examples.cpp)
  target_include_directories(examples_for_second_toolkit PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(examples_for_second_toolkit SYSTEM PRIVATE ${second_includes})
  target_link_libraries(examples_for_second_toolkit PRIVATE doctest::doctest)
  target_compile_options(examples_for_second_toolkit PRIVATE -O0)
  add_dependencies(examples_for_second_toolkit driver_layer_tests)
endif()

add_test(NAME driver_layer_beside_shared COMMAND beside_ours_shared)
add_test(NAME driver_layer_beside_static COMMAND beside_ours_static)
add_test(NAME driver_layer_sample COMMAND sample_squares)
set_tests_properties(driver_layer_tests driver_layer_beside_shared driver_layer_beside_static driver_layer_sample
  PROPERTIES ENVIRONMENT "OPENCUDART_DRIVER=${OPENCUDART_LIBRARY_DIR}/cpu/libcuda.so.1;OPENCUDART_CPU_DEVICES=3")
