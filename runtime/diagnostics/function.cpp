#include "runtime/diagnostics/function.hpp"

#include "driver_layer/published.hpp"
#include "runtime/core/locks.hpp"
#include "runtime/diagnostics/names.hpp"
#include "runtime/registry/address_map.hpp"

namespace opencudart::runtime {
namespace {

Function::Role role_of(std::string_view name) {
  using enum Function::Role;
  if (name.starts_with("cudaLaunchKernel") || name == "cudaLaunchCooperativeKernel") return launches_kernel;
  if (name == "cudaGraphLaunch") return launches_graph;
  if (name.starts_with("cudaMemcpy")) return copies;
  if (name.starts_with("cudaMemset")) return sets;
  if (name.ends_with("Synchronize") || name.ends_with("Query")) return waits;
  if (name == "cudaDeviceReset" || name == "cudaThreadExit") return resets_device;
  return name.ends_with("LastError") ? reads_last_error : other;
}

std::vector<std::string_view> split_names(std::string_view list) {
  std::vector<std::string_view> names;
  while (!list.empty()) {
    names.push_back(list.substr(0, list.find(',')));
    list.remove_prefix(std::min(list.size(), names.back().size() + std::string_view{", "}.size()));
  }
  return names;
}

}  // namespace

const Function& Function::of(const Call& call) {
  using Functions = AddressMap<const Function>;
  static constinit Published<Functions> the_functions;
  Functions& functions = the_functions.get(std::make_unique<Functions>);
  if (const Function* known = functions.find(call.function)) return *known;

  const auto lock = locked(Lock::names);
  if (functions.find(call.function) == nullptr) {
    const std::string_view name = manual_name(call.function);
    functions.set(call.function,
                  new Function{call.function, name, split_names(call.parameters), role_of(name)});
  }
  return *functions.find(call.function);
}

}  // namespace opencudart::runtime
