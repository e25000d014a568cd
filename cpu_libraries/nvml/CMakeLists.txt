cpu_library(nvidia-ml HEADERS nvml.h UNVERSIONED VERSIONS 1
  SOURCES library.cpp)
