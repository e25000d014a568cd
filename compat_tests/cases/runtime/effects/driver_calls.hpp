// Watches what a runtime asks of the driver, as a profiler does. Needs libcupti at run time.
#pragma once

#include <optional>
#include <variant>

#include "compat_tests/cases/runtime/support/props.hpp"

namespace compat {

// While `action` runs, `see` is given the arguments of each call to that function, laid out as a structure.
void watch_driver(const char* function, const std::function<cudaError_t()>& action,
                  const std::function<void(const void*)>& see);

// The arguments with which `action`, which must succeed, called that function of the driver.
template <typename Arguments = std::monostate>
std::optional<Arguments> driver_call(const char* function, const std::function<cudaError_t()>& action) {
  std::optional<Arguments> seen;
  watch_driver(function, action, [&](const void* arguments) {
    seen = arguments != nullptr ? *static_cast<const Arguments*>(arguments) : Arguments{};
  });
  return seen;
}

}  // namespace compat
