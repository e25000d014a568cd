cpu_library(nvidia-ml HEADERS nvml.h UNVERSIONED VERSIONS 1
  SOURCES devices.cpp library.cpp usage.cpp)
