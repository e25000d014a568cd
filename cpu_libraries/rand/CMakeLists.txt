cpu_library(curand HEADERS curand.h VERSIONS 10
  SOURCES library.cpp)
