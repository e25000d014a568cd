#include "runtime/registry/loaded_objects.hpp"

#include <link.h>

#include <algorithm>
#include <new>
#include <span>

namespace opencudart::runtime {

std::vector<LoadedObject> loaded_objects() {
  // An exception must not pass through the loader, whose unwinder is not ours.
  const auto add = [](dl_phdr_info* info, size_t /*size*/, void* list) {
    try {
      LoadedObject& object = static_cast<std::vector<LoadedObject>*>(list)->emplace_back();
      object.path = info->dlpi_name;
      for (const auto& segment : std::span{info->dlpi_phdr, info->dlpi_phnum}) {
        if (segment.p_type != PT_LOAD) continue;
        object.start = std::min(object.start, info->dlpi_addr + segment.p_vaddr);
        object.end = std::max(object.end, info->dlpi_addr + segment.p_vaddr + segment.p_memsz);
      }
      return 0;
    } catch (const std::bad_alloc&) {
      return 1;
    }
  };
  std::vector<LoadedObject> objects;
  if (dl_iterate_phdr(add, &objects) != 0) throw std::bad_alloc{};
  return objects;
}

unsigned long long unload_count() {
  const auto read = [](dl_phdr_info* info, size_t /*size*/, void* count) {
    *static_cast<unsigned long long*>(count) = info->dlpi_subs;
    return 1;
  };
  unsigned long long count = 0;
  dl_iterate_phdr(read, &count);
  return count;
}

}  // namespace opencudart::runtime
