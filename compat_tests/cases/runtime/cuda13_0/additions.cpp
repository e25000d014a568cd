// What the functions that CUDA 13.0 added do.
#include "compat_tests/cases/runtime/support/props.hpp"

using namespace compat;

COMPAT_CASE("error/the driver's log reaches a callback, a buffer and a file") {
  PREPARE(cudaSetDevice(0));
  int messages = 0;
  cudaLogsCallbackHandle handle = nullptr;
  cudaLogIterator start = 0;
  OBSERVE(cudaLogsRegisterCallback([](void* count, cudaLogLevel, char*, size_t) { count_call(count); },
                                   &messages, &handle));
  OBSERVE(cudaLogsCurrent(&start, 0));
  OBSERVE(cudaStreamCreate(nullptr));
  OBSERVE(cudaEventCreateWithFlags(kept<cudaEvent_t>(), 0x4000));
  kernels::launch_nothing(1, 4096);
  OBSERVE(messages > 0);

  std::string buffer(25600, '\0');
  size_t size = buffer.size();
  OBSERVE(cudaLogsDumpToMemory(kept(start), buffer.data(), &size, 0));
  OBSERVE(size > 0 && size < buffer.size());
  std::FILE* file = std::tmpfile();
  OBSERVE(cudaLogsDumpToFile(kept(start), path_of(file).c_str(), 0));
  OBSERVE(std::fgetc(file) != EOF);

  OBSERVE(cudaLogsUnregisterCallback(handle));
  messages = 0;
  kernels::launch_nothing(1, 4096);
  OBSERVE(messages);
}

COMPAT_CASE("device/atomic capabilities are the driver's") {
  std::array operations{cudaAtomicOperationIntegerAdd, cudaAtomicOperationFloatAdd};
  std::array<unsigned, 2> runtimes{0x55, 0x55};
  std::array<unsigned, 2> drivers{};
  OBSERVE(cudaDeviceGetHostAtomicCapabilities(runtimes.data(), operations.data(), 2, 0));
  PREPARE(DRIVER(cuDeviceGetHostAtomicCapabilities)(
      drivers.data(), reinterpret_cast<CUatomicOperation*>(operations.data()), 2, 0));
  OBSERVE(runtimes == drivers);
}

COMPAT_CASE("copy/a batch makes each of its copies") {
  int* to = device_ints();
  int* from = device_ints(usual_count, 100);
  cudaStream_t stream = a_stream();
  std::array<void*, 2> destinations{to, to + 2};
  std::array<const void*, 2> sources{from + 20, pinned_ints(2, 500)};
  std::array<size_t, 2> sizes{4, 8};
  OBSERVE(cudaMemcpyBatchAsync(destinations.data(), sources.data(), sizes.data(), 2,
                               kept(cudaMemcpyAttributes{cudaMemcpySrcAccessOrderStream}), kept<size_t>(), 1,
                               stream));
  OBSERVE(contents(to, 5));
  cudaMemcpy3DBatchOp batched{.extent = {4, 2, 1}, .srcAccessOrder = cudaMemcpySrcAccessOrderStream};
  batched.src.type = batched.dst.type = cudaMemcpyOperandTypePointer;
  batched.src.op.ptr = {from, 16};
  batched.dst.op.ptr = {to, 8};
  OBSERVE(cudaMemcpy3DBatchAsync(1, &batched, 0, stream));
  OBSERVE(contents(to, 5));
}

COMPAT_CASE("memory/managed ranges are prefetched and discarded in batches") {
  constexpr size_t bytes = 1 << 18;
  int* values = managed_ints(bytes / sizeof(int));
  void* range = values;
  cudaStream_t stream = a_stream();
  const auto last_place = [&] {
    int place = -5;
    PREPARE(cudaMemRangeGetAttribute(&place, sizeof place, cudaMemRangeAttributeLastPrefetchLocation, range,
                                     bytes));
    return place;
  };
  OBSERVE(
      cudaMemPrefetchBatchAsync(&range, kept(bytes), 1, kept(first_device), kept<size_t>(), 1, 0, stream));
  OBSERVE(last_place());
  OBSERVE(contents(values, 3));
  OBSERVE(cudaMemDiscardBatchAsync(&range, kept(bytes), 1, 0, stream));
  OBSERVE(cudaMemDiscardAndPrefetchBatchAsync(&range, kept(bytes), 1, kept(the_host), kept<size_t>(), 1, 0,
                                              stream));
  OBSERVE(last_place());
}

COMPAT_CASE("memory/a device's pools can be named by its location") {
  constexpr auto pinned = cudaMemAllocationTypePinned;
  cudaMemPool_t pool = a_pool();
  cudaMemPool_t current = nullptr;
  OBSERVE(cudaMemGetDefaultMemPool(&current, kept(first_device), pinned));
  OBSERVE(current == the_default_pool());
  OBSERVE(cudaMemSetMemPool(kept(first_device), pinned, pool));
  OBSERVE(cudaDeviceGetMemPool(&current, 0));
  OBSERVE(current == pool);
  OBSERVE(cudaDeviceSetMemPool(0, the_default_pool()));
  OBSERVE(cudaMemGetMemPool(&current, kept(first_device), pinned));
  OBSERVE(current == the_default_pool());
}

COMPAT_CASE("devices/peers tell which atomics they can do to one another", NEEDS_TWO_DEVICES) {
  int able = 0;
  PREPARE(cudaDeviceCanAccessPeer(&able, 1, 0));
  if (able == 0) return;
  CHECK(cudaDeviceGetP2PAtomicCapabilities(kept<unsigned>(), kept(cudaAtomicOperationIntegerAdd), 1, 1, 0) ==
        cudaSuccess);
}
