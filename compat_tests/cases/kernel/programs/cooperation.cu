// Kernels whose threads depend on each other. Every spin is bounded, and a thread that gives up says so.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/std/chrono>

#include "results.cuh"

namespace cg = cooperative_groups;

namespace {

constexpr unsigned all_lanes = ~0U;
// A time and not a count, since the thread that is waited for may be on a busy host's other core.
constexpr cuda::std::chrono::seconds patience{60};  // A sanitizer on a busy machine needs many.

template <typename Condition>
__device__ bool spin_until(Condition condition) {
  using Clock = cuda::std::chrono::system_clock;
  const auto deadline = Clock::now() + cuda::std::chrono::seconds{patience};
  for (unsigned tries = 1; !condition(); ++tries) {
    if (tries % 4096 == 0 && Clock::now() > deadline) return false;
  }
  return true;
}

__device__ __noinline__ unsigned from_neighbour(unsigned value) {
  return __shfl_xor_sync(all_lanes, value, 1);
}

__device__ unsigned lock;
__device__ unsigned flags[64];
__device__ unsigned staged[512];

}  // namespace

KERNEL shuffles_in_branches(Word* results) {
  Word* mine = own(results);
  const bool taken = scattered() % 3 == 0;
  const unsigned takers = __ballot_sync(all_lanes, taken);
  if (taken) {
    mine[0] = __shfl_sync(takers, scattered(), __ffs(takers) - 1);
    mine[1] = __shfl_xor_sync(all_lanes, scattered(), 3);  // Meets the one in the other branch.
    mine[2] = from_neighbour(1);
  } else {
    mine[3] = __reduce_max_sync(~takers, scattered());
    mine[4] = __shfl_xor_sync(all_lanes, ~scattered(), 3);
    mine[5] = from_neighbour(2) + 1;
  }
  const unsigned peers = __match_any_sync(all_lanes, scattered() % 5);
  mine[6] = __reduce_add_sync(peers, threadIdx.x);
}

KERNEL votes_in_loops(Word* results) {
  unsigned left = scattered() % 11;
  for (unsigned running = __ballot_sync(all_lanes, left > 0); left > 0;) {
    own(results)[0] = own(results)[0] * 5 + running;
    running = __ballot_sync(running, --left > 0);
  }
  __syncwarp();
  if (scattered() % 4 == 0) return;
  own(results)[1] = __ballot_sync(all_lanes, true);  // Lanes that have exited are not waited for.
}

KERNEL barriers_after_exits(Word* results) {
  __shared__ unsigned values[128];
  values[threadIdx.x] = scattered();
  for (unsigned half = 64; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x >= half) return;
    own(results)[0] = values[threadIdx.x] += values[threadIdx.x + half];
  }
}

KERNEL spin_locks(Word* results) {
  __shared__ unsigned block_lock;
  __shared__ volatile unsigned block_total;
  if (threadIdx.x == 0) block_total = block_lock = 0;
  __syncthreads();
  own(results)[1] = spin_until([] { return atomicCAS(&block_lock, 0, 1) == 0; });
  __threadfence_block();
  block_total = block_total + scattered();
  __threadfence_block();
  atomicExch(&block_lock, 0);

  own(results)[2] = spin_until([] { return atomicCAS(&lock, 0, 1) == 0; });
  __threadfence();
  volatile Word* total = results;
  *total = *total + scattered();
  __threadfence();
  atomicExch(&lock, 0);
  __syncthreads();
  own(results)[3] = block_total;
}

// Each thread waits for the one after it, against the order in which a warp would rather run.
KERNEL relay_in_a_block(Word* results) {
  __shared__ unsigned turn;
  if (threadIdx.x == 0) turn = blockDim.x - 1;
  __syncthreads();
  const cuda::atomic_ref<unsigned, cuda::thread_scope_block> baton{turn};
  own(results)[0] = spin_until([&] { return baton.load(cuda::memory_order_acquire) == threadIdx.x; });
  baton.store(threadIdx.x - 1, cuda::memory_order_release);
}

// Each block waits for the one before it, as a single-pass scan does.
KERNEL relay_between_blocks(Word* results) {
  if (threadIdx.x != 0) return;
  volatile unsigned* sums = flags;
  own(results)[0] = blockIdx.x == 0 || spin_until([&] { return sums[blockIdx.x - 1] != 0; });
  const unsigned sum = (blockIdx.x == 0 ? 0 : sums[blockIdx.x - 1]) + scattered() + 1;
  sums[blockIdx.x] = sum;
  own(results)[1] = sum;
}

// The floating-point terms are small whole numbers, so the order of their addition does not show.
KERNEL contended_atomics(Word* results) {
  __shared__ unsigned histogram[8];
  if (threadIdx.x < 8) histogram[threadIdx.x] = 0;
  __syncthreads();
  auto* words = reinterpret_cast<unsigned*>(results);
  atomicAdd(&histogram[scattered() % 8], 1);
  atomicAdd(&results[0], Word{scattered()} << 20);
  atomicMax(&words[2], scattered());
  atomicXor(&words[3], scattered());
  atomicInc(&words[4], 100);
  atomicDec(&words[5], 77);
  atomicAdd(reinterpret_cast<float*>(&words[6]), static_cast<float>(scattered() % 16));
  atomicAdd(reinterpret_cast<__half*>(&words[7]) + scattered() % 2, __half{1});
  atomicAdd(reinterpret_cast<double*>(&results[4]), scattered());
  cuda::atomic_ref<unsigned char>{reinterpret_cast<unsigned char*>(&results[5])[scattered() % 8]}.fetch_add(
      3);
  results[8 + 8 * (atomicAdd(&results[6], 1) % (blockDim.x * gridDim.x - 1))] = 1;  // Every ticket is drawn.
  __syncthreads();
  if (threadIdx.x >= 8 && threadIdx.x < 16) own(results)[1] = histogram[threadIdx.x - 8];
}

KERNEL group_collectives(Word* results) {
  const cg::thread_block block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<32>(block);
  const auto eight = cg::tiled_partition<8>(warp);
  const auto two_warps = cg::tiled_partition<64>(block);
  Word* mine = own(results);
  mine[0] = cg::reduce(warp, scattered(), cg::plus<unsigned>{});
  mine[1] = cg::inclusive_scan(eight, scattered());
  mine[2] = __double_as_longlong(cg::reduce(eight, 0.5 * scattered(), cg::greater<double>{}));
  mine[3] = cg::reduce(two_warps, scattered(), cg::bit_xor<unsigned>{});
  const cg::coalesced_group alike = cg::labeled_partition(warp, scattered() % 3);
  mine[4] = alike.thread_rank() | alike.size() << 8;
  mine[5] = cg::exclusive_scan(alike, scattered());
  mine[6] = cg::binary_partition(warp, scattered() % 2 == 0).shfl(scattered(), 0);
  mine[7] = eight.ballot(scattered() % 2) | eight.meta_group_rank() << 8;
}

KERNEL staged_copies(Word* results) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  alignas(16) __shared__ unsigned tile[128];
  alignas(Barrier) __shared__ char room[sizeof(Barrier)];  // Shared memory runs no constructors.
  Barrier& arrived = *reinterpret_cast<Barrier*>(room);
  const cg::thread_block block = cg::this_thread_block();
  unsigned* source = staged + 128 * blockIdx.x;
  source[threadIdx.x] = scattered();
  if (threadIdx.x == 0) init(&arrived, blockDim.x);
  __threadfence();
  asm volatile("fence.proxy.async;" ::: "memory");
  block.sync();
  cg::memcpy_async(block, tile, source, sizeof tile);
  cg::wait(block);
  own(results)[0] = tile[127 - threadIdx.x];
  block.sync();
  cuda::memcpy_async(block, tile, source + 64, cuda::aligned_size_t<4>{256}, arrived);
  arrived.arrive_and_wait();
  own(results)[1] = tile[threadIdx.x];
}

KERNEL grid_barriers(Word* results) {
  const cg::grid_group grid = cg::this_grid();
  own(results)[0] = grid.is_valid();
  if (!grid.is_valid()) return;
  own(results)[1] = scattered();
  for (unsigned round = 1; round < 7; ++round) {
    grid.sync();
    own(results)[round + 1] = 3 * results[8 * ((grid.thread_rank() + 77) % grid.size()) + round] + round;
  }
}
