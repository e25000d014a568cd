// Correct kernels that are close to a fault: at an array's last byte, at half a barrier, or after a long
// wait.
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/std/chrono>

#include "results.cuh"

namespace {

__device__ unsigned counter;

template <typename T>
__device__ void use_narrow_atomics(Word* results, T* values) {
  const cuda::atomic_ref<T, cuda::thread_scope_device> value{values[threadIdx.x]};
  Word* mine = own(results);
  value.store(7);
  mine[0] = value.fetch_add(3);
  mine[1] = value.fetch_and(6);
  mine[2] = value.fetch_or(17);
  mine[3] = value.exchange(5);
  mine[4] = value.fetch_max(9);
  T expected = 9;
  mine[5] = value.compare_exchange_strong(expected, 2);
  mine[6] = value.fetch_xor(1);
  mine[7] = value.load();
}

template <typename T, int count>
__device__ void read_all_shared(Word* results) {
  extern __shared__ __align__(16) unsigned char bytes[];
  T* values = reinterpret_cast<T*>(bytes);
  values[threadIdx.x] = static_cast<T>(threadIdx.x + 1);
  __syncthreads();
#pragma unroll
  for (int index = 0; index < count; ++index) own(results)[index] = static_cast<Word>(values[index]);
}

}  // namespace

KERNEL atomics_on_bytes(Word* results, signed char* values) { use_narrow_atomics(results, values); }
KERNEL atomics_on_shorts(Word* results, unsigned short* values) { use_narrow_atomics(results, values); }

KERNEL load_of_last_byte(Word* results, signed char* values) {
  *own(results) = cuda::atomic_ref<signed char, cuda::thread_scope_device>{values[threadIdx.x]}.load();
}

KERNEL seven_bytes(Word* results) { read_all_shared<signed char, 7>(results); }
KERNEL seven_shorts(Word* results) { read_all_shared<unsigned short, 7>(results); }
KERNEL seven_floats(Word* results) { read_all_shared<float, 7>(results); }

KERNEL rejoin_after_atomics(Word* results, int turns) {
  for (int turn = 0; turn < (threadIdx.x % 32 == 3 ? turns : 1); ++turn) atomicAdd(&counter, 1);
  *own(results) = __activemask();
}

KERNEL rejoin_after_arithmetic(Word* results, int turns) {
  unsigned value = scattered();
  for (int turn = 0; turn < (threadIdx.x % 32 == 3 ? turns : 1); ++turn) value = value * value + 1;
  own(results)[0] = __activemask();
  own(results)[1] = value;
}

KERNEL arrive_and_leave(Word* results) {
  __shared__ volatile unsigned made[128];
  made[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x >= 32) {
    __nanosleep(threadIdx.x / 32 * 50'000);
    made[threadIdx.x] = scattered();
    asm volatile("bar.arrive 2, 128;" ::: "memory");
    return;
  }
  asm volatile("bar.sync 2, 128;" ::: "memory");
  for (int warp = 1; warp < 4; ++warp) own(results)[warp] = made[32 * warp + threadIdx.x];
}

KERNEL split_cluster_barrier(Word* results) {
  __shared__ volatile unsigned made[128];
  made[threadIdx.x] = scattered();
  asm volatile("barrier.cluster.arrive;" ::: "memory");
  if (threadIdx.x >= 96) return;
  asm volatile("barrier.sync 1, 96;" ::: "memory");
  asm volatile("barrier.cluster.wait;" ::: "memory");
  *own(results) = made[127 - threadIdx.x];
}

KERNEL wait_that_times_out(Word* results) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ alignas(Barrier) unsigned char room[sizeof(Barrier)];
  auto* barrier = reinterpret_cast<Barrier*>(room);
  if (threadIdx.x == 0) init(barrier, blockDim.x + 1);
  __syncthreads();
  *own(results) = 1 + barrier->try_wait_for(barrier->arrive(), cuda::std::chrono::milliseconds{5});
}
