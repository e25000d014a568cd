add_executable(cpu_driver_bench main.cpp device_jobs.cu native_jobs.cpp)
target_link_libraries(cpu_driver_bench PRIVATE opencudart_conventions opencudart_cudart benchmark::benchmark)
set_property(SOURCE native_jobs.cpp PROPERTY COMPILE_OPTIONS -O2)
# The CPU driver needs only PTX, which spares the build the assembler's time.
set_property(TARGET cpu_driver_bench PROPERTY CUDA_ARCHITECTURES 90-virtual)
add_dependencies(cpu_driver_bench opencudart_cpu_driver)
