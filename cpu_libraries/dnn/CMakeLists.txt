cpu_library(cudnn VERSIONS 9
  SOURCES library.cpp)
