// Correct uses of cooperative groups and libcu++, in which `check` must find nothing. It prints their sums.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>

#include "cpu_driver/checkers/tests/scenes.cuh"

namespace cg = cooperative_groups;

constexpr unsigned blocks = 3;
constexpr unsigned threads = 128;

__global__ void in_wide_tiles(int* total, const int*) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  const int rank = cg::exclusive_scan(tile, 1);
  const int sum = cg::reduce(tile, rank == tile.thread_rank() ? 1 : 0, cg::plus<int>{});
  if (rank == 0) atomicAdd(total, sum);
}

__global__ void in_partitions(int* total, const int*) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto part = cg::labeled_partition(warp, threadIdx.x % 3);
  const int sum = cg::reduce(part, 1, cg::plus<int>{});
  if (part.thread_rank() == 0) atomicAdd(total, sum);
}

__global__ void by_group_copy(int* total, const int* from) {
  __shared__ int tile[threads];
  const auto block = cg::this_thread_block();
  cg::memcpy_async(block, tile, from, sizeof tile);
  cg::wait(block);
  atomicAdd(total, 1 + tile[threads - 1 - threadIdx.x]);
}

// Its constructor does not run.
template <typename T>
__device__ T& in_shared_memory() {
  __shared__ alignas(T) char place[sizeof(T)];
  return *reinterpret_cast<T*>(place);
}

__global__ void by_barrier_copy(int* total, const int* from) {
  __shared__ alignas(16) int tile[threads];
  auto& barrier = in_shared_memory<cuda::barrier<cuda::thread_scope_block>>();
  const auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, threads);
  block.sync();
  int sum = 1;
  for (int turn = 0; turn < 3; ++turn) {
    cuda::memcpy_async(block, tile, from, cuda::aligned_size_t<16>{sizeof tile}, barrier);
    barrier.arrive_and_wait();
    sum += tile[threads - 1 - threadIdx.x];
    barrier.arrive_and_wait();
  }
  atomicAdd(total, sum);
}

__global__ void by_pipeline(int* total, const int* from) {
  __shared__ int tiles[2][threads];
  auto& state = in_shared_memory<cuda::pipeline_shared_state<cuda::thread_scope_block, 2>>();
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 1;
  for (int used = 0, fetched = 0; used < 5; ++used) {
    for (; fetched < 5 && fetched < used + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % 2], from, sizeof tiles[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum += tiles[used % 2][threads - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
  atomicAdd(total, sum);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore{1};
using Latch = cuda::latch<cuda::thread_scope_device>;
alignas(Latch) __device__ char latch[sizeof(Latch)];
__device__ int parts[blocks * threads];

__global__ void under_semaphore(int* total, const int*) {
  if (threadIdx.x % 32 != 0) return;
  semaphore.acquire();
  *total += 32;
  semaphore.release();
}

__global__ void make_latch() { new (latch) Latch{blocks * threads}; }

__global__ void behind_latch(int* total, const int*) {
  const unsigned own = blockIdx.x * threads + threadIdx.x;
  parts[own] = 1;
  reinterpret_cast<Latch*>(latch)->arrive_and_wait();
  cuda::atomic_ref<int>{*total}.fetch_add(parts[blocks * threads - 1 - own], cuda::memory_order_relaxed);
}

int main() {
  make_latch<<<1, 1>>>();
  for (const auto kernel : {in_wide_tiles, in_partitions, by_group_copy, by_barrier_copy, by_pipeline,
                            under_semaphore, behind_latch}) {
    int* total = zeros();
    kernel<<<blocks, threads>>>(total, zeros());
    int sum = 0;
    cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
    std::printf("%d\n", sum);
  }
}
