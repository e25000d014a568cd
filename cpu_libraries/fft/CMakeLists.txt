cpu_library(cufft HEADERS cufft.h kissfft/kissfft.hh VERSIONS 11 12
  SOURCES execution.cpp library.cpp line_transform.cpp plan.cpp planning.cpp problem.cpp transform.cpp)

cpu_library_test(cufft_tests SOURCES tests/bounds_test.cpp LIBRARIES cpu_cufft)
