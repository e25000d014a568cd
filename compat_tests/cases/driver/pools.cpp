// Stream-ordered allocation and its pools.
#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

const CUmemPoolProps on_device{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                               .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};

// Attributes 1 to 8: the three reuse switches, the threshold, then reserved and used, now and at most.
std::string attributes_of(CUmemoryPool pool) {
  std::string all;
  for (int which = 1; which <= 8; ++which) {
    cuuint64_t value = 0;
    PREPARE(cuMemPoolGetAttribute(pool, static_cast<CUmemPool_attribute>(which), &value));
    all = compat::words(all, value);
  }
  return all;
}

}  // namespace

COMPAT_CASE("pool/a pool counts what is used, and keeps memory up to its threshold") {
  start();
  CUmemoryPool pool = nullptr;
  CUstream stream = new_stream();
  CUdeviceptr first = 0;
  CUdeviceptr second = 0;
  OBSERVE(cuMemPoolCreate(&pool, &on_device));
  OBSERVE(attributes_of(pool));
  OBSERVE(cuMemAllocFromPoolAsync(&first, 1000, pool, stream));
  OBSERVE(attributes_of(pool));
  OBSERVE(cuMemFreeAsync(first, stream));
  OBSERVE(attributes_of(pool));
  OBSERVE(cuMemAllocFromPoolAsync(&second, 1000, pool, stream));
  OBSERVE(first == second);
  OBSERVE(cuMemAllocFromPoolAsync(&first, 40 * mib, pool, stream));
  OBSERVE(attributes_of(pool));
  OBSERVE(cuMemFreeAsync(first, stream));
  OBSERVE(cuMemFreeAsync(second, stream));
  OBSERVE(cuStreamSynchronize(stream));
  OBSERVE(attributes_of(pool));

  cuuint64_t value = 1;
  OBSERVE(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, &value));
  value = 0;
  for (const int which : {0, 1, 5, 6, 7, 8, 15}) {
    compat::observe(compat::words("clear", which),
                    cuMemPoolSetAttribute(pool, static_cast<CUmemPool_attribute>(which), &value));
  }
  value = ~cuuint64_t{0};
  OBSERVE(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &value));
  OBSERVE(attributes_of(pool));
  OBSERVE(cuMemAllocFromPoolAsync(&first, mib, pool, stream));
  OBSERVE(cuStreamSynchronize(stream));
  OBSERVE(cuMemFree(first));
  OBSERVE(cuStreamSynchronize(stream));
  OBSERVE(attributes_of(pool));
  OBSERVE(cuMemPoolTrimTo(pool, 1));
  OBSERVE(attributes_of(pool));
  OBSERVE(cuMemPoolTrimTo(pool, 0));
  OBSERVE(attributes_of(pool));
  OBSERVE(cuMemAllocFromPoolAsync(&first, 4, pool, stream));
  OBSERVE(attributes_of(pool));
  OBSERVE(cuMemPoolDestroy(pool));
  OBSERVE(cuMemsetD32Async(first, 3, 1, stream));
  OBSERVE(word_at(first));
  OBSERVE(cuMemFreeAsync(first, stream));
}

COMPAT_CASE("pool/default and current pools, access, and bad arguments") {
  start();
  CUmemoryPool standard = nullptr;
  CUmemoryPool pool = nullptr;
  CUmemoryPool chosen = nullptr;
  CUdeviceptr block = 1;
  OBSERVE(cuDeviceGetDefaultMemPool(&standard, 0));
  OBSERVE(cuDeviceGetDefaultMemPool(&pool, 99));
  OBSERVE(cuDeviceGetMemPool(&pool, 99));
  OBSERVE(cuMemPoolDestroy(standard));
  OBSERVE(cuMemPoolDestroy(nullptr));
  OBSERVE(cuMemPoolCreate(&pool, nullptr));
  const auto create_with = [&](auto change) {
    CUmemPoolProps properties = on_device;
    change(properties);
    return cuMemPoolCreate(&pool, &properties);
  };
  OBSERVE(create_with([](auto& p) { p.allocType = CU_MEM_ALLOCATION_TYPE_INVALID; }));
  OBSERVE(create_with([](auto& p) { p.location.id = 99; }));
  OBSERVE(create_with([](auto& p) { p.location.type = CU_MEM_LOCATION_TYPE_INVALID; }));
  OBSERVE(create_with([](auto& p) { p.reserved[3] = 1; }));
  OBSERVE(create_with([](auto& p) { p.maxSize = 32 * mib; }));
  OBSERVE(cuMemAllocFromPoolAsync(&block, 33 * mib, pool, nullptr));
  OBSERVE(cuDeviceSetMemPool(0, pool));
  OBSERVE(cuDeviceSetMemPool(0, nullptr));
  OBSERVE(cuDeviceSetMemPool(99, pool));
  OBSERVE(cuDeviceGetMemPool(&chosen, 0));
  OBSERVE(chosen == pool);
  OBSERVE(cuMemPoolDestroy(pool));
  OBSERVE(cuDeviceGetMemPool(&chosen, 0));
  OBSERVE(chosen == standard);

  CUmemAccessDesc access{on_device.location, CU_MEM_ACCESS_FLAGS_PROT_NONE};
  OBSERVE(cuMemPoolSetAccess(standard, &access, 1));
  OBSERVE(cuMemPoolGetAccess(&access.flags, standard, &access.location));
  OBSERVE(access.flags);
  OBSERVE(cuMemPoolSetAccess(standard, &access, 1));
  OBSERVE(cuMemPoolSetAccess(standard, &access, 0));
  access.location.id = 99;
  OBSERVE(cuMemPoolSetAccess(standard, &access, 1));
  OBSERVE(cuMemPoolGetAccess(&access.flags, standard, &access.location));

  block = 1;
  OBSERVE(cuMemAllocAsync(&block, 0, nullptr));
  OBSERVE(block);
  OBSERVE(cuMemAllocAsync(nullptr, 4, nullptr));
  OBSERVE(cuMemAllocAsync(&block, size_t{1} << 50, nullptr));
  OBSERVE(cuMemAllocFromPoolAsync(&block, 4, nullptr, nullptr));
  OBSERVE(cuMemAllocAsync(&block, 100, nullptr));
  OBSERVE(cuMemFreeAsync(block + 4, nullptr));
  OBSERVE(cuMemFreeAsync(block, nullptr));
  OBSERVE(cuMemFreeAsync(block, nullptr));
  OBSERVE(cuMemFreeAsync(0, nullptr));
  OBSERVE(cuMemFreeAsync(zeroed(), nullptr));
  OBSERVE(cuMemFreeAsync(address(pinned(4)), nullptr));
  PREPARE(cuMemAllocManaged(&block, 4, CU_MEM_ATTACH_GLOBAL));
  OBSERVE(cuMemFreeAsync(block, nullptr));
}

COMPAT_CASE("pool/memory stays reserved until the host has seen its free happen") {
  start();
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  CUstream idle = new_stream(CU_STREAM_NON_BLOCKING);
  CUevent event = new_event();
  const CUdeviceptr word = zeroed();
  const CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemoryPool pool = nullptr;
  CUdeviceptr block = 0;
  const auto figures = [&] {
    cuuint64_t reserved = 0;
    cuuint64_t used = 0;
    PREPARE(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved));
    PREPARE(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
    return compat::words("reserved", reserved / mib, "used", used / mib);
  };
  const auto begin = [&](cuuint64_t threshold) {
    PREPARE(cuCtxSynchronize());
    PREPARE(cuMemPoolCreate(&pool, &properties));
    PREPARE(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));
    PREPARE(cuMemAllocFromPoolAsync(&block, 64 * mib, pool, stream));
    PREPARE(cuStreamSynchronize(stream));
  };
  const auto pause = [] { return std::this_thread::sleep_for(std::chrono::milliseconds{100}), CUDA_SUCCESS; };
  unsigned plain = 0;
#define OBSERVE_FIGURES(...) (PREPARE(__VA_ARGS__), compat::observe(#__VA_ARGS__, figures()))
  for (const cuuint64_t threshold : {cuuint64_t{0}, ~cuuint64_t{0}}) {
    OBSERVE(threshold);
    begin(threshold);
    {
      const Gate gate{stream};
      OBSERVE_FIGURES(cuMemFreeAsync(block, stream));
      OBSERVE_FIGURES(cuMemPoolTrimTo(pool, 0));
      OBSERVE_FIGURES(cuStreamSynchronize(idle));
      OBSERVE_FIGURES(cuMemAllocFromPoolAsync(&block, 64 * mib, pool, stream));
      OBSERVE_FIGURES(cuMemFreeAsync(block, stream));
      OBSERVE_FIGURES(cuMemAllocFromPoolAsync(&block, 32 * mib, pool, stream));
      OBSERVE_FIGURES(cuMemPoolTrimTo(pool, 0));
      OBSERVE_FIGURES(cuMemFreeAsync(block, stream));
      OBSERVE_FIGURES(cuMemAllocFromPoolAsync(&block, 64 * mib, pool, idle));
      OBSERVE_FIGURES(cuMemFreeAsync(block, idle));
      OBSERVE_FIGURES(cuStreamSynchronize(idle));
      OBSERVE_FIGURES(cuMemPoolTrimTo(pool, 0));
      OBSERVE(gate.passed());
    }
    OBSERVE_FIGURES(cuStreamSynchronize(stream));
    OBSERVE_FIGURES(cuMemPoolTrimTo(pool, 0));
  }
#define OBSERVE_TRIM_AFTER(...)                                   \
  (begin(~cuuint64_t{0}), PREPARE(cuMemFreeAsync(block, stream)), \
   OBSERVE_FIGURES((__VA_ARGS__, cuMemPoolTrimTo(pool, 0))))
  OBSERVE_TRIM_AFTER(figures());
  OBSERVE_TRIM_AFTER(pause());
  OBSERVE_TRIM_AFTER(pause(), cuStreamQuery(stream));
  OBSERVE_TRIM_AFTER(pause(), cuStreamSynchronize(idle));
  OBSERVE_TRIM_AFTER(cuEventRecord(event, stream), cuEventSynchronize(event));
  OBSERVE_TRIM_AFTER(cuEventRecord(event, stream), pause(), cuEventQuery(event));
  OBSERVE_TRIM_AFTER(cuEventRecord(event, stream), cuStreamWaitEvent(idle, event, 0),
                     cuStreamSynchronize(idle));
  OBSERVE_TRIM_AFTER(cuMemcpyDtoHAsync(&plain, word, 4, stream));
  OBSERVE_TRIM_AFTER(cuCtxSynchronize());
#undef OBSERVE_TRIM_AFTER
#undef OBSERVE_FIGURES
}
