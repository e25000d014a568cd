# A project whose tests run under `opencudart check`, and so need no GPU. Its kernel has a race, which fails the test.
#
#   cmake -S samples/ci -B build && cmake --build build && ctest --test-dir build --output-on-failure
cmake_minimum_required(VERSION 3.25)
project(sum LANGUAGES CXX CUDA)

find_package(opencudart COMPONENTS check) # The one line.

enable_testing()
add_executable(sum ../guide/sum.cu)
target_compile_options(sum PRIVATE -lineinfo)
add_test(NAME sum COMMAND sum)
