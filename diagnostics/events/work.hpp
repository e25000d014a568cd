// The device work that a call asks for: a kernel, a graph, a copy or a set.
#pragma once

#include "diagnostics/events/observation.hpp"

namespace opencudart::diagnostics {

struct Work {
  enum class Kind { kernel, graph, transfer };

  // Of a call that queued some, and succeeded.
  static Work of(const Driver& cu, const Observation& call);

  [[nodiscard]] std::string title() const;  // "scale(float*, int)<<<4, 256>>>"

  Kind kind;
  std::string_view name;  // The kernel's, or "graph", "set", "host to device" and the like.
  size_t bytes = 0;
  LaunchesKernel launch;
};

// A copy or a set of nothing leaves its stream alone.
bool queues_work(const Observation& call);

// Never by_addresses.
Direction direction_of(const Driver& cu, const Copies& copy);

}  // namespace opencudart::diagnostics
