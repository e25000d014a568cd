# An ordinary project, which knows nothing of opencudart. `run` relinks it from the command line.
cmake_minimum_required(VERSION 3.25)
project(saxpy LANGUAGES CUDA)

add_executable(saxpy ../saxpy.cu)
