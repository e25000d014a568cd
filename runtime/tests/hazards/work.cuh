// A little checked work on the device, for programs and plugins that try the runtime in awkward places.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

// `what` names the expectation, for the test's output.
inline void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "expected %s\n", what);
  std::_Exit(3);
}

// Copies up, adds and copies down. Returns the first error, and ends the process on a wrong result.
inline cudaError_t add_on_device(int amount, size_t count = 32, cudaStream_t stream = nullptr) {
  std::vector<int> host(count, 1);
  const size_t bytes = count * sizeof(int);
  int* device = nullptr;
  cudaError_t result = cudaMalloc(&device, bytes);
  if (result != cudaSuccess) return result;

  result = cudaMemcpyAsync(device, host.data(), bytes, cudaMemcpyHostToDevice, stream);
  if (result == cudaSuccess) {
    add<<<1, 32, 0, stream>>>(device, amount);
    result = cudaGetLastError();
  }
  if (result == cudaSuccess)
    result = cudaMemcpyAsync(host.data(), device, bytes, cudaMemcpyDeviceToHost, stream);
  if (result == cudaSuccess) result = cudaStreamSynchronize(stream);
  expect(result != cudaSuccess || (host[31] == 1 + amount && host.back() == (count > 32 ? 1 : 1 + amount)),
         "the right sums");
  const cudaError_t freed = cudaFree(device);
  return result != cudaSuccess ? result : freed;
}

// Enough for a copy to be staged.
constexpr size_t large = 2 << 20;

}  // namespace
