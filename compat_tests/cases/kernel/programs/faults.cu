// Kernels that each break one rule. `zero` keeps the compiler from seeing it.
#undef NDEBUG
#include <cassert>

#include "results.cuh"

namespace {

__device__ __noinline__ unsigned descend(volatile unsigned* outer, unsigned depth) {
  volatile unsigned frame[64];
  frame[depth % 64] = *outer;
  return depth == 0 ? 0 : descend(&frame[depth % 64], depth - 1) + frame[depth % 64];
}

}  // namespace

KERNEL null_load(Word* results, Word zero) { results[0] = *reinterpret_cast<Word*>(zero); }

KERNEL wild_store(Word* results, Word zero) { results[(Word{1} << 37) + zero] = 1; }

KERNEL misaligned_load(Word* results, Word zero) {
  results[0] = *reinterpret_cast<unsigned*>(reinterpret_cast<char*>(results) + zero + 2);
}

KERNEL shared_overrun(Word* results, Word zero) {
  __shared__ volatile unsigned values[32];
  values[zero + 100000] = 1;
  results[0] = values[zero];
}

// The manual leaves this undefined, and the GPU lets it pass.
KERNEL local_atomic(Word* results, Word zero) {
  unsigned local = 0;
  results[0] = atomicAdd(reinterpret_cast<unsigned*>(reinterpret_cast<Word>(&local) ^ zero), 1);
}

KERNEL stack_overflow(Word* results, Word zero) {
  volatile unsigned first = 1;
  results[0] = descend(&first, 100000 + zero);
}

KERNEL trap(Word*, Word zero) {
  if (threadIdx.x == zero + 5) __trap();
}

KERNEL breakpoint(Word*, Word zero) {
  if (threadIdx.x == zero + 5) __brkpt();
}

KERNEL failed_assertion(Word*, Word zero) { assert(threadIdx.x != zero + 3); }

KERNEL surface_overrun(Word*, Word surface) { surf1Dwrite(1, surface, 4000, cudaBoundaryModeTrap); }
