# Each sample checks its own result, and so is a test too.
foreach(source copy.c saxpy.cu overlap.cu)
  cmake_path(GET source STEM name)
  add_executable(sample_${name} ${source})
  target_link_libraries(sample_${name} PRIVATE opencudart_conventions opencudart_cudart)
  add_test(NAME sample_${name} COMMAND sample_${name})
  set_tests_properties(sample_${name} PROPERTIES ENVIRONMENT OPENCUDART_DRIVER=cpu)
endforeach()

add_executable(sample_squares driver-layer/squares.cpp)
target_link_libraries(sample_squares PRIVATE opencudart::driver)

if(OPENCUDART_BUILD_COMMAND AND CUDAToolkit_VERSION_MAJOR EQUAL 13)
  opencudart_python_test(docs_tests ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_property(TEST docs_tests APPEND PROPERTY ENVIRONMENT CUDACXX=${CMAKE_CUDA_COMPILER})
endif()
