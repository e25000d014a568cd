cpu_library(curand HEADERS curand.h VERSIONS 10
  SOURCES engines.cpp generation.cpp generator.cpp library.cpp)

cpu_library_test(curand_tests SOURCES tests/generator_test.cpp LIBRARIES cpu_curand)
