cpu_library(cusolver HEADERS cusolverDn.h NUMERICS VERSIONS 11 12
  SOURCES library.cpp)
