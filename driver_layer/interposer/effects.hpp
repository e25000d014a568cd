// The effects of the driver's calls, from the arguments as the Driver API has them.
#pragma once

#include "diagnostics/events/description.hpp"
#include "diagnostics/events/sizes.hpp"

namespace opencudart::interposer {

using namespace diagnostics;  // The descriptions use nearly every effect.
using enum Direction;

inline constexpr Operand in_array{.is_device_object = true};

inline Operand at(const char* parameter, Handle address, size_t pitch = 0) {
  return {parameter, address.value, pitch};
}

Acquires allocates_array(HandleOutput array, const CUDA_ARRAY3D_DESCRIPTOR* shape, unsigned levels = 1);
Acquires allocates_array(HandleOutput array, const CUDA_ARRAY_DESCRIPTOR* shape);
Acquires allocates_physical_memory(CUmemGenericAllocationHandle* handle, size_t size,
                                   const CUmemAllocationProp* prop);

// Of CUDA_MEMCPY2D, CUDA_MEMCPY3D or CUDA_MEMCPY3D_PEER.
template <typename Parameters>
Copies copies(const Parameters* copy) {
  if (copy == nullptr) return {};
  const auto end = [](CUmemorytype type, const void* on_host, Handle on_device) -> Operand {
    return {.address = type == CU_MEMORYTYPE_HOST ? on_host : on_device.value,
            .is_device_object = type == CU_MEMORYTYPE_ARRAY};
  };
  Copies effect{end(copy->dstMemoryType, copy->dstHost, copy->dstDevice),
                end(copy->srcMemoryType, copy->srcHost, copy->srcDevice),
                {copy->WidthInBytes, copy->Height}};
  if constexpr (requires { copy->Depth; }) effect.extent.depth = copy->Depth;
  if constexpr (requires { copy->srcContext; }) effect.direction = between_devices;
  return effect;
}

inline CopiesBatch copies_batch(const size_t* sizes, size_t count) {
  return {.sizes = {sizes, sizes != nullptr ? count : 0}};
}

inline CopiesBatch copies_batch(const CUDA_MEMCPY3D_BATCH_OP* copies, size_t count) {
  return {.volumes = {copies, copies != nullptr ? count : 0}};
}

LaunchesKernel launches(CUfunction kernel, const CUlaunchConfig* config);

ConcernsKernel sets_attribute(const void* kernel, CUfunction_attribute attribute, int value);

// Of cuGraphAddNode, which may reserve an allocation or take a child graph over.
Effect adds_node(CUgraphNodeParams* node);

}  // namespace opencudart::interposer
