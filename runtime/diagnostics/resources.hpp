// Which calls give the program something that it must release, and which release it.
#pragma once

#include "runtime/diagnostics/observation.hpp"

namespace opencudart::runtime {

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
  library,
  external_memory,
  external_semaphore,
  graphics_resource,
  green_context,
};

constexpr bool is_memory(Resource kind) { return kind <= Resource::registered_memory; }

constexpr bool is_on_host(Resource kind) {
  return kind == Resource::pinned_memory || kind == Resource::registered_memory;
}

constexpr bool survives_reset(Resource kind) {
  return kind == Resource::pool_memory || kind == Resource::graph || kind == Resource::memory_pool ||
         kind == Resource::library;
}

// "2 device allocations"
std::string counted(size_t count, Resource kind);
std::string_view noun_for(Resource kind);

// Tells one resource from all others: its kind, taking all memory as one kind, and its handle or address.
using ResourceKey = std::pair<Resource, std::uintptr_t>;

inline ResourceKey key_of(Resource kind, const void* handle) {
  return {is_memory(kind) ? Resource::device_memory : kind, reinterpret_cast<std::uintptr_t>(handle)};
}

// In a capture an allocation or a free only adds a node, which these do not know: see GraphBookkeeper.
std::optional<Resource> acquired_by(const Observation& seen);

// Before the call, the bytes that it asks for. Too many to count are SIZE_MAX.
size_t bytes_acquired(const Observation& seen);

// After it has succeeded.
const void* handle_acquired(const Observation& seen);

std::optional<ResourceKey> released_by(const Observation& seen);

// The node that cudaGraphAddNode is given, if it is of that type.
const cudaGraphNodeParams* added_node(const Observation& seen, cudaGraphNodeType type);

}  // namespace opencudart::runtime
