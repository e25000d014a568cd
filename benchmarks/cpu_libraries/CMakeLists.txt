if(NOT TARGET cpu_cublas)
  return()
endif()

add_executable(sgemm_bench sgemm.cpp)
target_compile_definitions(sgemm_bench PRIVATE NUMERICS_PATH="$<TARGET_FILE:opencudart_numerics>")
target_link_libraries(sgemm_bench PRIVATE cpu_cublas cpu_library_numerics)
# A run path of the old kind comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
target_link_options(sgemm_bench PRIVATE LINKER:--disable-new-dtags)
