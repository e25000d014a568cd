# The CUDA toolkit whose headers the runtime is built against.

find_package(CUDAToolkit 13 REQUIRED)
