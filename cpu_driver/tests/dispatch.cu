// Host code that chooses a kernel by the device, as PyTorch's does. Its only PTX is for 12.0.
#include <cstdlib>

#include "cpu_driver/tests/expect.cuh"

__global__ void on_hopper([[maybe_unused]] int* out) {
#if __CUDA_ARCH__ == 900
  *out = 1;
#endif
}

__global__ void on_others(int* out) { *out = 1; }

// On a GPU, host code knows which of these it gets.
__global__ void items_per_thread(int* out) {
#if __CUDA_ARCH__ == 900
  *out = 8;
#else
  *out = 4;
#endif
}

namespace {

bool show(void (*kernel)(int*)) {
  int* out = managed<int>(1);
  kernel<<<1, 1>>>(out);
  std::printf(" %s", cudaGetErrorName(cudaGetLastError()));
  const cudaError_t status = cudaDeviceSynchronize();
  status == cudaSuccess ? std::printf(" %d", *out) : std::printf(" %s", cudaGetErrorName(status));
  return status == cudaSuccess;
}

}  // namespace

[[gnu::visibility("default")]] int main() {
  cudaDeviceProp device{};
  EXPECT(cudaGetDeviceProperties(&device, 0) == cudaSuccess);
  std::printf("%d.%d:", device.major, device.minor);
  if (std::getenv("SKIP_DISPATCH") == nullptr && !show(device.major == 9 ? on_hopper : on_others)) return 1;
  return show(items_per_thread) ? verdict() : 1;
}
