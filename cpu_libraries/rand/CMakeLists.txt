cpu_library(curand HEADERS curand.h VERSIONS 10
  SOURCES engines.cpp generation.cpp generator.cpp library.cpp)

if(TARGET cpu_curand AND OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  opencudart_unit_test(curand_tests SOURCES tests/generator_test.cpp LIBRARIES cpu_curand opencudart_cpu_driver)
  target_include_directories(curand_tests SYSTEM PRIVATE ${search_path})
  # A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
  target_link_options(curand_tests PRIVATE LINKER:--disable-new-dtags)
endif()
