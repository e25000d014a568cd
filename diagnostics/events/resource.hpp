// The kinds of thing that a program gets from one call, and must release with another.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace opencudart::diagnostics {

// The first six have addresses, which no two share.
enum class Resource {
  device_memory,
  pool_memory,
  managed_memory,
  pinned_memory,
  imported_memory,
  registered_memory,
  array,
  stream,
  event,
  graph,
  executable_graph,
  texture_object,
  surface_object,
  memory_pool,
  physical_memory,
  address_range,
  context,
  library,
  module,
  external_memory,
  external_semaphore,
  graphics_resource,
  green_context,
};

constexpr bool is_memory(Resource kind) { return kind <= Resource::registered_memory; }

constexpr bool is_on_host(Resource kind) {
  return kind == Resource::pinned_memory || kind == Resource::registered_memory;
}

// It is loaded or imported, and not made.
constexpr bool comes_from_outside(Resource kind) {
  return kind == Resource::imported_memory ||
         (kind >= Resource::library && kind <= Resource::graphics_resource);
}

constexpr bool survives_reset(Resource kind) {
  return kind == Resource::pool_memory || kind == Resource::graph || kind == Resource::memory_pool ||
         kind == Resource::physical_memory || kind == Resource::address_range || kind == Resource::library;
}

// "2 device allocations"
std::string counted(size_t count, Resource kind);
std::string_view noun_for(Resource kind);

// Tells one resource from all others: its kind, taking all memory as one kind, and its handle or address.
using ResourceKey = std::pair<Resource, std::uintptr_t>;

inline ResourceKey key_of(Resource kind, const void* handle) {
  return {is_memory(kind) ? Resource::device_memory : kind, reinterpret_cast<std::uintptr_t>(handle)};
}

}  // namespace opencudart::diagnostics
