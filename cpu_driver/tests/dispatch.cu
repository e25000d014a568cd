// Host code that chooses a kernel by the device, as PyTorch's does. The program has PTX for 12.0 alone.
#include "cpu_driver/tests/expect.cuh"

__global__ void on_hopper([[maybe_unused]] int* out) {
#if __CUDA_ARCH__ == 900
  *out = 1;
#endif
}

__global__ void on_others(int* out) { *out = 1; }

int main() {
  cudaDeviceProp device{};
  EXPECT(cudaGetDeviceProperties(&device, 0) == cudaSuccess);
  int* out = managed<int>(1);
  (device.major == 9 ? on_hopper : on_others)<<<1, 1>>>(out);
  const cudaError_t status = cudaGetLastError();
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  std::printf("%d.%d: %s, wrote %d\n", device.major, device.minor, cudaGetErrorName(status), *out);
  return verdict();
}
