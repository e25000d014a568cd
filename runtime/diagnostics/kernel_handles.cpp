#include "runtime/diagnostics/kernel_handles.hpp"

#include <map>

#include "runtime/core/locks.hpp"
#include "runtime/registry/resolve.hpp"

namespace opencudart::runtime {
namespace {

constexpr int first_release_with_names = 12030;

// Guarded by Lock::diagnostics.
std::map<const void*, std::string_view>& noted_names() {
  using Names = std::map<const void*, std::string_view>;
  static constinit Published<Names> names;
  return names.get(std::make_unique<Names>);
}

const char* symbol_looked_up(const Observation& seen) {
  const std::string_view function = seen.function.name;
  if (function == "cudaLibraryGetKernel") return seen.argument<const char*>("name");
  if (function != "cudaGetKernel" && function != "cudaGetFuncBySymbol") return nullptr;
  const Symbol* kernel = registered_kernel(seen.argument<const void*>(1));
  return kernel != nullptr ? kernel->name : nullptr;
}

}  // namespace

void note_kernel_handle(const Observation& seen) {
  if (started_driver() == nullptr || process().driver.version >= first_release_with_names) return;
  const char* symbol = symbol_looked_up(seen);
  const auto* handle = seen.argument<const void* const*>(0);
  if (symbol == nullptr || handle == nullptr) return;
  const std::string_view name = readable_name(symbol);
  const auto lock = locked(Lock::diagnostics);
  noted_names()[*handle] = name;
}

std::string_view name_of_kernel_handle(const Driver& cu, const void* handle) {
  void* raw = const_cast<void*>(handle);
  auto name = Result<const char*>::from(cu.KernelGetName, static_cast<CUkernel>(raw));
  if (!name)
    name = Result<const char*>::from(OPENCUDART_FIND(cu, FuncGetName, 12030), static_cast<CUfunction>(raw));
  if (name) return readable_name(*name);

  const auto lock = locked(Lock::diagnostics);
  const auto noted = noted_names().find(handle);
  return noted != noted_names().end() ? noted->second : "an unnamed kernel";
}

}  // namespace opencudart::runtime
