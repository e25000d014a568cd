#include "runtime/memory/host_pages.hpp"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include "base/arch/processor.hpp"

namespace opencudart::runtime {
namespace {

size_t distance_to_multiple(uintptr_t value, size_t of) { return -value % of; }

size_t in_huge_pages(size_t bytes) { return bytes + distance_to_multiple(bytes, arch::huge_page_size); }

}  // namespace

std::byte* map_pages(size_t bytes) {
  if (bytes > PTRDIFF_MAX) return nullptr;
  const size_t length = in_huge_pages(bytes);
  void* mapped = mmap(nullptr, length + arch::huge_page_size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;

  // Keep the aligned part.
  const size_t before = distance_to_multiple(reinterpret_cast<uintptr_t>(mapped), arch::huge_page_size);
  std::byte* pages = static_cast<std::byte*>(mapped) + before;
  if (before != 0) munmap(mapped, before);
  munmap(pages + length, arch::huge_page_size - before);
  madvise(pages, length, MADV_HUGEPAGE);
  return pages;
}

void unmap_pages(void* pages, size_t bytes) { munmap(pages, in_huge_pages(bytes)); }

bool fits_in_free_memory(size_t bytes) {
  return bytes / arch::page_size() < static_cast<size_t>(get_avphys_pages());
}

}  // namespace opencudart::runtime
