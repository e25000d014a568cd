// A green context: some of a primary context's streams, with a share of the multiprocessors. Its handle also
// serves as a CUcontext, which then stands for the primary context in all but streams.
#pragma once

#include "cpu_driver/context/context.hpp"

namespace opencudart::cpu {

struct GreenContext : HandleOwner<CUgreenCtx, CUDA_ERROR_INVALID_CONTEXT>, StreamSet {
  static constexpr const char* noun = "green context";

  const std::uint64_t id = next_id();
  ContextPtr primary;
  unsigned multiprocessors = 0;  // It is given back, and limits nothing.
  bool destroyed = false;

  [[nodiscard]] CUcontext as_context() const { return reinterpret_cast<CUcontext>(handle); }
};

using GreenContextPtr = std::shared_ptr<GreenContext>;

// The one that a handle names, or the current one for null. Null for another kind of context.
inline GreenContextPtr green_context_for(CUcontext handle) {
  if (published<GreenContext>().empty()) return nullptr;
  return try_lookup<GreenContext>(
      reinterpret_cast<CUgreenCtx>(handle != nullptr ? handle : current_handle()));
}

}  // namespace opencudart::cpu
