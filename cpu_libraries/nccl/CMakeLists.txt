cpu_library(nccl UNVERSIONED VERSIONS 2
  SOURCES library.cpp)
