# A project that uses an installed opencudart, and tests its kernel on a machine with no GPU.
#
#   cmake -S samples/cmake-package -B build && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.25)
project(saxpy LANGUAGES CXX CUDA)

find_package(opencudart 0.1 REQUIRED)

enable_testing()
add_library(kernel OBJECT ../saxpy.cu)
foreach(runtime cudart cudart_static)
  add_executable(saxpy_${runtime} $<TARGET_OBJECTS:kernel>)
  target_link_libraries(saxpy_${runtime} PRIVATE opencudart::${runtime})
  add_test(NAME ${runtime} COMMAND opencudart::command run --cpu -- $<TARGET_FILE:saxpy_${runtime}>)
endforeach()
