// Programs that show how the CPU driver runs them.
#include <algorithm>
#include <array>
#include <vector>

#include "cpu_driver/checkers/tests/scenes.cuh"

constexpr unsigned runners = 16;

__global__ void sign_in(int* list, unsigned first) {
  if (threadIdx.x % 32 == 0) list[1 + atomicAdd(list, 1)] = first + blockIdx.x + threadIdx.x / 32;
}

__global__ void spin(volatile int* cells) {
  cells[0] = 1;
  while (cells[1] == 0) continue;  // spin
}

__global__ void scribble(int* cell) { *cell = threadIdx.x; }

namespace {

void exit_at_once(bool) {
  scribble<<<1, 64>>>(zeros());
  std::exit(0);
}

void reset_at_once(bool) {
  scribble<<<1, 64>>>(zeros());
  cudaDeviceReset();
}

void print_order(unsigned streams, unsigned blocks, unsigned warps) {
  int* list = zeros();
  for (unsigned stream = 0; stream < streams; ++stream)
    sign_in<<<blocks, 32 * warps, 0, new_stream()>>>(list, stream);
  cudaDeviceSynchronize();
  std::array<int, runners> order{};
  cudaMemcpy(order.data(), list + 1, sizeof order, cudaMemcpyDeviceToHost);
  for (const int runner : order) std::printf("%d ", runner);
}

void count_zeros(bool) {
  long found = 0;
  for (const size_t size : {1, 1, 5000, 5000, 70'001, 70'001, 9'000'001, 9'000'001}) {
    char* bytes = fresh<char>(size);
    std::vector<char> copy(size);
    cudaMemcpy(copy.data(), bytes, size, cudaMemcpyDeviceToHost);
    found += std::count(copy.begin(), copy.end(), 0);
    cudaMemset(bytes, 0, size);
    cudaFree(bytes);
  }
  std::printf("%ld zeros\n", found);
}

void get_stuck(bool) {
  int* cells = nullptr;
  cudaMallocHost(&cells, 2 * sizeof *cells);
  cells[0] = cells[1] = 0;
  spin<<<1, 1>>>(cells);
  while (*static_cast<volatile int*>(cells) == 0) continue;
  std::puts("started");
  std::fflush(stdout);
}

}  // namespace

int main(int count, char** words) {
  return run_scene({{"warps", [](bool) { print_order(1, 1, runners); }},
                    {"blocks", [](bool) { print_order(1, runners, 1); }},
                    {"streams", [](bool) { print_order(runners, 1, 1); }},
                    {"exit at once", exit_at_once},
                    {"reset at once", reset_at_once},
                    {"fresh", count_zeros},
                    {"stuck", get_stuck}},
                   count, words);
}
