// Runs a kernel until it is hot, and on until the folder that UNTIL_FILE_IN names has a file. It checks each
// result.
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace {

constexpr unsigned count = 4096;

__host__ __device__ unsigned steps_to_one(unsigned value) {
  unsigned steps = 0;
  for (; value != 1; ++steps) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  return steps;
}

__global__ void count_steps(unsigned* steps) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  steps[index] = steps_to_one(index + 1);
}

bool is_waiting() {
  const char* folder = std::getenv("UNTIL_FILE_IN");
  return folder != nullptr && (!std::filesystem::exists(folder) || std::filesystem::is_empty(folder));
}

}  // namespace

int main() {
  unsigned* steps = nullptr;
  if (cudaMallocHost(&steps, count * sizeof *steps) != cudaSuccess) return 1;
  for (int rounds_left = 20; rounds_left > 0; rounds_left -= is_waiting() ? 0 : 1) {
    cudaMemsetAsync(steps, 0xff, count * sizeof *steps);
    count_steps<<<count / 128, 128>>>(steps);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    for (unsigned index = 0; index < count; ++index) {
      if (steps[index] != steps_to_one(index + 1)) return 1;
    }
  }
  std::puts("right");
}
