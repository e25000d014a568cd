cpu_library(cufft HEADERS cufft.h kissfft/kissfft.hh VERSIONS 11 12
  SOURCES execution.cpp library.cpp line_transform.cpp plan.cpp planning.cpp problem.cpp transform.cpp)

if(TARGET cpu_cufft AND OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  opencudart_unit_test(cufft_tests SOURCES tests/bounds_test.cpp LIBRARIES cpu_cufft opencudart_cpu_driver)
  target_include_directories(cufft_tests SYSTEM PRIVATE ${search_path})
  # A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
  target_link_options(cufft_tests PRIVATE LINKER:--disable-new-dtags)
endif()
