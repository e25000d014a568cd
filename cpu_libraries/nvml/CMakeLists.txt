cpu_library(nvidia-ml HEADERS nvml.h UNVERSIONED VERSIONS 1
  SOURCES affinity.cpp devices.cpp library.cpp usage.cpp)

cpu_library_test(nvml_tests SOURCES tests/devices_test.cpp LIBRARIES cpu_nvidia-ml)
