// Times cublasSgemm and the OpenBLAS beneath it by turns, on the same memory and threads.
//
// Usage: sgemm_bench [ORDER...]
#include <cublas_v2.h>
#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <vector>

#include "base/threads/container_limits.hpp"
#include "cpu_libraries/numerics/routines.hpp"

namespace {

void expect(bool holds, const char* what) {
  if (holds) return;
  fmt::print(stderr, "{} failed\n", what);
  std::exit(1);
}

float* matrix_of(int order, float value) {
  const size_t count = static_cast<size_t>(order) * order;
  CUdeviceptr address = 0;
  expect(cuMemAllocManaged(&address, count * sizeof(float), CU_MEM_ATTACH_GLOBAL) == CUDA_SUCCESS,
         "cuMemAllocManaged");
  std::fill_n(reinterpret_cast<float*>(address), count, value);
  return reinterpret_cast<float*>(address);
}

template <typename Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

// The best of several turns is the one that other processes disturbed least.
void compare(cublasHandle_t handle, const opencudart::libraries::Routines& openblas, int n) {
  constexpr int turns = 9;
  const float one = 1;
  const float zero = 0;
  const float* const a = matrix_of(n, 0.5);
  const float* const b = matrix_of(n, 0.25);
  float* const c = matrix_of(n, 0);
  double ours = HUGE_VAL;
  double direct = HUGE_VAL;
  for (int turn = 0; turn < turns; ++turn) {
    ours = std::min(ours, seconds_of([&] {
                      expect(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero,
                                         c, n) == CUBLAS_STATUS_SUCCESS &&
                                 cuCtxSynchronize() == CUDA_SUCCESS,
                             "cublasSgemm");
                    }));
    direct = std::min(direct, seconds_of([&] {
                        openblas.cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, one, a, n, b,
                                             n, zero, c, n);
                      }));
  }
  const double gigaflops = 2e-9 * n * n * n;
  fmt::print("{:6} {:10.1f} {:10.1f} {:7.0f}%\n", n, gigaflops / ours, gigaflops / direct,
             100 * direct / ours);
}

}  // namespace

int main(int count, char** arguments) {
  std::vector<int> orders;
  for (int index = 1; index < count; ++index)
    orders.push_back(static_cast<int>(std::strtol(arguments[index], nullptr, 10)));
  if (orders.empty()) orders = {256, 1024, 2048};
  cublasHandle_t handle = nullptr;
  expect(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
  void* const numerics = dlopen(NUMERICS_PATH, RTLD_NOW);
  expect(numerics != nullptr, "dlopen");
  const auto table = reinterpret_cast<decltype(&opencudart_routines)>(dlsym(numerics, "opencudart_routines"));
  const auto& openblas = *table(static_cast<int>(opencudart::usable_cores()));
  fmt::print("{:>6} {:>10} {:>10} {:>8}   (GFLOP/s)\n", "order", "cuBLAS", "OpenBLAS", "ratio");
  for (const int order : orders) compare(handle, openblas, order);
}
