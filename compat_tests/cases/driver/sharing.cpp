// Physical memory on the host, and pools that other processes can import.
#include <unistd.h>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

constexpr CUmemAllocationHandleType as_file = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

CUmemoryPool new_pool(CUmemAllocationHandleType handles) {
  const CUmemPoolProps properties{CU_MEM_ALLOCATION_TYPE_PINNED, handles, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemoryPool pool = nullptr;
  PREPARE(cuMemPoolCreate(&pool, &properties));
  return pool;
}

CUdeviceptr block_from(CUmemoryPool pool) {
  CUdeviceptr block = 0;
  PREPARE(cuMemAllocFromPoolAsync(&block, 100, pool, nullptr));
  PREPARE(cuMemsetD32(block, 7, 25));
  PREPARE(cuCtxSynchronize());
  return block;
}

unsigned memory_type(CUdeviceptr where) {
  unsigned type = 0;
  PREPARE(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, where));
  return type;
}

}  // namespace

COMPAT_CASE("sharing/physical memory on the host is reached from both sides") {
  start();
  for (const CUmemLocationType place : {CU_MEM_LOCATION_TYPE_HOST_NUMA, CU_MEM_LOCATION_TYPE_HOST}) {
    const CUmemAllocationProp wanted{CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {place, 0}};
    CUmemGenericAllocationHandle handle = 0;
    CUdeviceptr range = 0;
    size_t size = 0;
    unsigned long long flags = 9;
    OBSERVE(place);
    OBSERVE(cuMemGetAllocationGranularity(&size, &wanted, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    OBSERVE(size);
    OBSERVE_CHANGED(cuMemCreate(&handle, size, &p, 0), wanted, p.location.id = 999);
    OBSERVE_CHANGED(cuMemCreate(&handle, size, &p, 0), wanted, p.requestedHandleTypes = as_file);
    PREPARE(cuMemCreate(&handle, size, &wanted, 0));
    PREPARE(cuMemAddressReserve(&range, size, 0, 0, 0));
    OBSERVE(cuMemMap(range, size, 0, handle, 0));
    const CUmemAccessDesc for_device{{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    const CUmemAccessDesc for_host{wanted.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    OBSERVE(cuMemGetAccess(&flags, &for_host.location, range));
    OBSERVE(flags);
    OBSERVE(cuMemSetAccess(range, size, &for_device, 1));
    PREPARE(cuMemSetAccess(range, size, &for_host, 1));
    OBSERVE(cuMemGetAccess(&flags, &for_host.location, range));
    OBSERVE(flags);
    OBSERVE(memory_type(range));
    auto& word = *reinterpret_cast<volatile uint32_t*>(range);
    word = 40;
    OBSERVE(launch(function("add"), range, 2));
    OBSERVE(word_at(range));
    OBSERVE(+word);
    OBSERVE(cuMemUnmap(range, size));
    OBSERVE(cuMemRelease(handle));
  }
}

COMPAT_CASE("sharing/a pool and its blocks are exported and imported") {
  start();
  CUmemoryPool pool = new_pool(as_file);
  CUmemoryPool imported = nullptr;
  CUmemPoolPtrExportData ticket{};
  CUdeviceptr alias = 0;
  int file = -1;
  const auto import = [&](int descriptor) {
    return cuMemPoolImportFromShareableHandle(&imported, reinterpret_cast<void*>(intptr_t{descriptor}),
                                              as_file, 0);
  };
  const CUdeviceptr block = block_from(pool);
  OBSERVE(cuMemPoolExportPointer(&ticket, block));
  OBSERVE(cuMemPoolExportToShareableHandle(&file, new_pool(CU_MEM_HANDLE_TYPE_NONE), as_file, 0));
  OBSERVE(cuMemPoolExportToShareableHandle(&file, pool, CU_MEM_HANDLE_TYPE_NONE, 0));
  OBSERVE(cuMemPoolExportToShareableHandle(&file, pool, as_file, 1));
  OBSERVE(cuMemPoolExportToShareableHandle(&file, pool, as_file, 0));
  OBSERVE(cuMemPoolExportPointer(&ticket, zeroed()));
  OBSERVE(cuMemPoolExportPointer(&ticket, block_from(new_pool(CU_MEM_HANDLE_TYPE_NONE))));
  OBSERVE(cuMemPoolExportPointer(&ticket, block + 4));
  OBSERVE(cuMemPoolExportPointer(&ticket, block));
  OBSERVE(import(STDOUT_FILENO));
  OBSERVE(import(file));
  OBSERVE(close(file));
  OBSERVE(cuMemAllocFromPoolAsync(&alias, 4, imported, nullptr));
  OBSERVE(cuDeviceSetMemPool(0, imported));
  OBSERVE(cuMemPoolExportToShareableHandle(&file, imported, as_file, 0));
  OBSERVE(cuMemPoolImportPointer(&alias, pool, &ticket));
  OBSERVE_CHANGED(cuMemPoolImportPointer(&alias, imported, &p), ticket, p = {});
  OBSERVE(cuMemPoolImportPointer(&alias, imported, &ticket));
  OBSERVE(alias == block);
  OBSERVE(launch(function("add"), alias, 2));
  OBSERVE(word_at(block));
  OBSERVE(cuMemFreeAsync(alias, nullptr));
  OBSERVE(cuMemFreeAsync(block, nullptr));
  OBSERVE(cuMemPoolDestroy(imported));
  OBSERVE(cuMemPoolDestroy(pool));
}
