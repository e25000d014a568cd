cpu_library(cublas HEADERS cublas_api.h NUMERICS VERSIONS 12 13
  SOURCES library.cpp)
