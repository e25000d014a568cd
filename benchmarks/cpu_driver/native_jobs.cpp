// The jobs as one would write them for the host.
#include <algorithm>

#include "benchmarks/cpu_driver/jobs.hpp"

namespace bench {

void native_saxpy(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = a * x[i] + y[i];
}

void native_matmul(int n, const float* a, const float* b, float* c) {
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }
  }
}

void native_sort(unsigned* keys, std::size_t n) { std::sort(keys, keys + n); }

}  // namespace bench
