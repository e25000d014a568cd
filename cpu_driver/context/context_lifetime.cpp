// A context's first and last moments.
#include "cpu_driver/context/context_lifetime.hpp"

#include <utility>

#include "cpu_driver/memory/memory.hpp"
#include "cpu_driver/modules/module.hpp"
#include "cpu_driver/streams/event.hpp"
#include "cpu_driver/textures/array.hpp"
#include "cpu_driver/textures/texture.hpp"

namespace opencudart::cpu {
namespace {

ContextPtr make_context(CUdevice device, unsigned flags) {
  require(device_fault(device) == CUDA_SUCCESS, device_fault(device),
          "a kernel failed on this device earlier in the process");
  auto context = std::make_shared<Context>();
  context->device = device;
  context->flags = flags;
  context->legacy_stream = create_stream(context, CU_STREAM_DEFAULT, least_priority);
  return working_contexts().emplace_back(context);
}

template <typename Object>
void withdraw_those_of(const ContextPtr& context) {
  for (const auto& object : all<Object>()) {
    if (object->context == context) withdraw(*object);
  }
}

}  // namespace

ContextPtr create_context(CUdevice device, unsigned flags) {
  auto context = make_context(device_at(device).ordinal, flags);
  publish(context);
  return context;
}

ContextPtr activate_primary_context(CUdevice device) {
  const PrimaryContext& primary = primary_context(device);
  if (auto active = try_lookup<Context>(primary.handle)) return active;
  auto context = make_context(device, primary.flags);
  context->handle = primary.handle;
  context->is_primary = true;
  publish(context);
  return context;
}

void destroy_context(const ContextPtr& context) {
  withdraw(*context);
  remember_destroyed(context->handle, *context);
  context->destroyed = true;
  wait(submit(pending_work(*context)));
  std::erase(working_contexts(), context);
  context->halted = true;
  flush_kernel_output(*context);

  for (const auto& [id, stream] : std::exchange(context->streams, {})) destroy_stream(*stream);
  context->legacy_stream.reset();
  context->heap.reset();
  context->peers.clear();
  for (const auto& other : working_contexts()) other->peers.erase(context);
  apply_peer_access();

  withdraw_those_of<Event>(context);
  withdraw_those_of<Array>(context);
  withdraw_those_of<MipmappedArray>(context);
  destroy_texture_objects_of(*context);
  for (const auto& module : all<Module>()) {
    if (module->context == context) unload_module(*module);
  }
  for (const Allocation& allocation : allocations().owned_by(context->id)) {
    if (allocation.kind != MemoryKind::variable) release_memory(allocation);  // Modules free their own.
  }
}

void apply_peer_access() {
  std::vector<DeviceSet> users(device_count());
  for (const auto& context : working_contexts()) {
    for (const auto& peer : context->peers) users[peer->device] |= device_bit(context->device);
  }
  for (int device = 0; device < device_count(); ++device) allocations().set_peers(device, users[device]);
}

}  // namespace opencudart::cpu
