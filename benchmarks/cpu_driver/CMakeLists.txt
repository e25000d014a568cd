if(NOT OPENCUDART_BUILD_COMMAND)  # A build without the command does not need CLI11.
  return()
endif()
opencudart_find_package(CLI11 libcli11-dev 2)
find_package(OpenCL QUIET)

add_executable(cpu_driver_bench
  main.cpp measurement.cpp workloads.cpp
  cuda_side.cpp cuda_kernels.cu thrust_sort.cu
  native_side.cpp native_kernels.cpp
  opencl_side.cpp opencl_kernels.cpp)
target_link_libraries(cpu_driver_bench PRIVATE opencudart_conventions opencudart_cudart opencudart_fmt CLI11::CLI11)
if(OpenCL_FOUND)
  target_link_libraries(cpu_driver_bench PRIVATE OpenCL::OpenCL)
  set_property(SOURCE opencl_side.cpp PROPERTY COMPILE_DEFINITIONS BENCH_HAS_OPENCL)
endif()
# Where the baseline has fused multiply-add, as on Arm, using it would change Mandelbrot's counts.
set_property(SOURCE native_kernels.cpp PROPERTY COMPILE_OPTIONS -O2 -ffp-contract=off)
# Nothing in this file is timed, and CLI11 is slow to optimise.
set_property(SOURCE main.cpp PROPERTY COMPILE_OPTIONS -O0)
# The CPU driver needs only PTX, which spares the build the assembler's time.
set_property(TARGET cpu_driver_bench PROPERTY CUDA_ARCHITECTURES 90-virtual)
add_dependencies(cpu_driver_bench opencudart_cpu_driver)
