// Adds up 256 ones, and gets it wrong. docs/guide/checking.md finds out why.
#include <cstdio>

__global__ void sum(int* total) {
  __shared__ int partial[256];
  const unsigned own = threadIdx.x;
  partial[own] = 1;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (own < half) partial[own] += partial[own + half];
    // Something is missing here.
  }
  if (own == 0) *total = partial[0];
}

int main() {
  int* total = nullptr;
  if (cudaMalloc(&total, sizeof *total) != cudaSuccess) return 1;
  sum<<<1, 256>>>(total);
  int result = 0;
  if (cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  std::printf("%d\n", result);
  cudaFree(total);
}
