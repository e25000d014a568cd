// Host code that chooses a kernel by the device, as PyTorch's does. Its only PTX is for 12.0.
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

void show(void (*kernel)(int*)) {
  int* out = managed<int>(1);
  kernel<<<1, 1>>>(out);
  const cudaError_t status = cudaGetLastError();
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  std::printf(" %s %d", cudaGetErrorName(status), *out);
}

}  // namespace

[[gnu::visibility("default")]] int main() {
  cudaDeviceProp device{};
  EXPECT(cudaGetDeviceProperties(&device, 0) == cudaSuccess);
  std::printf("%d.%d:", device.major, device.minor);
  show(device.major == 9 ? on_hopper : on_others);
  show(items_per_thread);
  return verdict();
}
