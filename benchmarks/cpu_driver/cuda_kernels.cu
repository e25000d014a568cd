// The kernels in CUDA.
#include <map>

#include "benchmarks/cpu_driver/kernels.hpp"

namespace bench {
namespace {

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void matmul(int n, const float* a, const float* b, float* c) {
  __shared__ float a_tile[tile_size][tile_size];
  __shared__ float b_tile[tile_size][tile_size];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int column = blockIdx.x * tile_size + tx;
  const int row = blockIdx.y * tile_size + ty;
  float sum = 0;
  for (int start = 0; start < n; start += tile_size) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < tile_size; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void stencil(int n, const float* in, float* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void reduction(int n, const float* in, float* sums) {
  __shared__ float partial[block_size];
  const int t = threadIdx.x;
  const int i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// One warp takes one row.
__global__ void softmax(int rows, int columns, const float* in, float* out) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / warp_size;
  const int lane = threadIdx.x % warp_size;
  if (row >= rows) return;
  const int start = row * columns;
  float most = -INFINITY;
  for (int c = lane; c < columns; c += warp_size) most = fmaxf(most, in[start + c]);
  for (int step = warp_size / 2; step > 0; step /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, step));
  float sum = 0;
  for (int c = lane; c < columns; c += warp_size) {
    const float power = expf(in[start + c] - most);
    out[start + c] = power;
    sum += power;
  }
  for (int step = warp_size / 2; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  for (int c = lane; c < columns; c += warp_size) out[start + c] /= sum;
}

__global__ void histogram(int n, const unsigned* values, unsigned* bins) {
  static_assert(bin_count == block_size);
  __shared__ unsigned block_bins[bin_count];
  block_bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&block_bins[values[i]], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], block_bins[threadIdx.x]);
}

// A body's w is its mass.
__global__ void nbody(int n, const float4* bodies, float3* accelerations) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float4 self = bodies[i];
  float3 sum{0, 0, 0};
  for (int j = 0; j < n; ++j) {
    const float4 other = bodies[j];
    const float dx = other.x - self.x;
    const float dy = other.y - self.y;
    const float dz = other.z - self.z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01F);
    const float pull = other.w * inverse * inverse * inverse;
    sum.x += dx * pull;
    sum.y += dy * pull;
    sum.z += dz * pull;
  }
  accelerations[i] = sum;
}

__device__ float normal_cdf(float d) {
  const float k = 1 / (1 + 0.2316419F * fabsf(d));
  const float series =
      k * (0.31938153F + k * (-0.35656378F + k * (1.7814779F + k * (-1.8212560F + k * 1.3302744F))));
  const float tail = 0.39894228F * expf(-0.5F * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

__global__ void black_scholes(int n, float rate, float volatility, const float* price, const float* strike,
                              const float* years, float* call, float* put) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float s = price[i];
  const float x = strike[i];
  const float t = years[i];
  const float spread = volatility * sqrtf(t);
  const float d1 = (logf(s / x) + (rate + 0.5F * volatility * volatility) * t) / spread;
  const float n1 = normal_cdf(d1);
  const float n2 = normal_cdf(d1 - spread);
  const float discounted = x * expf(-rate * t);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1 - n2) - s * (1 - n1);
}

// __fmul_rn is never fused with an addition. Fusing would change the counts near the set's edge.
__global__ void mandelbrot(int n, float step, int limit, int* counts) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= n || row >= n) return;
  const float cx = __fmul_rn(column, step) - 2;
  const float cy = __fmul_rn(row, step) - 1.5F;
  float x = 0;
  float y = 0;
  int count = 0;
  for (; count < limit; ++count) {
    const float xx = __fmul_rn(x, x);
    const float yy = __fmul_rn(y, y);
    if (xx + yy > 4) break;
    y = __fmul_rn(2 * x, y) + cy;
    x = xx - yy + cx;
  }
  counts[row * n + column] = count;
}

__global__ void spmv(int rows, const int* starts, const int* columns, const float* values, const float* x,
                     float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

__global__ void bitonic_step(int n, int distance, int run, unsigned* keys) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int partner = i ^ distance;
  if (i >= n || partner < i) return;
  const unsigned a = keys[i];
  const unsigned b = keys[partner];
  if ((a > b) == ((i & run) == 0)) {
    keys[i] = b;
    keys[partner] = a;
  }
}

// MurmurHash3's finaliser.
__global__ void hash(int n, const unsigned* in, unsigned* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned h = in[i];
  h = (h ^ (h >> 16)) * 0x85ebca6bU;
  h = (h ^ (h >> 13)) * 0xc2b2ae35U;
  out[i] = h ^ (h >> 16);
}

__global__ void empty() {}

template <typename Kernel>
const void* address(Kernel* kernel) {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace

const void* cuda_kernel(std::string_view name) {
  static const std::map<std::string_view, const void*> kernels{
      {"saxpy", address(saxpy)},
      {"matmul", address(matmul)},
      {"stencil", address(stencil)},
      {"reduction", address(reduction)},
      {"softmax", address(softmax)},
      {"histogram", address(histogram)},
      {"nbody", address(nbody)},
      {"black_scholes", address(black_scholes)},
      {"mandelbrot", address(mandelbrot)},
      {"spmv", address(spmv)},
      {"bitonic_step", address(bitonic_step)},
      {"hash", address(hash)},
      {"empty", address(empty)},
  };
  return kernels.at(name);
}

}  // namespace bench
