// The jobs that are timed, each as CUDA and as plain C++.
#pragma once

#include <cstddef>

namespace bench {

// These take device pointers, and return when the device is done.
void device_saxpy(int n, float a, const float* x, float* y);
void device_matmul(int n, const float* a, const float* b, float* c);
void device_sort(unsigned* keys, std::size_t n);

// In a file of their own, at -O2, so that the compiler knows no more about the sizes than nvcc does.
void native_saxpy(int n, float a, const float* x, float* y);
void native_matmul(int n, const float* a, const float* b, float* c);
void native_sort(unsigned* keys, std::size_t n);

}  // namespace bench
