// The kernels as plain C++. They have a file of their own, so that the compiler knows no more about the sizes
// than nvcc does.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "benchmarks/cpu_driver/kernels.hpp"

namespace bench {
namespace {

void saxpy(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = a * x[i] + y[i];
}

void matmul(int n, const float* a, const float* b, float* c) {
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }
  }
}

void stencil(int n, const float* in, float* out) {
  for (int y = 1; y < n - 1; ++y) {
    for (int x = 1; x < n - 1; ++x) {
      const int i = y * n + x;
      out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
  }
}

void reduction(int n, const float* in, float* sums) {
  for (int start = 0; start < n; start += block_size) {
    const int end = std::min(n, start + block_size);
    float sum = 0;
    for (int i = start; i < end; ++i) sum += in[i];
    sums[start / block_size] = sum;
  }
}

void softmax(int rows, int columns, const float* in, float* out) {
  for (int row = 0; row < rows; ++row, in += columns, out += columns) {
    const float most = *std::max_element(in, in + columns);
    float sum = 0;
    for (int c = 0; c < columns; ++c) {
      out[c] = std::exp(in[c] - most);
      sum += out[c];
    }
    for (int c = 0; c < columns; ++c) out[c] /= sum;
  }
}

void histogram(int n, const unsigned* values, unsigned* bins) {
  for (int i = 0; i < n; ++i) ++bins[values[i]];
}

struct Body {
  float x, y, z, mass;
};

struct Acceleration {
  float x, y, z;
};

void nbody(int n, const Body* bodies, Acceleration* accelerations) {
  for (int i = 0; i < n; ++i) {
    Acceleration sum{};
    for (int j = 0; j < n; ++j) {
      const float dx = bodies[j].x - bodies[i].x;
      const float dy = bodies[j].y - bodies[i].y;
      const float dz = bodies[j].z - bodies[i].z;
      const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01F);
      const float pull = bodies[j].mass * inverse * inverse * inverse;
      sum.x += dx * pull;
      sum.y += dy * pull;
      sum.z += dz * pull;
    }
    accelerations[i] = sum;
  }
}

float normal_cdf(float d) {
  const float k = 1 / (1 + 0.2316419F * std::abs(d));
  const float series =
      k * (0.31938153F + k * (-0.35656378F + k * (1.7814779F + k * (-1.8212560F + k * 1.3302744F))));
  const float tail = 0.39894228F * std::exp(-0.5F * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

void black_scholes(int n, float rate, float volatility, const float* price, const float* strike,
                   const float* years, float* call, float* put) {
  for (int i = 0; i < n; ++i) {
    const float s = price[i];
    const float x = strike[i];
    const float t = years[i];
    const float spread = volatility * std::sqrt(t);
    const float d1 = (std::log(s / x) + (rate + 0.5F * volatility * volatility) * t) / spread;
    const float n1 = normal_cdf(d1);
    const float n2 = normal_cdf(d1 - spread);
    const float discounted = x * std::exp(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1 - n2) - s * (1 - n1);
  }
}

void mandelbrot(int n, float step, int limit, int* counts) {
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      const float cx = static_cast<float>(column) * step - 2;
      const float cy = static_cast<float>(row) * step - 1.5F;
      float x = 0;
      float y = 0;
      int count = 0;
      for (; count < limit; ++count) {
        const float xx = x * x;
        const float yy = y * y;
        if (xx + yy > 4) break;
        y = 2 * x * y + cy;
        x = xx - yy + cx;
      }
      counts[row * n + column] = count;
    }
  }
}

void spmv(int rows, const int* starts, const int* columns, const float* values, const float* x, float* y) {
  for (int row = 0; row < rows; ++row) {
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

void bitonic_step(int n, int distance, int run, unsigned* keys) {
  for (int i = 0; i < n; ++i) {
    const int partner = i ^ distance;
    if (partner > i && (keys[i] > keys[partner]) == ((i & run) == 0)) std::swap(keys[i], keys[partner]);
  }
}

void hash(int n, const unsigned* in, unsigned* out) {
  for (int i = 0; i < n; ++i) {
    unsigned h = in[i];
    h = (h ^ (h >> 16)) * 0x85ebca6bU;
    h = (h ^ (h >> 13)) * 0xc2b2ae35U;
    out[i] = h ^ (h >> 16);
  }
}

void sort(int n, unsigned* keys) { std::sort(keys, keys + n); }

template <typename... Parameters>
void call_with(void (*kernel)(Parameters...), void** arguments) {
  [&]<std::size_t... index>(std::index_sequence<index...>) {
    kernel(*static_cast<Parameters*>(arguments[index])...);
  }(std::index_sequence_for<Parameters...>{});
}

template <auto kernel>
void call(void** arguments) {
  call_with(kernel, arguments);
}

}  // namespace

NativeKernel native_kernel(std::string_view name) {
  static const std::map<std::string_view, NativeKernel> kernels{
      {"saxpy", call<saxpy>},
      {"matmul", call<matmul>},
      {"stencil", call<stencil>},
      {"reduction", call<reduction>},
      {"softmax", call<softmax>},
      {"histogram", call<histogram>},
      {"nbody", call<nbody>},
      {"black_scholes", call<black_scholes>},
      {"mandelbrot", call<mandelbrot>},
      {"spmv", call<spmv>},
      {"bitonic_step", call<bitonic_step>},
      {"hash", call<hash>},
      {"sort", call<sort>},
  };
  return kernels.at(name);
}

}  // namespace bench
