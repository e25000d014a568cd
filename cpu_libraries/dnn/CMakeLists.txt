cpu_library(cudnn VERSIONS 9
  SOURCES library.cpp)

if(TARGET cpu_cudnn AND OPENCUDART_BUILD_TESTS AND NOT OPENCUDART_IS_SECOND_BUILD)
  opencudart_unit_test(cudnn_and_nccl_tests SOURCES tests/loading_test.cpp LIBRARIES cpu_cudnn cpu_nccl opencudart_cpu_driver)
  target_include_directories(cudnn_and_nccl_tests SYSTEM PRIVATE ${search_path})
  # A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
  target_link_options(cudnn_and_nccl_tests PRIVATE LINKER:--disable-new-dtags)
endif()
