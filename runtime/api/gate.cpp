#include "runtime/api/gate.hpp"

#include <new>

#include "runtime/registry/resolve.hpp"

namespace opencudart::runtime {

Status prepare_context(const Driver& cu, ThreadState& thread) {
  if (Status bound = bind_context(cu, thread); !bound) return bound;
  if (eager_loading_is_due.exchange(false) && process().loads_eagerly) load_every_binary(cu);
  return ok;
}

cudaError_t start_unrecorded() {
  try {
    return process().status ? cudaSuccess : explain_start_failure().code();
  } catch (const std::exception& escaped) {
    return detail::code_of(escaped);
  }
}

cudaError_t detail::code_of(const std::exception& escaped) {
  return dynamic_cast<const std::bad_alloc*>(&escaped) != nullptr ? cudaErrorMemoryAllocation
                                                                  : cudaErrorUnknown;
}

cudaError_t detail::take_long_way(const diagnostics::Call& call, const void* caller, CallBody rest) {
  if (const auto result = observe(call, caller, rest)) return *result;
  if (started_driver() != nullptr) direct_way = &process();
  return rest();
}

}  // namespace opencudart::runtime
