// Turns what a program names (a host stub, a variable's shadow) into the driver's handles, loading fat
// binaries as they are needed. Unless it says otherwise, each function needs the thread's context bound.
#pragma once

#include "runtime/core/process.hpp"
#include "runtime/core/release.hpp"
#include "runtime/registry/records.hpp"

namespace opencudart::runtime {

// The kernel registered at a host address, or null.
Symbol* registered_kernel(const void* host);

// Likewise a variable, managed or not.
const Symbol* registered_variable(const void* host);

// The API's `func` is a host stub or a cudaKernel_t. These two need no context.
Result<CUkernel> kernel_of(const Driver& cu, Symbol& kernel);
Result<CUkernel> kernel_of(const Driver& cu, const void* func);

[[gnu::cold]] Result<CUfunction> bind_function(const Driver& cu, Symbol& kernel, ContextId context);

// Null if the kernel has not been used in that context.
inline const BoundFunction* bound_in(const Symbol& kernel, ContextId context) {
  const BoundFunction* bound = kernel.functions.load(std::memory_order_acquire);
  while (bound != nullptr && bound->context != context) bound = bound->older;
  return bound;
}

// The kernel's function in the thread's context, which is then really loaded.
Result<CUfunction> function_of(const Driver& cu, const void* func);
inline Result<CUfunction> function_of(const Driver& cu, Symbol& kernel) {
  const ContextId context = this_thread().context;
  if (const BoundFunction* bound = bound_in(kernel, context)) return bound->function;
  return bind_function(cu, kernel, context);
}

// Whether the thread's context has faulted, and this release would still find the symbol. The fault hides the
// context's id, so a use in any context counts, and no remembered handle may be given out.
bool outlives_fault(const Symbol* symbol);

// Hands the kernel to a driver call that takes either kind of handle: a launch, or an occupancy query.
// The function is tried first, because a CUkernel costs the driver a look-up at every launch. But only a
// CUkernel can follow a stream into another context.
template <typename Use>
Status use_kernel(const Driver& cu, Symbol& kernel, Use use) {
  const auto function = function_of(cu, kernel);
  if (!function) return function.status();
  const CUresult result = use(*function);
  if (result != CUDA_ERROR_INVALID_HANDLE || !this_release::func_is_contextless) [[likely]]
    return result;
  return use(reinterpret_cast<CUfunction>(kernel.kernel.load()));
}

// Here `func` may be a handle: a cudaKernel_t, or from CUDA 13 a cudaFunction_t too.
template <typename Use>
Status use_kernel(const Driver& cu, const void* func, Use use) {
  if (Symbol* kernel = registered_kernel(func)) return use_kernel(cu, *kernel, use);
  if (!this_release::func_is_contextless) return function_of(cu, func).then(use);
  return kernel_of(cu, func).then([&](CUkernel handle) { return use(reinterpret_cast<CUfunction>(handle)); });
}

struct Variable {
  CUdeviceptr address;
  size_t size;
};

// A __device__, __constant__ or __managed__ variable in the current context.
Result<Variable> variable_of(const Driver& cu, const void* symbol);

// The address of `count` bytes at `offset` in a variable.
Result<void*> part_of_variable(const Driver& cu, const void* symbol, size_t offset, size_t count);

// Points host code at the binary's managed variables.
Status place_managed_variables(const Driver& cu, FatBinary& binary);

// For CUDA_MODULE_LOADING=EAGER. A binary that fails to load fails again, visibly, when it is used.
void load_every_binary(const Driver& cu);

}  // namespace opencudart::runtime
