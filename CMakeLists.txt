cmake_minimum_required(VERSION 3.25)
project(opencudart VERSION 0.1.0 DESCRIPTION "An open, drop-in CUDA runtime" LANGUAGES C CXX)

option(OPENCUDART_BUILD_TESTS "Build the tests, samples and benchmarks (needs nvcc)" ${PROJECT_IS_TOP_LEVEL})
option(OPENCUDART_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Toolkit.cmake)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

include(cmake/Conventions.cmake)
if(OPENCUDART_BUILD_TESTS)
  enable_testing()
  include(cmake/Testing.cmake)
endif()

add_subdirectory(settings)
add_subdirectory(driver_layer)
add_subdirectory(runtime)
add_subdirectory(cpu_driver)
if(OPENCUDART_BUILD_TESTS)
  add_subdirectory(compat_tests)
  add_subdirectory(samples)
endif()
