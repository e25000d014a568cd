#include "base/binaries/loaded_objects.hpp"

#include <link.h>

#include <algorithm>
#include <new>
#include <span>

namespace opencudart {

bool MappedObject::holds(const void* address) const {
  return std::ranges::any_of(segments, [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD &&
           reinterpret_cast<uintptr_t>(address) - base - segment.p_vaddr < segment.p_memsz;
  });
}

std::optional<MappedObject> object_holding(const void* address) {
  struct Search {
    const void* address;
    MappedObject object;
  } search{address};
  const auto visit = [](dl_phdr_info* info, size_t /*size*/, void* data) {
    auto& [wanted, object] = *static_cast<Search*>(data);
    object = {info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
    return object.holds(wanted) ? 1 : 0;
  };
  return dl_iterate_phdr(visit, &search) != 0 ? std::optional{search.object} : std::nullopt;
}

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

}  // namespace opencudart
