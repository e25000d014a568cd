# With NVIDIA's static runtime, as nvcc builds a program by default.
add_executable(launch_loops loops.cu)
target_link_libraries(launch_loops PRIVATE opencudart_conventions CUDA::cudart_static)
