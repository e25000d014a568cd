#include "diagnostics/events/kernel_names.hpp"

#include <map>

#include "base/threads/published.hpp"
#include "diagnostics/events/locks.hpp"
#include "driver_layer/loader/loader.hpp"

namespace opencudart::diagnostics {
namespace {

constexpr int first_release_with_names = 12030;

// Guarded by Lock::tools.
std::map<const void*, std::string_view>& noted_names() {
  using Names = std::map<const void*, std::string_view>;
  static constinit Published<Names> names;
  return names.get(std::make_unique<Names>);
}

const void* kernel_of(const Observation& call) {
  if (const auto* launch = call.effect<LaunchesKernel>()) return launch->kernel;
  const auto* concern = call.effect<ConcernsKernel>();
  return concern != nullptr ? concern->kernel : nullptr;
}

// Of a CUkernel or a CUfunction.
std::string_view name_of_handle(const Driver& cu, const void* handle) {
  void* raw = const_cast<void*>(handle);
  auto name = Result<const char*>::from(cu.KernelGetName, static_cast<CUkernel>(raw));
  if (!name)
    name = Result<const char*>::from(OPENCUDART_FIND(cu, FuncGetName, 12030), static_cast<CUfunction>(raw));
  if (name) return readable_name(*name);

  const auto lock = locked(Lock::tools);
  const auto noted = noted_names().find(handle);
  return noted != noted_names().end() ? noted->second : "an unnamed kernel";
}

}  // namespace

std::string_view kernel_name(const Observation& call) {
  const void* kernel = kernel_of(call);
  if (kernel == nullptr) return {};
  if (const char* symbol = call.api.symbol_of(kernel)) return readable_name(symbol);
  return call.answered && call.succeeded() ? name_of_handle(*call.api.started_driver(), kernel) : "";
}

void note_kernel_handle(const Observation& call) {
  const auto* found = call.effect<FindsKernel>();
  if (found == nullptr || driver::load().version >= first_release_with_names) return;
  const char* symbol = found->name != nullptr ? found->name : call.api.symbol_of(found->kernel);
  if (symbol == nullptr) return;
  const std::string_view name = readable_name(symbol);
  const auto lock = locked(Lock::tools);
  noted_names()[found->output.read()] = name;
}

}  // namespace opencudart::diagnostics
