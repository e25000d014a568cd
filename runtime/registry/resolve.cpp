#include "runtime/registry/resolve.hpp"

#include <tuple>

#include "runtime/core/contexts.hpp"
#include "runtime/registry/registry.hpp"

namespace opencudart::runtime {
namespace {

// Loads without a lock, since the driver may need the dynamic loader's. The loser of a race keeps its copy,
// unused: unloading it would wait for running kernels, and break the captures that are open.
Result<CUlibrary> library_of(const Driver& cu, FatBinary& binary) {
  if (CUlibrary library = binary.library) return library;
  const void* wrapper = binary.wrapper;
  if (wrapper == nullptr) return refuse(cudaErrorCudartUnloading, "the code has been unregistered");

  // The driver gets the wrapper, not the image in it: code linked with -rdc keeps its PTX beside the image.
  // Promising that the bytes will stay spares a copy of them.
  CUlibraryOption option = CU_LIBRARY_BINARY_IS_PRESERVED;
  void* yes = reinterpret_cast<void*>(1);
  const auto loaded =
      Result<CUlibrary>::from(cu.LibraryLoadData, wrapper, nullptr, nullptr, 0, &option, &yes, 1);
  if (!loaded) return refuse(loaded.status().code(), "the driver could not load the program's fat binary");
  return registry().adopt_library(binary, *loaded);
}

Result<Variable> locate(const Driver& cu, const Symbol& symbol) {
  const auto library = library_of(cu, *symbol.binary);
  if (!library) return library.status();
  const auto get = symbol.kind == Symbol::Kind::managed_variable ? cu.LibraryGetManaged : cu.LibraryGetGlobal;
  Variable variable{};
  const Status found = get(&variable.address, &variable.size, *library, symbol.name);
  if (!found) return refuse(found.code(), "the driver could not load the variable {}", symbol.name);
  return variable;
}

}  // namespace

Symbol* registered_kernel(const void* host) {
  Symbol* symbol = registry().find(host);
  return symbol != nullptr && symbol->kind == Symbol::Kind::kernel ? symbol : nullptr;
}

const Symbol* registered_variable(const void* host) {
  const Symbol* symbol = registry().find(host);
  return symbol != nullptr && symbol->kind != Symbol::Kind::kernel ? symbol : nullptr;
}

bool outlives_fault(const Symbol* symbol) {
  if (!this_release::symbols_outlive_faults || symbol == nullptr || !context_has_faulted(this_thread()))
    return false;
  return symbol->kind == Symbol::Kind::kernel ? symbol->functions != nullptr
                                              : symbol->binary->library != nullptr;
}

Result<CUkernel> kernel_of(const Driver& cu, Symbol& kernel) {
  if (CUkernel known = kernel.kernel) return known;
  const auto library = library_of(cu, *kernel.binary);
  if (!library) return library.status();
  const auto found = Result<CUkernel>::from(cu.LibraryGetKernel, *library, kernel.name);
  if (!found) return refuse(found.status().code(), "the driver could not load the kernel {}", kernel.name);
  kernel.kernel = *found;
  return found;
}

Result<CUfunction> bind_function(const Driver& cu, Symbol& kernel, ContextId context) {
  const auto handle = kernel_of(cu, kernel);
  if (!handle) return handle.status();
  const auto function = Result<CUfunction>::from(cu.KernelGetFunction, *handle);
  if (!function || context == ContextId::none) return function;

  auto* bound = new BoundFunction{context, *function, kernel.functions};
  while (!kernel.functions.compare_exchange_weak(bound->older, bound)) {
  }
  return function;
}

Result<CUkernel> kernel_of(const Driver& cu, const void* func) {
  if (Symbol* kernel = registered_kernel(func)) return kernel_of(cu, *kernel);
  if (func == nullptr) return refuse(cudaErrorInvalidDeviceFunction, "func is null");
  return static_cast<CUkernel>(const_cast<void*>(func));  // The driver knows its own handles.
}

Result<CUfunction> function_of(const Driver& cu, const void* func) {
  if (Symbol* kernel = registered_kernel(func)) return function_of(cu, *kernel);
  const auto kernel = kernel_of(cu, func);
  return kernel ? Result<CUfunction>::from(cu.KernelGetFunction, *kernel) : kernel.status();
}

Result<Variable> variable_of(const Driver& cu, const void* symbol) {
  const Symbol* found = registered_variable(symbol);
  if (found == nullptr) {
    return refuse(cudaErrorInvalidSymbol, "{} is not a __device__, __constant__ or __managed__ variable",
                  symbol);
  }
  return locate(cu, *found);
}

Result<void*> part_of_variable(const Driver& cu, const void* symbol, size_t offset, size_t count) {
  const auto variable = variable_of(cu, symbol);
  if (!variable) return variable.status();
  if (offset > variable->size || count > variable->size - offset) {
    return refuse(cudaErrorInvalidValue, "{} bytes at offset {} overrun a variable of {}", count, offset,
                  variable->size);
  }
  return reinterpret_cast<void*>(variable->address + offset);
}

Status place_managed_variables(const Driver& cu, FatBinary& binary) {
  for (Symbol* symbol : registry().symbols_of(binary)) {
    if (symbol->kind != Symbol::Kind::managed_variable) continue;
    const auto variable = locate(cu, *symbol);
    if (variable.status().code() == cudaErrorSymbolNotFound) continue;  // The device link dropped it, unused.
    if (!variable) return variable.status();
    registry().place_managed_variable(*symbol, reinterpret_cast<void*>(variable->address));
  }
  return ok;
}

void load_every_binary(const Driver& cu) {
  for (FatBinary* binary : registry().complete_binaries()) std::ignore = library_of(cu, *binary);
}

}  // namespace opencudart::runtime
