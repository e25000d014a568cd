// What diagnostics know of an entry point. It is worked out at the function's first call, from its name and
// those of its parameters, so the entry points themselves hold nothing for diagnostics' sake.
#pragma once

#include <string_view>
#include <vector>

#include "runtime/diagnostics/call.hpp"

namespace opencudart::runtime {

struct Function {
  enum class Role {
    other,
    launches_kernel,
    launches_graph,
    copies,
    sets,
    waits,  // Success proves that some work has ended: a synchronisation, or a query.
    reads_last_error,
    resets_device,
  };

  static const Function& of(const Call& call);

  [[nodiscard]] bool launches() const {
    return role == Role::launches_kernel || role == Role::launches_graph;
  }
  [[nodiscard]] bool queues_work() const { return launches() || role == Role::copies || role == Role::sets; }
  [[nodiscard]] bool is_chevrons() const { return exported.starts_with("__"); }
  [[nodiscard]] std::string_view title() const { return is_chevrons() ? "a <<<>>> launch" : name; }
  [[nodiscard]] bool name_has(std::string_view part) const {
    return name.find(part) != std::string_view::npos;
  }

  std::string_view exported;  // "__cudaLaunchKernel"
  std::string_view name;      // As in the manual: "cudaLaunchKernel".
  std::vector<std::string_view> parameters;
  Role role = Role::other;
};

}  // namespace opencudart::runtime
