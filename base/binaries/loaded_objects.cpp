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

namespace {

template <typename Object, Object (*describe)(const MappedObject&)>
std::vector<Object> list_objects() {
  // An exception must not pass through the loader, whose unwinder is not ours.
  const auto add = [](dl_phdr_info* info, size_t /*size*/, void* list) {
    try {
      static_cast<std::vector<Object>*>(list)->push_back(
          describe({info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}}));
      return 0;
    } catch (const std::bad_alloc&) {
      return 1;
    }
  };
  std::vector<Object> objects;
  if (dl_iterate_phdr(add, &objects) != 0) throw std::bad_alloc{};
  return objects;
}

MappedObject as_it_is(const MappedObject& object) { return object; }

LoadedObject with_its_extent(const MappedObject& mapped) {
  LoadedObject object{mapped.path};
  for (const Elf64_Phdr& segment : mapped.segments) {
    if (segment.p_type != PT_LOAD) continue;
    object.start = std::min(object.start, mapped.base + segment.p_vaddr);
    object.end = std::max(object.end, mapped.base + segment.p_vaddr + segment.p_memsz);
  }
  return object;
}

}  // namespace

std::vector<MappedObject> mapped_objects() { return list_objects<MappedObject, as_it_is>(); }

std::vector<LoadedObject> loaded_objects() { return list_objects<LoadedObject, with_its_extent>(); }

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
