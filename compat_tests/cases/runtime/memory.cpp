// Linear memory of each kind: allocating, freeing, and asking about it.
#include <cstdint>
#include <cstring>

#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/support/props.hpp"
#include "compat_tests/harness/children.hpp"

using namespace compat;

namespace {

std::string described(const void* memory) {
  cudaPointerAttributes it;
  std::memset(&it, 0x55, sizeof it);
  const cudaError_t result = cudaPointerGetAttributes(&it, memory);
  const auto which = [&](const void* pointer) {
    return pointer == nullptr ? "null" : pointer == memory ? "same" : "other";
  };
  return words(result, "type", it.type, "device", it.device, "on the device", which(it.devicePointer),
               "on the host", which(it.hostPointer));
}

template <typename Allocate>
std::string allocation(Allocate allocate) {
  void* memory = &memory;
  const cudaError_t result = allocate(&memory);
  return words(result, memory == &memory ? "untouched" : memory == nullptr ? "null" : "set");
}

}  // namespace

COMPAT_CASE("memory/empty allocations yield null, and impossible ones fail") {
  for (const size_t size : {size_t{0}, size_t{1}, SIZE_MAX / 2, SIZE_MAX}) {
    size_t pitch = 5;
    observe(words("cudaMalloc", size), allocation([&](void** out) { return cudaMalloc(out, size); }));
    observe(words("cudaMallocHost", size), allocation([&](void** out) { return cudaMallocHost(out, size); }));
    observe(words("cudaHostAlloc", size),
            allocation([&](void** out) { return cudaHostAlloc(out, size, 0); }));
    observe(words("cudaMallocAsync", size),
            allocation([&](void** out) { return cudaMallocAsync(out, size, nullptr); }));
    observe(words("cudaMallocPitch of width", size),
            allocation([&](void** out) { return cudaMallocPitch(out, &pitch, size, 2); }));
    observe(words("cudaMallocPitch of height", size),
            allocation([&](void** out) { return cudaMallocPitch(out, &pitch, 2, size); }));
    if (size == 0) OBSERVE(pitch);
  }
  for (const unsigned flags : {0, 1, 2, 3, 4}) {
    for (const size_t size : {0, 64})
      observe(words("cudaMallocManaged", size, flags),
              allocation([&](void** out) { return cudaMallocManaged(out, size, flags); }));
  }
  OBSERVE(allocation([](void** out) { return cudaHostAlloc(out, 0, 0x100); }));
  OBSERVE(cudaMalloc(nullptr, 0));
  OBSERVE(cudaMallocHost(nullptr, 0));
  OBSERVE(cudaMallocManaged(nullptr, 0, 1));
  OBSERVE(cudaMallocPitch(nullptr, nullptr, 0, 0));
}

COMPAT_CASE("memory/each kind is freed by its own call, once, by its first byte") {
  const std::pair<const char*, int* (*)(size_t, int)> kinds[] = {{"pageable", pageable_ints},
                                                                 {"pinned", pinned_ints},
                                                                 {"registered", registered_ints},
                                                                 {"device", device_ints},
                                                                 {"managed", managed_ints}};
  const std::pair<const char*, cudaError_t (*)(void*)> frees[] = {
      {"cudaFree", cudaFree}, {"cudaFreeHost", cudaFreeHost}, {"cudaHostUnregister", cudaHostUnregister}};
  for (const auto& [kind, make] : kinds) {
    observe(kind, described(make(usual_count, 0) + 1));
    for (const auto& [name, release] : frees) {
      int* memory = make(usual_count, 0);
      observe(words(name, kind, "inside"), release(memory + 1));
      observe(words(name, kind), release(memory));
      observe(words(name, kind, "again"), release(memory));
    }
  }
  OBSERVE(described(nullptr));
  int* memory = device_ints();
  on_new_thread([&] { OBSERVE(described(memory)); });
  PREPARE(cudaFree(memory));
  OBSERVE(described(memory));
}

COMPAT_CASE("memory/pitched allocations are aligned and hold their rows") {
  void* memory = nullptr;
  size_t pitch = 0;
  OBSERVE(cudaMallocPitch(&memory, &pitch, 100, 7));
  OBSERVE(pitch >= 100 && pitch % 32 == 0);
  OBSERVE(reinterpret_cast<uintptr_t>(memory) % 256);
  OBSERVE(cudaMemset(memory, 0, pitch * 7));
  for (const cudaExtent extent :
       {cudaExtent{100, 7, 3}, cudaExtent{0, 7, 3}, cudaExtent{100, 0, 3}, cudaExtent{100, 7, 0}}) {
    cudaPitchedPtr volume{&memory, 5, 5, 5};
    const cudaError_t result = cudaMalloc3D(&volume, extent);
    observe(text(extent),
            words(result, volume.ptr == nullptr, volume.pitch == pitch, volume.xsize, volume.ysize));
  }
  size_t before = 0;
  size_t total = 0;
  OBSERVE(cudaMemGetInfo(&before, &total));
  OBSERVE(before > 0 && before <= total);
  OBSERVE(cudaMemGetInfo(nullptr, nullptr));
}

COMPAT_CASE("memory/host memory is mapped, and remembers its flags") {
  for (const unsigned flags : {0, 1, 2, 4, 7, 8}) {
    void* memory = nullptr;
    unsigned kept_flags = 0x55;
    const cudaError_t result = cudaHostAlloc(&memory, 64, flags);
    if (result == cudaSuccess) PREPARE(cudaHostGetFlags(&kept_flags, memory));
    observe(words("cudaHostAlloc", flags), words(result, kept_flags));
  }
  int* values = pageable_ints();
  void* mapped = nullptr;
  unsigned flags = 0;
  OBSERVE(cudaHostGetDevicePointer(&mapped, values, 0));
  OBSERVE(cudaHostGetFlags(&flags, values));
  OBSERVE(cudaHostRegister(values, 1024, cudaHostRegisterMapped));
  OBSERVE(cudaHostRegister(values, 1024, 0));
  OBSERVE(cudaHostRegister(values + 8, 64, 0));
  OBSERVE(cudaHostGetFlags(&flags, values));
  OBSERVE(flags);
  OBSERVE(cudaHostGetDevicePointer(&mapped, values + 1, 0));
  kernels::launch_add(static_cast<int*>(mapped), 2, 10);
  OBSERVE(contents(values, 4));
  OBSERVE(cudaHostRegister(pinned_ints(), 64, 0));
  OBSERVE(cudaHostRegister(device_ints(), 64, 0));
  OBSERVE(cudaHostGetDevicePointer(&mapped, device_ints(), 0));
}

COMPAT_CASE("memory/variables are reached through their symbols") {
  const auto table = [] {
    void* address = nullptr;
    PREPARE(cudaGetSymbolAddress(&address, kernels::table));
    return contents(address, 4);
  };
  size_t size = 0;
  int* values = pinned_ints(8, 50);
  OBSERVE(cudaGetSymbolSize(&size, kernels::table));
  OBSERVE(size);
  OBSERVE(table());
  OBSERVE(cudaMemcpyToSymbol(kernels::table, values, 8, 8, cudaMemcpyHostToDevice));
  OBSERVE(table());
  OBSERVE(
      cudaMemcpyToSymbolAsync(kernels::table, device_ints(1, 9), 4, 0, cudaMemcpyDeviceToDevice, a_stream()));
  OBSERVE(table());
  kernels::launch_bump();
  OBSERVE(cudaMemcpyFromSymbolAsync(values, kernels::counter, 4, 0, cudaMemcpyDefault, nullptr));
  OBSERVE(contents(values, 1));

  for (const auto& [count, offset] :
       {std::pair<size_t, size_t>{16, 0}, {17, 0}, {4, 13}, {0, 16}, {0, 17}, {4, SIZE_MAX}, {SIZE_MAX, 4}}) {
    observe(words("to", count, offset),
            cudaMemcpyToSymbol(kernels::table, values, count, offset, cudaMemcpyHostToDevice));
    observe(words("from", count, offset),
            cudaMemcpyFromSymbol(values, kernels::table, count, offset, cudaMemcpyDeviceToHost));
  }
  for (int number = 0; number <= 5; ++number) {
    const auto kind = static_cast<cudaMemcpyKind>(number);
    observe(words("to, kind", kind), cudaMemcpyToSymbol(kernels::table, values, 4, 0, kind));
    observe(words("from, kind", kind), cudaMemcpyFromSymbol(values, kernels::table, 4, 0, kind));
  }
  for (const void* stranger : {static_cast<const void*>("table"), static_cast<const void*>(kernels::add)}) {
    OBSERVE(cudaGetSymbolSize(&size, stranger));
    OBSERVE(cudaMemcpyToSymbol(stranger, values, 4, 0, cudaMemcpyHostToDevice));
  }

  int& managed = kernels::managed();
  void* address = nullptr;
  OBSERVE(managed);
  OBSERVE(described(&managed));
  OBSERVE(cudaGetSymbolAddress(&address, &managed));
  OBSERVE(address == &managed);
  OBSERVE(cudaGetSymbolSize(&size, &managed));
  OBSERVE(size);
  OBSERVE(cudaMemcpyToSymbol(&managed, kept(70), 4, 0, cudaMemcpyHostToDevice));
  OBSERVE(contents(&managed, 1));
}

COMPAT_CASE("memory/device memory is no symbol") {
  survive_each(
      2, [](size_t step) { return step == 0 ? "cudaGetSymbolSize" : "cudaMemcpyToSymbol"; },
      [](size_t step) {
        return text(step == 0 ? cudaGetSymbolSize(kept<size_t>(), device_ints())
                              : cudaMemcpyToSymbol(device_ints(), kept(0), 4, 0, cudaMemcpyHostToDevice));
      });
}

COMPAT_CASE("memory/advice and prefetches show in a managed range's attributes") {
  constexpr size_t count = 1 << 16;
  constexpr size_t bytes = count * sizeof(int);
  int* values = managed_ints(count);
  const auto attributes = [&] {
    std::string line;
    for (const int attribute : {1, 2, 3, 4, 5, 7}) {
      int value = -5;
      PREPARE(cudaMemRangeGetAttribute(&value, sizeof value, static_cast<cudaMemRangeAttribute>(attribute),
                                       values, bytes));
      line = words(line, value);
    }
    return line;
  };
  OBSERVE(attributes());
  for (const int advice : {1, 3, 5, 2, 4, 6}) {
    const cudaError_t result =
        cudaMemAdvise(values, bytes, static_cast<cudaMemoryAdvise>(advice), first_device);
    observe(words("advice", advice), words(result, attributes()));
  }
  OBSERVE(cudaMemPrefetchAsync(values, bytes, first_device, 0, nullptr));
  OBSERVE(attributes());
  kernels::launch_add(values, 2, 5);
  OBSERVE(cudaMemPrefetchAsync(values, bytes, the_host, 0, nullptr));
  OBSERVE(attributes());
  OBSERVE(contents(values, 3));

  cudaStream_t stream = a_stream();
  int last = -5;
  OBSERVE(cudaMemRangeGetAttributes(kept<void*>(&last), kept(sizeof last),
                                    kept(cudaMemRangeAttributeLastPrefetchLocation), 1, values, bytes));
  OBSERVE(last);

  OBSERVE(cudaMemAdvise(device_ints(), 16, cudaMemAdviseSetReadMostly, first_device));
  OBSERVE(cudaMemPrefetchAsync(device_ints(), 16, first_device, 0, nullptr));
  OBSERVE(cudaMemPrefetchAsync(values, bytes, {cudaMemLocationTypeDevice, 99}, 0, nullptr));
  OBSERVE(cudaStreamAttachMemAsync(stream, values, 0, cudaMemAttachSingle));
  OBSERVE(cudaStreamAttachMemAsync(stream, values, 16, cudaMemAttachHost));
  OBSERVE(cudaStreamAttachMemAsync(stream, device_ints(), 0, cudaMemAttachGlobal));
}

COMPAT_CASE("memory/a pool lends memory in stream order, and keeps count") {
  cudaStream_t stream = a_stream();
  cudaMemPool_t pool = a_pool();
  const auto attribute = [&](cudaMemPoolAttr which) {
    uint64_t value = 0;
    PREPARE(cudaMemPoolGetAttribute(pool, which, &value));
    return value;
  };
  OBSERVE(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, kept(UINT64_MAX)));
  OBSERVE(attribute(cudaMemPoolAttrReleaseThreshold));
  void* memory = nullptr;
  OBSERVE(cudaMallocFromPoolAsync(&memory, 4096, pool, stream));
  OBSERVE(cudaMemsetAsync(memory, 0, 4096, stream));
  kernels::launch_add(static_cast<int*>(memory), 2, 3, stream);
  OBSERVE(contents(memory, 3));
  OBSERVE(described(memory));
  OBSERVE(attribute(cudaMemPoolAttrUsedMemCurrent));
  OBSERVE(cudaFreeAsync(memory, stream));
  OBSERVE(cudaStreamSynchronize(stream));
  OBSERVE(attribute(cudaMemPoolAttrUsedMemCurrent));
  OBSERVE(attribute(cudaMemPoolAttrUsedMemHigh));
  OBSERVE(attribute(cudaMemPoolAttrReservedMemCurrent) > 0);
  OBSERVE(cudaMemPoolTrimTo(pool, 0));
  OBSERVE(attribute(cudaMemPoolAttrReservedMemCurrent));
  cudaMemAccessFlags access{};
  OBSERVE(cudaMemPoolGetAccess(&access, pool, kept(first_device)));
  OBSERVE(access);

  cudaMemPool_t usual = nullptr;
  cudaMemPool_t current = nullptr;
  OBSERVE(cudaDeviceGetDefaultMemPool(&usual, 0));
  OBSERVE(cudaDeviceSetMemPool(0, pool));
  OBSERVE(cudaDeviceGetMemPool(&current, 0));
  OBSERVE(current == pool);
  OBSERVE(cudaMallocAsync(&memory, 1024, stream));
  OBSERVE(attribute(cudaMemPoolAttrUsedMemCurrent));
  OBSERVE(cudaFree(memory));
  OBSERVE(cudaDeviceSetMemPool(0, usual));
  OBSERVE(cudaDeviceGetMemPool(&current, 0));
  OBSERVE(current == usual);
  cudaMemPool_t on_host = nullptr;
  const cudaMemLocation first_node{cudaMemLocationTypeHostNuma, 0};
  PREPARE(cudaMemPoolCreate(
      &on_host, kept(cudaMemPoolProps{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, first_node})));
  OBSERVE(cudaMemPoolGetAccess(&access, on_host, kept(first_device)));
  OBSERVE(access);
  OBSERVE(cudaMemPoolSetAccess(on_host,
                               kept(cudaMemAccessDesc{first_device, cudaMemAccessFlagsProtReadWrite}), 1));
  OBSERVE(cudaMemPoolGetAccess(&access, on_host, kept(first_device)));
  OBSERVE(access);
  OBSERVE(cudaMemPoolDestroy(pool));
  OBSERVE(cudaMemPoolDestroy(usual));
}
