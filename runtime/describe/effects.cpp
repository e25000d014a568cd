#include "runtime/describe/effects.hpp"

#include "runtime/convert/formats.hpp"

namespace opencudart::runtime {
namespace {

size_t saturated(double bytes) { return bytes < 0x1p63 ? static_cast<size_t>(bytes) : SIZE_MAX; }

double elements_in(cudaExtent extent) {
  const auto side = [](size_t length) { return static_cast<double>(std::max<size_t>(length, 1)); };
  return side(extent.width) * side(extent.height) * side(extent.depth);
}

size_t pitched_bytes(cudaExtent extent) {
  constexpr size_t pitch_alignment = 512;
  const double pitch =
      static_cast<double>(extent.width) + static_cast<double>(-extent.width % pitch_alignment);
  return saturated(pitch * static_cast<double>(extent.height) * static_cast<double>(extent.depth));
}

// Its elements. The driver does not say what it pads them to.
size_t bytes_of_array(const cudaChannelFormatDesc& descriptor, cudaExtent extent, unsigned flags,
                      unsigned levels) {
  const auto format = to_driver(descriptor);
  if (!format || (flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) return 0;
  const Block block = *block_of(*format);

  double elements = elements_in(extent);
  for (unsigned level = 1; level < levels && (extent.width | extent.height) > 1; ++level) {
    const bool keeps_depth = (flags & (cudaArrayLayered | cudaArrayCubemap)) != 0;
    extent = {extent.width / 2, extent.height / 2, keeps_depth ? extent.depth : extent.depth / 2};
    elements += elements_in(extent);
  }
  return saturated(elements * static_cast<double>(block.bytes) /
                   static_cast<double>(block.side * block.side));
}

}  // namespace

Acquires allocates_rows(void** pointer, const size_t* pitch, size_t width, size_t height) {
  return allocates(Resource::device_memory, pointer,
                   pitch != nullptr ? pitched_bytes({width, height, 1}) : 0);
}

Acquires allocates_volume(cudaPitchedPtr* pointer, cudaExtent extent) {
  return {Resource::device_memory, pointer, pointer != nullptr ? pitched_bytes(extent) : 0};
}

Acquires allocates_array(diagnostics::HandleOutput array, const cudaChannelFormatDesc* descriptor,
                         cudaExtent extent, unsigned flags, unsigned levels) {
  const bool is_refused = array.place == nullptr || descriptor == nullptr;
  return {Resource::array, array, is_refused ? 0 : bytes_of_array(*descriptor, extent, flags, levels)};
}

diagnostics::Effect adds_node(cudaGraphNodeParams* node) {
  if (node == nullptr) return {};
  if (node->type == cudaGraphNodeTypeMemAlloc) return AddsAllocationNode{&node->alloc.dptr};
  if (node->type == cudaGraphNodeTypeGraph && node->graph.ownership == cudaGraphChildGraphOwnershipMove)
    return Releases{Resource::graph, node->graph.graph};
  return {};
}

}  // namespace opencudart::runtime
