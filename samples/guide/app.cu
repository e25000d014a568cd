// Doubles 1,000 numbers on the device. Its argument is the size of a block, which is 250 by default.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void twice(float* values) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  values[index] *= 2;  // There is no check that the index is below the count.
}

int main(int argc, char** argv) {
  const int count = 1000;
  const int block = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 250;
  std::vector<float> host(count, 21);
  const size_t bytes = count * sizeof(float);

  float* device = nullptr;  // It is never freed.
  if (cudaMalloc(&device, bytes) != cudaSuccess) return 1;
  cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice);
  twice<<<(count + block - 1) / block, block>>>(device);
  cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost);
  std::printf("%g\n", host.back());
}
