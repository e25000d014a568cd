// The kernels in OpenCL C, line for line as in CUDA where the language allows it.
#include "benchmarks/cpu_driver/kernels.hpp"

namespace bench {

std::string_view opencl_source() {
  return R"opencl(
kernel void saxpy(int n, float a, global const float* x, global float* y) {
  const int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

kernel void matmul(int n, global const float* a, global const float* b, global float* c) {
  local float a_tile[TILE_SIZE][TILE_SIZE];
  local float b_tile[TILE_SIZE][TILE_SIZE];
  const int tx = get_local_id(0);
  const int ty = get_local_id(1);
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE_SIZE) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE_SIZE; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void stencil(int n, global const float* in, global float* out) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

kernel void reduction(int n, global const float* in, global float* sums) {
  local float partial[BLOCK_SIZE];
  const int t = get_local_id(0);
  const int i = get_global_id(0);
  partial[t] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) sums[get_group_id(0)] = partial[0];
}

// OpenCL 1.2 has no shuffles, so a row's work-items meet in local memory. All must reach the barriers.
kernel void softmax(int rows, int columns, global const float* in, global float* out) {
  local float maxima[BLOCK_SIZE];
  local float sums[BLOCK_SIZE];
  const int t = get_local_id(0);
  const int row = get_global_id(0) / WARP_SIZE;
  const int lane = t % WARP_SIZE;
  const int start = row * columns;
  const int end = row < rows ? columns : 0;
  float most = -INFINITY;
  for (int c = lane; c < end; c += WARP_SIZE) most = fmax(most, in[start + c]);
  maxima[t] = most;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stride = WARP_SIZE / 2; stride > 0; stride /= 2) {
    if (lane < stride) maxima[t] = fmax(maxima[t], maxima[t + stride]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  most = maxima[t - lane];
  float sum = 0;
  for (int c = lane; c < end; c += WARP_SIZE) {
    const float power = exp(in[start + c] - most);
    out[start + c] = power;
    sum += power;
  }
  sums[t] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stride = WARP_SIZE / 2; stride > 0; stride /= 2) {
    if (lane < stride) sums[t] += sums[t + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sum = sums[t - lane];
  for (int c = lane; c < end; c += WARP_SIZE) out[start + c] /= sum;
}

kernel void histogram(int n, global const uint* values, global uint* bins) {
  local uint block_bins[BIN_COUNT];
  const int t = get_local_id(0);
  block_bins[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&block_bins[values[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[t], block_bins[t]);
}

kernel void nbody(int n, global const float4* bodies, global float* accelerations) {
  const int i = get_global_id(0);
  if (i >= n) return;
  const float4 self = bodies[i];
  float3 sum = 0;
  for (int j = 0; j < n; ++j) {
    const float4 other = bodies[j];
    const float dx = other.x - self.x;
    const float dy = other.y - self.y;
    const float dz = other.z - self.z;
    const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01F);
    const float pull = other.w * inverse * inverse * inverse;
    sum.x += dx * pull;
    sum.y += dy * pull;
    sum.z += dz * pull;
  }
  vstore3(sum, i, accelerations);
}

float normal_cdf(float d) {
  const float k = 1 / (1 + 0.2316419F * fabs(d));
  const float series =
      k * (0.31938153F + k * (-0.35656378F + k * (1.7814779F + k * (-1.8212560F + k * 1.3302744F))));
  const float tail = 0.39894228F * exp(-0.5F * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

kernel void black_scholes(int n, float rate, float volatility, global const float* price,
                          global const float* strike, global const float* years, global float* call,
                          global float* put) {
  const int i = get_global_id(0);
  if (i >= n) return;
  const float s = price[i];
  const float x = strike[i];
  const float t = years[i];
  const float spread = volatility * sqrt(t);
  const float d1 = (log(s / x) + (rate + 0.5F * volatility * volatility) * t) / spread;
  const float n1 = normal_cdf(d1);
  const float n2 = normal_cdf(d1 - spread);
  const float discounted = x * exp(-rate * t);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1 - n2) - s * (1 - n1);
}

kernel void mandelbrot(int n, float step, int limit, global int* counts) {
#pragma OPENCL FP_CONTRACT OFF
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (column >= n || row >= n) return;
  const float cx = column * step - 2;
  const float cy = row * step - 1.5F;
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

kernel void spmv(int rows, global const int* starts, global const int* columns, global const float* values,
                 global const float* x, global float* y) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

kernel void bitonic_step(int n, int distance, int run, global uint* keys) {
  const int i = get_global_id(0);
  const int partner = i ^ distance;
  if (i >= n || partner < i) return;
  const uint a = keys[i];
  const uint b = keys[partner];
  if ((a > b) == ((i & run) == 0)) {
    keys[i] = b;
    keys[partner] = a;
  }
}

kernel void hash(int n, global const uint* in, global uint* out) {
  const int i = get_global_id(0);
  if (i >= n) return;
  uint h = in[i];
  h = (h ^ (h >> 16)) * 0x85ebca6bU;
  h = (h ^ (h >> 13)) * 0xc2b2ae35U;
  out[i] = h ^ (h >> 16);
}

kernel void empty() {}
)opencl";
}

}  // namespace bench
