// The effects of the runtime's calls, from the arguments as the runtime has them.
#pragma once

#include <algorithm>

#include "diagnostics/events/description.hpp"

namespace opencudart::runtime {

using diagnostics::Acquires;
using diagnostics::AddsAllocationNode;
using diagnostics::CapturesInto;
using diagnostics::ConcernsKernel;
using diagnostics::Copies;
using diagnostics::CopiesBatch;
using diagnostics::Elements;
using diagnostics::EndsContext;
using diagnostics::FailsWith;
using diagnostics::FindsDriverFunction;
using diagnostics::FindsKernel;
using diagnostics::Flags;
using diagnostics::In;
using diagnostics::Instantiates;
using diagnostics::InvalidIf;
using diagnostics::LaunchesGraph;
using diagnostics::LaunchesKernel;
using diagnostics::Operand;
using diagnostics::Out;
using diagnostics::ReadsLastError;
using diagnostics::RecordsEvent;
using diagnostics::Releases;
using diagnostics::ReportsMemory;
using diagnostics::Resource;
using diagnostics::Sets;
using diagnostics::TimesEvents;
using diagnostics::Waits;

// A call that will be refused for a null pointer asks for no bytes, since it will bind no context.
inline Acquires allocates(Resource kind, void** pointer, size_t bytes) {
  return {.kind = kind, .output = pointer, .bytes = pointer != nullptr ? bytes : 0, .clears_output = true};
}

Acquires allocates_rows(void** pointer, const size_t* pitch, size_t width, size_t height);
Acquires allocates_volume(cudaPitchedPtr* pointer, cudaExtent extent);
Acquires allocates_array(diagnostics::HandleOutput array, const cudaChannelFormatDesc* descriptor,
                         cudaExtent extent, unsigned flags, unsigned levels = 1);

// Of cudaGraphAddNode, which may reserve an allocation or take a child graph over.
diagnostics::Effect adds_node(cudaGraphNodeParams* node);

inline LaunchesKernel launches(const void* func, const cudaLaunchConfig_t* config) {
  if (config == nullptr) return {func};
  return {func, config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream};
}

inline diagnostics::Direction direction_of(cudaMemcpyKind kind) {
  static_assert(static_cast<int>(diagnostics::Direction::by_addresses) == cudaMemcpyDefault);
  return static_cast<diagnostics::Direction>(std::min<unsigned>(kind, cudaMemcpyDefault));
}

// An end of a copy that is an array or a variable.
inline constexpr Operand device_object{.is_device_object = true};

inline Copies copies(Operand to, Operand from, diagnostics::Extent extent, cudaMemcpyKind kind) {
  return {to, from, extent, direction_of(kind)};
}

inline Copies copies_between_devices(void* dst, const void* src, size_t count) {
  return {{"dst", dst}, {"src", src}, {count}, diagnostics::Direction::between_devices};
}

// Of cudaMemcpy3DParms or cudaMemcpy3DPeerParms.
template <typename Parameters>
Copies copies(const Parameters* copy) {
  if (copy == nullptr) return {};
  Copies effect{
      .to = {.address = copy->dstPtr.ptr, .is_device_object = copy->dstArray != nullptr},
      .from = {.address = copy->srcPtr.ptr, .is_device_object = copy->srcArray != nullptr},
      .extent = {copy->extent.width, copy->extent.height, copy->extent.depth},
      .direction = diagnostics::Direction::between_devices,
      .elements_of = reinterpret_cast<CUarray>(copy->srcArray != nullptr ? copy->srcArray : copy->dstArray)};
  if constexpr (requires { copy->kind; }) effect.direction = direction_of(copy->kind);
  return effect;
}

inline CopiesBatch copies_batch(const size_t* sizes, size_t count) {
  return {.sizes = {sizes, sizes != nullptr ? count : 0}};
}

inline CopiesBatch copies_batch(const cudaMemcpy3DBatchOp* copies, size_t count) {
  static_assert(sizeof(cudaMemcpy3DBatchOp) == sizeof(CUDA_MEMCPY3D_BATCH_OP));
  return {
      .volumes = {reinterpret_cast<const CUDA_MEMCPY3D_BATCH_OP*>(copies), copies != nullptr ? count : 0}};
}

}  // namespace opencudart::runtime
