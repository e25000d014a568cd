// A driver function in another form than the table's: OPENCUDART_FORM(cu, MemAdvise, 8000)(...).
//
// An older form serves drivers that predate the newer one, and has the older rules with it.
#pragma once

#include <array>
#include <atomic>

#include "runtime/core/process.hpp"

#define OPENCUDART_FORM(table, name, version) \
  ::opencudart::runtime::found_once(table,    \
                                    [](const Driver& it) { return OPENCUDART_FIND(it, name, version); })

namespace opencudart::runtime {

// Each use has a `Find` of its own type, and so its own memory of the legacy and the per-thread answer.
template <typename Find>
auto found_once(const Driver& cu, Find find) {
  static constinit std::array<std::atomic<decltype(find(cu))>, 2> known{};
  auto& slot = known[cu.default_stream == CU_GET_PROC_ADDRESS_LEGACY_STREAM ? 0 : 1];
  auto function = slot.load(std::memory_order_relaxed);
  if (function == nullptr) slot.store(function = find(cu), std::memory_order_relaxed);
  return function;
}

}  // namespace opencudart::runtime
