// Dynamic parallelism: a kernel that launches kernels.
#include "samples/check.cuh"

__device__ int leaves;

__global__ void branch(int depth) {
  if (depth == 0) {
    atomicAdd(&leaves, 1);
  } else {
    branch<<<1, 3>>>(depth - 1);  // NOLINT(modernize-use-nullptr): it sees the default stream.
  }
}

int main() {
  branch<<<1, 1>>>(3);
  check(cudaDeviceSynchronize());
  int count = 0;
  check(cudaMemcpyFromSymbol(&count, leaves, sizeof count));
  std::printf("%d leaves\n", count);
}
