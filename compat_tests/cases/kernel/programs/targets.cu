// Kernels that show which of a fat binary's images runs, and what its machine code needs.
#include "results.cuh"

namespace {

// Keeps about `count` registers live.
template <int count>
__device__ void juggle(Word* results) {
  unsigned values[count];
  const volatile Word* source = results;
#pragma unroll
  for (unsigned& value : values) value = static_cast<unsigned>(*source);
  unsigned mixed = 0;
#pragma unroll
  for (int index = count - 1; index >= 0; --index)
    mixed = mixed * static_cast<unsigned>(*source) + values[index];
  if (mixed != 0) results[1] = mixed;
}

}  // namespace

KERNEL name_target(Word* results) {
#ifdef __CUDA_ARCH__
  results[0] = __CUDA_ARCH__;
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  results[1] = 1;
#endif
}

KERNEL few_registers(Word* results) { juggle<2>(results); }
KERNEL many_registers(Word* results) { juggle<100>(results); }
KERNEL __launch_bounds__(1024) many_within_bounds(Word* results) { juggle<100>(results); }
KERNEL __launch_bounds__(96) few_within_bounds(Word* results) { juggle<2>(results); }
