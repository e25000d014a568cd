#include "diagnostics/events/kernel_names.hpp"

#include <map>

#include "base/threads/published.hpp"
#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {
namespace {

// Guarded by Lock::tools.
std::map<const void*, std::string>& noted_symbols() {
  using Names = std::map<const void*, std::string>;
  static constinit Published<Names> names;
  return names.get(std::make_unique<Names>);
}

const void* kernel_of(const Observation& call) {
  if (const auto* launch = call.effect<LaunchesKernel>()) return launch->kernel;
  const auto* concern = call.effect<ConcernsKernel>();
  return concern != nullptr ? concern->kernel : nullptr;
}

std::string_view noted_name(const void* handle) {
  const auto lock = locked(Lock::tools);
  const auto noted = noted_symbols().find(handle);
  return noted != noted_symbols().end() ? readable_name(noted->second.c_str()) : "";
}

// Of a CUkernel or a CUfunction.
std::string_view name_of_handle(const Driver& cu, const void* handle) {
  void* raw = const_cast<void*>(handle);
  auto name = Result<const char*>::from(cu.KernelGetName, static_cast<CUkernel>(raw));
  if (!name)
    name = Result<const char*>::from(OPENCUDART_FIND(cu, FuncGetName, 12030), static_cast<CUfunction>(raw));
  if (name) return readable_name(*name);
  const std::string_view noted = noted_name(handle);
  return noted.empty() ? "an unnamed kernel" : noted;
}

}  // namespace

std::string_view kernel_name(const Observation& call) {
  const void* kernel = kernel_of(call);
  if (kernel == nullptr) return {};
  if (const char* symbol = call.api.symbol_of(kernel)) return readable_name(symbol);
  return call.answered && call.succeeded() ? name_of_handle(*call.api.started_driver(), kernel)
                                           : noted_name(kernel);
}

void note_kernel_handle(const Observation& call) {
  const auto* found = call.effect<FindsKernel>();
  if (found == nullptr) return;
  const char* symbol = found->name != nullptr ? found->name : call.api.symbol_of(found->kernel);
  if (symbol == nullptr) return;
  const auto lock = locked(Lock::tools);
  noted_symbols()[found->output.read()] = symbol;
}

}  // namespace opencudart::diagnostics
