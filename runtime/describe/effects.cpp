#include "runtime/describe/effects.hpp"

#include "diagnostics/events/sizes.hpp"
#include "runtime/convert/formats.hpp"

namespace opencudart::runtime {

using diagnostics::pitched_bytes;

Acquires allocates_rows(void** pointer, const size_t* pitch, size_t width, size_t height) {
  return allocates(Resource::device_memory, pointer,
                   pitch != nullptr ? pitched_bytes({width, height, 1}) : 0);
}

Acquires allocates_volume(cudaPitchedPtr* pointer, cudaExtent extent) {
  return {Resource::device_memory, pointer,
          pointer != nullptr ? pitched_bytes({extent.width, extent.height, extent.depth}) : 0};
}

Acquires allocates_array(diagnostics::HandleOutput array, const cudaChannelFormatDesc* descriptor,
                         cudaExtent extent, unsigned flags, unsigned levels) {
  if (array.place == nullptr || descriptor == nullptr) return {Resource::array, array};
  const auto format = to_driver(*descriptor);
  const CUDA_ARRAY3D_DESCRIPTOR shape{extent.width, extent.height,    extent.depth,
                                      format->type, format->channels, flags};
  return {Resource::array, array, format ? diagnostics::bytes_of_array(shape, levels) : 0};
}

diagnostics::Effect adds_node(cudaGraphNodeParams* node) {
  if (node == nullptr) return {};
  if (node->type == cudaGraphNodeTypeMemAlloc) return AddsAllocationNode{&node->alloc.dptr};
  if (node->type == cudaGraphNodeTypeGraph && node->graph.ownership == cudaGraphChildGraphOwnershipMove)
    return Releases{Resource::graph, node->graph.graph};
  return {};
}

}  // namespace opencudart::runtime
