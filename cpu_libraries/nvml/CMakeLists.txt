cpu_library(nvidia-ml HEADERS nvml.h UNVERSIONED VERSIONS 1
  SOURCES devices.cpp library.cpp usage.cpp)

if(TARGET cpu_nvidia-ml AND OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  opencudart_unit_test(nvml_tests SOURCES tests/devices_test.cpp LIBRARIES cpu_nvidia-ml opencudart_cpu_driver)
  target_include_directories(nvml_tests SYSTEM PRIVATE ${search_path})
  # A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
  target_link_options(nvml_tests PRIVATE LINKER:--disable-new-dtags)
endif()
