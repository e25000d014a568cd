// Good calls to the functions that CUDA 13.0 added, or whose signatures CUDA 12 has under no name.
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

namespace compat {
namespace {

constexpr size_t bytes = usual_count * sizeof(int);
constexpr cudaMemAllocationType pinned = cudaMemAllocationTypePinned;

void ignore_message(void* /*unused*/, cudaLogLevel /*unused*/, char* /*unused*/, size_t /*unused*/) {}

cudaLogsCallbackHandle a_log_callback() {
  cudaLogsCallbackHandle handle = nullptr;
  PREPARE(cudaLogsRegisterCallback(ignore_message, nullptr, &handle));
  return handle;
}

std::vector<Row> calls() {
  return {
      CALL(cudaLogsRegisterCallback, ignore_message, kept<int>(), kept<cudaLogsCallbackHandle>()),
      CALL(cudaLogsUnregisterCallback, a_log_callback()),
      CALL(cudaLogsCurrent, kept<cudaLogIterator>(), 0),
      CALL(cudaLogsDumpToFile, nullptr, "/dev/null", 0),
      CALL(cudaLogsDumpToMemory, nullptr, new char[1 << 15]{}, kept<size_t>(1 << 15), 0),
      CALL(cudaDeviceGetHostAtomicCapabilities, kept<unsigned>(), kept(cudaAtomicOperationIntegerAdd),
           fixed(1), 0),
      CALL(cudaDeviceGetP2PAtomicCapabilities, kept<unsigned>(), kept(cudaAtomicOperationIntegerAdd),
           fixed(1), 0, 0),

      CALL(cudaMemcpyBatchAsync, kept<void*>(device_ints()), kept<void*>(pinned_ints()), kept(bytes), 1,
           kept(cudaMemcpyAttributes{cudaMemcpySrcAccessOrderStream}), kept<size_t>(), 1, the_stream()),
      CALL(cudaMemcpy3DBatchAsync, 1, kept(batched_copy(device_ints(), device_ints(), 16)), 0, the_stream()),
      CALL(cudaMemPrefetchBatchAsync, kept<void*>(managed_ints()), kept(bytes), 1, kept(first_device),
           kept<size_t>(), 1, 0, the_stream()),
      CALL(cudaMemDiscardBatchAsync, kept<void*>(managed_ints()), kept(bytes), 1, 0, the_stream()),
      CALL(cudaMemDiscardAndPrefetchBatchAsync, kept<void*>(managed_ints()), kept(bytes), 1,
           kept(first_device), kept<size_t>(), 1, 0, the_stream()),
      CALL(cudaMemGetDefaultMemPool, kept<cudaMemPool_t>(), kept(first_device), pinned),
      CALL(cudaMemGetMemPool, kept<cudaMemPool_t>(), kept(first_device), pinned),
      CALL(cudaMemSetMemPool, kept(first_device), pinned, the_default_pool()),
  };
}

SWEEP("new in CUDA 13.0", calls())

}  // namespace
}  // namespace compat
