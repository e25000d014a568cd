# What the tests, samples and benchmarks share: nvcc, doctest and Google Benchmark.

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "GPU architectures of the tests and samples")
endif()
set(CMAKE_CUDA_STANDARD 17)  # CMake 3.25.1 knows no later one for nvcc.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # Each target names the runtime that it means.
enable_language(CUDA)

opencudart_find_package(benchmark libbenchmark-dev)
opencudart_find_package(doctest doctest-dev)
opencudart_find_package(Python3 "python3 (3.10 or later)" 3.10 COMPONENTS Interpreter)

file(CONFIGURE OUTPUT doctest_main.cpp
  CONTENT "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n")
add_library(opencudart_doctest_main STATIC ${PROJECT_BINARY_DIR}/doctest_main.cpp)
target_compile_options(opencudart_doctest_main PRIVATE -O0)
target_link_libraries(opencudart_doctest_main PUBLIC doctest::doctest)

# Most test programs are too small to repay a precompiled header of their own, so all share this one's.
file(CONFIGURE OUTPUT test_headers.cpp CONTENT "")
add_executable(opencudart_test_headers ${PROJECT_BINARY_DIR}/test_headers.cpp)
target_compile_options(opencudart_test_headers PRIVATE -O0)
target_link_libraries(opencudart_test_headers PRIVATE opencudart_conventions opencudart_doctest_main Threads::Threads)
opencudart_precompile(opencudart_test_headers doctest/doctest.h)

# opencudart_test_program(NAME SOURCES...): an executable whose C++ uses doctest, and compiles as quickly as it can.
function(opencudart_test_program name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_link_libraries(${name} PRIVATE opencudart_conventions Threads::Threads)
  target_precompile_headers(${name} REUSE_FROM opencudart_test_headers)
endfunction()

# opencudart_unit_test(NAME SOURCES ... LIBRARIES ...): a doctest program that CTest runs.
function(opencudart_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  opencudart_test_program(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE opencudart_doctest_main ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
  set_property(TEST ${name} PROPERTY LABELS unit)
endfunction()

# opencudart_python_test(NAME FOLDER): the folder's test_*.py, which find the build tree in BUILD_DIR, and its
# sanitizer, if any, in SANITIZER.
function(opencudart_python_test name folder)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest discover --start-directory ${folder})
  list(GET CUDAToolkit_INCLUDE_DIRS 0 include)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR};CUDA_INCLUDE=${include};SANITIZER=${opencudart_sanitizer}")
endfunction()

# opencudart_command_test(NAME FOLDER): the same, for tests that build their own programs with cli/tests/workbench.py.
function(opencudart_command_test name folder)
  opencudart_python_test(${name} ${folder})
  string(JOIN : compilers ${CMAKE_CUDA_COMPILER} ${second_nvcc})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    CUDACXX=${CMAKE_CUDA_COMPILER} NVCC_OF_EACH_MAJOR=${compilers} PYTHONPATH=${PROJECT_SOURCE_DIR}/cli/tests)
endfunction()
