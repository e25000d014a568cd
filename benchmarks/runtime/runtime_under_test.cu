#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

#include "benchmarks/runtime/runtime_under_test.hpp"

namespace {

__global__ void idle(int* unused, int number) {
  if (number < 0) *unused = number;
}

cudaFunction_t kernel() {
  cudaFunction_t function = nullptr;
  cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(idle));
  return function;
}

void launch_by_chevrons(cudaStream_t stream) { idle<<<1, 1, 0, stream>>>(nullptr, 1); }

void launch_by_call(cudaStream_t stream) {
  int* unused = nullptr;
  int number = 1;
  void* arguments[] = {&unused, &number};
  cudaLaunchKernel(reinterpret_cast<const void*>(idle), 1, 1, arguments, 0, stream);
}

void thrust_step() {
  thrust::device_vector<int> values(1 << 20, 1);
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  thrust::reduce(values.begin(), values.end());
}

}  // namespace

#define ADDRESS(function) ::function,

extern "C" const RuntimeUnderTest* runtime_under_test() {
  static const RuntimeUnderTest table{CONTESTED_FUNCTIONS(ADDRESS) cudaMalloc,
                                      cudaMallocHost,
                                      cudaMemcpyAsync,
                                      kernel,
                                      launch_by_chevrons,
                                      launch_by_call,
                                      thrust_step};
  return &table;
}
