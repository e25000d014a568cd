// The tests' device code, which they load as PTX, as a cubin and as a fat binary.
#include <cooperative_groups.h>
#include <cuda.h>

#include "driver_layer/tests/mixed.hpp"

namespace {

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Has the bulk copy engine fill shared memory, through `start(tile, barrier)`, and passes on what arrived.
template <typename Start>
__device__ void receive_tile(int* out, unsigned count, Start start) {
  __shared__ alignas(128) int tile[64];
  __shared__ unsigned long long arrival;
  const unsigned barrier = __cvta_generic_to_shared(&arrival);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(count * 4) : "memory");
  start(static_cast<unsigned>(__cvta_generic_to_shared(tile)), barrier);
  unsigned done = 0;
  for (int tries = 0; tries < 100'000 && done == 0; ++tries) {
    asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barrier)
                 : "memory");
  }
  for (unsigned i = 0; i < count; ++i) out[i] = tile[i];
}

}  // namespace

__device__ int table[4] = {10, 20, 30, 40};
__constant__ int factor = 1;

extern "C" {

__global__ void nothing() {}

__global__ void add(int* data, int count, int amount) {
  if (thread_index() < count) data[thread_index()] += amount;
}

__global__ void saxpy(int count, float a, const float* x, float* y) {
  if (thread_index() < count) y[thread_index()] += a * x[thread_index()];
}

__global__ void scale_table() { table[threadIdx.x] *= factor; }

__global__ void sum_mixed(char first, Mixed mixed, short last, double* sum) {
  *sum = first + mixed.small + mixed.large + mixed.several[2] + last;
}

__global__ void report_shape(unsigned* out) {
  unsigned shared_bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
  if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z != 0) return;
  for (const unsigned value :
       {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z, shared_bytes}) {
    *out++ = value;
  }
}

__global__ void number_rows(int* rows, size_t pitch) {
  reinterpret_cast<int*>(reinterpret_cast<char*>(rows) + blockIdx.x * pitch)[threadIdx.x] =
      100 * blockIdx.x + threadIdx.x;
}

// Each block reads what the next one wrote.
__global__ void rotate_blocks(int* data) {
  const int next = data[(blockIdx.x + 1) % gridDim.x];
  cooperative_groups::this_grid().sync();
  data[blockIdx.x] = next;
}

__global__ void cluster_ranks(unsigned* out) {
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(out[blockIdx.x]));
}

__global__ void mark_multiprocessor(int* marks) {
  unsigned id = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  marks[id] = 1;
  __nanosleep(20'000);
}

__global__ void count_to(int* counter, int last, cudaGraphConditionalHandle again) {
  cudaGraphSetConditional(again, ++*counter < last);
}

__global__ void sample(cudaTextureObject_t texture, float x, float y, float* out) {
  *out = tex2D<float>(texture, x, y);
}

__global__ void sample_level(cudaTextureObject_t texture, float level, float* out) {
  *out = tex2DLod<float>(texture, 0.5f, 0.5f, level);
}

__global__ void sample_layer(cudaTextureObject_t texture, float x, int layer, float* out) {
  *out = tex1DLayered<float>(texture, x, layer);
}

__global__ void fetch_green(cudaTextureObject_t texture, int index, float* out) {
  *out = tex1Dfetch<float4>(texture, index).y;
}

__global__ void paint(cudaSurfaceObject_t surface) {
  surf2Dwrite<int>(10 * threadIdx.y + threadIdx.x, surface, threadIdx.x * sizeof(int), threadIdx.y);
}

__global__ void load_tile(const __grid_constant__ CUtensorMap map, int x, int y, int* out, unsigned count) {
  receive_tile(out, count, [&](unsigned tile, unsigned barrier) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], "
        "[%4];" ::"r"(tile),
        "l"(&map), "r"(x), "r"(y), "r"(barrier)
        : "memory");
  });
}

__global__ void load_column(const __grid_constant__ CUtensorMap map, int pixel, int* out, unsigned count) {
  receive_tile(out, count, [&](unsigned tile, unsigned barrier) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %2}], [%4], {%5};" ::"r"(tile),
        "l"(&map), "r"(0), "r"(pixel), "r"(barrier), "h"(static_cast<unsigned short>(0))
        : "memory");
  });
}

__global__ void store_everywhere(int* multicast, int value) {
  asm volatile("multimem.st.relaxed.sys.global.u32 [%0], %1;" ::"l"(multicast), "r"(value) : "memory");
}
}
