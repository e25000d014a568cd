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
