// Races between the threads of one kernel.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>

#include "cpu_driver/checkers/tests/scenes.cuh"

namespace cg = cooperative_groups;

__global__ void reverse(int* out, bool is_wrong) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  tile[threadIdx.x] = out[threadIdx.x] + 1;  // reverse writes
  if (!is_wrong) __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // reverse reads
}

__global__ void reuse_slot(int* out, bool is_wrong) {
  __shared__ int slot;
  for (int turn = 0; turn < 2; ++turn) {
    if (threadIdx.x == 0) slot = turn;
    __syncthreads();
    out[threadIdx.x] += slot;
    if (!is_wrong) __syncthreads();
  }
}

__global__ void in_lock_step(int* out, bool is_wrong) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = sums[threadIdx.x + 32] = out[threadIdx.x];
  __syncwarp();
  for (unsigned step = 16; step != 0; step /= 2) {
    const int sum = sums[threadIdx.x] + sums[threadIdx.x + step];
    if (!is_wrong) __syncwarp();
    sums[threadIdx.x] = sum;
    if (!is_wrong) __syncwarp();
  }
  out[threadIdx.x] = sums[0];
}

__global__ void in_tiles(int* out, bool is_wrong) {
  out[threadIdx.x] = 1;
  cg::tiled_partition<16>(cg::this_thread_block()).sync();
  out[64 + threadIdx.x] = out[threadIdx.x ^ (is_wrong ? 16 : 8)];
}

__global__ void write_after_shuffles(int* values, bool is_wrong) {
  int sum = values[threadIdx.x];
  for (int step = 16; step != 0 && !is_wrong; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  if (threadIdx.x == 0) values[31] = sum + 1;
}

__global__ void count(int* total, bool is_wrong) {
  if (is_wrong) {
    *total += 1;
  } else {
    atomicAdd(total, 1);
  }
}

__global__ void count_in_scope(int* total, bool is_wrong) {
  is_wrong ? atomicAdd_block(total, 1) : atomicAdd(total, 1);
}

__global__ void read_tickets(int* cells, bool is_wrong) {
  if (blockIdx.x == 0) cells[1 + threadIdx.x] = atomicAdd(cells, 1);
  if (blockIdx.x == 1) cells[100 + threadIdx.x] = is_wrong ? *cells : atomicAdd(cells, 0);
}

__global__ void in_bytes(char* text, bool is_wrong) {
  text[is_wrong ? threadIdx.x / 2 : threadIdx.x] = static_cast<char>(threadIdx.x);
}

// The reader is the first block, so it runs first and has to wait.
template <int mistake>
__global__ void pass_message(int* cells) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> flag{cells[0]};
  if (blockIdx.x == 1) {
    cells[1] = 42;
    flag.store(1, mistake == 1 ? cuda::memory_order_relaxed : cuda::memory_order_release);
  } else {
    while (flag.load(mistake == 2 ? cuda::memory_order_relaxed : cuda::memory_order_acquire) == 0) continue;
    cells[2] = cells[1];
  }
}

__global__ void pass_by_fences(int* cells, bool is_wrong) {
  volatile int* flag = cells;
  if (blockIdx.x == 0) {
    cells[1 + threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x != 0) return;
    is_wrong ? __threadfence_block() : __threadfence();
    *flag = 1;
  } else {
    while (threadIdx.x == 0 && *flag == 0) continue;
    __syncthreads();
    cells[100 + threadIdx.x] = cells[64 - threadIdx.x];
  }
}

// The thread that lacks a fence takes the lock first, or last.
__global__ void under_lock(int* cells, int lacks_first_fence, int lacks_last_fence) {
  const auto own = static_cast<int>(blockIdx.x);
  while (atomicCAS(cells, 0, 1) != 0) continue;
  if (own != lacks_first_fence) __threadfence();
  cells[1] += 1;
  if (own != lacks_last_fence) __threadfence();
  atomicExch(cells, 0);
}

__global__ void sum_in_last_block(int* cells, bool is_wrong) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    cells[1 + blockIdx.x] = 1;
    if (!is_wrong) __threadfence();
    is_last = atomicAdd(cells, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  atomicAdd(&cells[200], cells[1 + threadIdx.x]);
  if (threadIdx.x == 0) *cells = 0;
}

__global__ void across_grid(int* cells, bool is_wrong) {
  const cg::grid_group grid = cg::this_grid();
  for (int turn = 0; turn < 3; ++turn) {
    const int other = cells[(grid.thread_rank() + 64) % grid.size()];
    grid.sync();
    cells[grid.thread_rank()] = other + 1;
    if (!is_wrong) grid.sync();
  }
}

__global__ void copy_ahead(int* cells, bool is_wrong) {
  __shared__ int tiles[2][64];
  for (auto& tile : tiles) {
    __pipeline_memcpy_async(&tile[threadIdx.x], &cells[threadIdx.x], sizeof(int));
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  cells[64 + threadIdx.x] = tiles[is_wrong ? 1 : 0][threadIdx.x];
  __pipeline_wait_prior(0);
}

__global__ void by_barrier_object(int* cells, bool is_wrong) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ alignas(Barrier) char place[sizeof(Barrier)];
  __shared__ int tile[64];
  auto& barrier = *reinterpret_cast<Barrier*>(place);
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  tile[threadIdx.x] = 0;
  __syncthreads();
  if (!is_wrong) tile[threadIdx.x] = 1;
  Barrier::arrival_token token = barrier.arrive();
  if (is_wrong) tile[threadIdx.x] = 1;
  barrier.wait(cuda::std::move(token));
  cells[threadIdx.x] = tile[63 - threadIdx.x];
}

__global__ void by_named_barrier(int* cells, bool is_wrong) {
  const unsigned warp = threadIdx.x / 32;
  cells[threadIdx.x] = 1;
  if (warp == 0) asm volatile("bar.arrive 1, 64;" ::: "memory");
  if (warp == 1) asm volatile("bar.sync 1, 64;" ::: "memory");
  if (warp == 1) cells[100 + threadIdx.x] = cells[is_wrong ? threadIdx.x + 32 : threadIdx.x - 32];
}

__global__ void __cluster_dims__(2) across_cluster(int* cells, bool is_wrong) {
  __shared__ int tile[32];
  const cg::cluster_group cluster = cg::this_cluster();
  tile[threadIdx.x] = 0;
  cluster.sync();
  cluster.map_shared_rank(tile, cluster.block_rank() ^ 1)[threadIdx.x] = 1;
  is_wrong ? __syncthreads() : cluster.sync();
  cells[blockIdx.x * 32 + threadIdx.x] = tile[threadIdx.x];
  cluster.sync();
}

// Both blocks of a cluster count in the first one's memory, which a second cluster then has.
__global__ void __cluster_dims__(2) count_in_cluster(int* cells, bool is_wrong) {
  __shared__ int total;
  const cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) total = 0;
  cluster.sync();
  int* first = cluster.map_shared_rank(&total, 0);
  if (!is_wrong) atomicAdd(first, 1);
  if (is_wrong && threadIdx.x == 0) ++*first;
  cluster.sync();
  if (threadIdx.x == 0) cells[blockIdx.x] = total;
}

__global__ void raise_flag(int* cells, bool is_wrong) {
  *cells = is_wrong ? static_cast<int>(threadIdx.x) : 1;
}

// Triton has several warps store one tile, where a layout is smaller than the block.
__global__ void store_tile(bool is_wrong) {
  __shared__ uint4 rows[8];
  const auto row = static_cast<unsigned>(__cvta_generic_to_shared(&rows[threadIdx.x % 8]));
  asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(row),
               "r"(is_wrong ? threadIdx.x : threadIdx.x % 32));
}

int main(int count_of_words, char** words) {
  return run_scene(
      {{"missing barrier", [](bool is_wrong) { reverse<<<1, 64>>>(zeros(), is_wrong); }},
       {"reused slot", [](bool is_wrong) { reuse_slot<<<1, 64>>>(zeros(), is_wrong); }},
       {"lock-step", [](bool is_wrong) { in_lock_step<<<1, 32>>>(zeros(), is_wrong); }},
       {"tiles", [](bool is_wrong) { in_tiles<<<1, 32>>>(zeros(), is_wrong); }},
       {"shuffles", [](bool is_wrong) { write_after_shuffles<<<1, 32>>>(zeros(), is_wrong); }},
       {"missing atomic", [](bool is_wrong) { count<<<20, 1>>>(zeros(), is_wrong); }},
       {"narrow scope", [](bool is_wrong) { count_in_scope<<<2, 64>>>(zeros(), is_wrong); }},
       {"tickets", [](bool is_wrong) { read_tickets<<<2, 32>>>(zeros(), is_wrong); }},
       {"bytes", [](bool is_wrong) { in_bytes<<<1, 64>>>(zeros<char>(), is_wrong); }},
       {"no release",
        [](bool is_wrong) { (is_wrong ? pass_message<1> : pass_message<0>)<<<2, 1>>>(zeros()); }},
       {"no acquire",
        [](bool is_wrong) { (is_wrong ? pass_message<2> : pass_message<0>)<<<2, 1>>>(zeros()); }},
       {"narrow fence", [](bool is_wrong) { pass_by_fences<<<2, 64>>>(zeros(), is_wrong); }},
       {"first holder does not acquire",
        [](bool is_wrong) { under_lock<<<2, 1>>>(zeros(), is_wrong ? 0 : -1, -1); }},
       {"last holder does not release",
        [](bool is_wrong) { under_lock<<<2, 1>>>(zeros(), -1, is_wrong ? 1 : -1); }},
       {"contended lock", [](bool is_wrong) { under_lock<<<12, 40>>>(zeros(), -1, is_wrong ? 5 : -1); }},
       {"last block", [](bool is_wrong) { sum_in_last_block<<<64, 64>>>(zeros(), is_wrong); }},
       {"grid barrier",
        [](bool is_wrong) {
          int* cells = zeros();
          void* arguments[] = {&cells, &is_wrong};
          cudaLaunchCooperativeKernel(across_grid, 12, 64, arguments);
        }},
       {"copy with no wait", [](bool is_wrong) { copy_ahead<<<1, 64>>>(zeros(), is_wrong); }},
       {"barrier object", [](bool is_wrong) { by_barrier_object<<<1, 64>>>(zeros(), is_wrong); }},
       {"named barrier", [](bool is_wrong) { by_named_barrier<<<1, 96>>>(zeros(), is_wrong); }},
       {"cluster barrier", [](bool is_wrong) { across_cluster<<<4, 32>>>(zeros(), is_wrong); }},
       {"cluster atomic", [](bool is_wrong) { count_in_cluster<<<4, 64>>>(zeros(), is_wrong); }},
       {"stored tile", [](bool is_wrong) { store_tile<<<1, 64>>>(is_wrong); }},
       {"flag", [](bool is_wrong) { raise_flag<<<4, 64>>>(zeros(), is_wrong); }}},
      count_of_words, words);
}
