#include "driver_layer/interposer/effects.hpp"

#include "driver_layer/loader/context_id.hpp"

namespace opencudart::interposer {

Acquires allocates_array(HandleOutput array, const CUDA_ARRAY3D_DESCRIPTOR* shape, unsigned levels) {
  return {Resource::array, array, shape != nullptr ? bytes_of_array(*shape, levels) : 0};
}

Acquires allocates_array(HandleOutput array, const CUDA_ARRAY_DESCRIPTOR* shape) {
  if (shape == nullptr) return {Resource::array, array};
  const CUDA_ARRAY3D_DESCRIPTOR volume{shape->Width, shape->Height, 0, shape->Format, shape->NumChannels};
  return allocates_array(array, &volume);
}

Acquires allocates_physical_memory(CUmemGenericAllocationHandle* handle, size_t size,
                                   const CUmemAllocationProp* prop) {
  const bool is_on_device = prop != nullptr && prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE;
  return {.kind = Resource::physical_memory,
          .output = handle,
          .bytes = size,
          .device = is_on_device ? prop->location.id : no_device};
}

LaunchesKernel launches(CUfunction kernel, const CUlaunchConfig* config) {
  if (config == nullptr) return {kernel};
  return {kernel,
          {config->gridDimX, config->gridDimY, config->gridDimZ},
          {config->blockDimX, config->blockDimY, config->blockDimZ},
          config->sharedMemBytes,
          config->hStream};
}

ConcernsKernel sets_attribute(const void* kernel, CUfunction_attribute attribute, int value) {
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return {kernel};
  return {kernel, value};
}

Effect adds_node(CUgraphNodeParams* node) {
  if (node == nullptr) return {};
  if (node->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) return AddsAllocationNode{&node->alloc.dptr};
  if (node->type == CU_GRAPH_NODE_TYPE_GRAPH && node->graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE)
    return Releases{Resource::graph, node->graph.graph};
  return {};
}

}  // namespace opencudart::interposer
