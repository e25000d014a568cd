// The API compiled by nvcc, in one program with a CUDA runtime.
#include <cuda_runtime.h>

#include <opencudart/driver.hpp>

using namespace opencudart::driver;

namespace {

__global__ void add(int* data, int amount) { data[threadIdx.x] += amount; }

void expect(bool holds, const char* what) {
  if (!holds) throw std::runtime_error{std::string{"expected that "} + what};
}

void check(cudaError_t status) { expect(status == cudaSuccess, cudaGetErrorName(status)); }

void mix() {
  // The runtime's context, memory and kernel, in the API's hands.
  int* data = nullptr;
  cudaFunction_t function = nullptr;
  check(cudaMalloc(&data, 2 * sizeof(int)));
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(add)));
  const Context context = *Context::current();
  const auto buffer = *DeviceBuffer<int>::adopt(context, data, 2);
  buffer.fill(1).value();
  launch(*Kernel::borrow(context, function), {.block = 2}, buffer, 10).value();

  // The API's stream and memory in the runtime's, and one capture of both.
  Stream stream = *Stream::create(context);
  const GraphExec both = *Graph::capture(stream, [&] {
                            add<<<1, 1, 0, stream.raw()>>>(buffer.data(), 100);
                            return buffer.slice(1, 1)->fill(5, stream);
                          })->instantiate();
  check(cudaGraphLaunch(both.raw(), stream.raw()));
  expect(*buffer.to_vector() == std::vector{111, 5}, "both APIs' work was done");
  check(cudaStreamDestroy(stream.release()));
  check(cudaFree(DeviceBuffer<int>::allocate(context, 1)->release()));

  check(cudaDeviceReset());
  check(cudaSetDevice(0));
  expect(buffer.fill(0).code() == CUDA_ERROR_CONTEXT_IS_DESTROYED, "the runtime's reset is noticed");
}

}  // namespace

// Throws if the two disagree.
int mix_with_runtime() {
  mix();
  const auto fresh = *DeviceBuffer<int>::from(*Context::current(), std::vector{1});
  add<<<1, 1>>>(fresh.data(), 1);
  check(cudaGetLastError());
  expect(*fresh.to_vector() == std::vector{2}, "both APIs work after the reset");
  return CUDART_VERSION;
}
