add_executable(cpu_ptx_bench scaling.cpp)
target_link_libraries(cpu_ptx_bench PRIVATE cpu_ptx benchmark::benchmark_main)
