cpu_library(cublasLt HEADERS cublasLt.h NUMERICS VERSIONS 12 13
  SOURCES library.cpp)
