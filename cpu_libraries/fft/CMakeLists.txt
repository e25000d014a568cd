cpu_library(cufft HEADERS cufft.h kissfft/kissfft.hh VERSIONS 11 12
  SOURCES library.cpp)
