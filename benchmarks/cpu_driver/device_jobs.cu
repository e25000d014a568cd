// The jobs as the CUDA programming guide writes them.
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "benchmarks/cpu_driver/jobs.hpp"

namespace bench {
namespace {

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void matmul(int n, const float* a, const float* b, float* c) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

}  // namespace

void device_saxpy(int n, float a, const float* x, float* y) {
  saxpy<<<(n + 255) / 256, 256>>>(n, a, x, y);
  cudaDeviceSynchronize();
}

void device_matmul(int n, const float* a, const float* b, float* c) {
  const unsigned blocks = (n + 15) / 16;
  matmul<<<dim3{blocks, blocks}, dim3{16, 16}>>>(n, a, b, c);
  cudaDeviceSynchronize();
}

void device_sort(unsigned* keys, std::size_t n) {
  thrust::sort(thrust::device, keys, keys + n);
  cudaDeviceSynchronize();
}

}  // namespace bench
