// What cuMemCreate makes: shared pages, so that two mappings of them alias.
#pragma once

#include <sys/mman.h>

#include "cpu_driver/core/handles.hpp"
#include "cpu_driver/core/shared_file.hpp"

namespace opencudart::cpu {

struct PhysicalMemory : HandleOwner<CUmemGenericAllocationHandle, CUDA_ERROR_INVALID_VALUE> {
  static constexpr const char* noun = "physical allocation";

  PhysicalMemory(const CUmemAllocationProp& given, std::size_t bytes,
                 std::shared_ptr<SharedFile> shared = nullptr)
      : properties{given}, size{bytes}, file{std::move(shared)} {}
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;
  ~PhysicalMemory() {
    if (pages != MAP_FAILED) munmap(pages, size);
  }

  CUmemAllocationProp properties;
  std::size_t size;
  std::shared_ptr<SharedFile> file;  // If other processes may have it.
  void* pages =
      file ? file->map()
           : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  int references = 1;  // Of the handle. Mappings hold the object itself.
};

}  // namespace opencudart::cpu
