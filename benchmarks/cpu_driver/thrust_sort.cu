// Thrust's many kernels have a module to themselves, so that the others do not pay for loading them.
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "benchmarks/cpu_driver/kernels.hpp"

namespace bench {

void thrust_sort(int n, unsigned* device_keys) { thrust::sort(thrust::device, device_keys, device_keys + n); }

}  // namespace bench
