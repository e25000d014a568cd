// Tables of calls that may crash a driver, each of which is observed even if the one before it did.
#pragma once

#include <initializer_list>

#include "compat_tests/harness/children.hpp"
#include "compat_tests/harness/driver_case.hpp"

namespace fixture {

struct RiskyCall {
  const char* text;
  CUresult (*make)();
};

// The case must not have used CUDA yet. `prepare` runs before each call, in its process.
inline void observe_each(void (*prepare)(), std::initializer_list<RiskyCall> calls) {
  compat::survive_each(
      calls.size(), [&](size_t i) { return std::data(calls)[i].text; },
      [&](size_t i) {
        prepare();
        return compat::text(std::data(calls)[i].make());
      });
}

}  // namespace fixture

#define RISKY(...)                           \
  ::fixture::RiskyCall {                     \
    #__VA_ARGS__, [] { return __VA_ARGS__; } \
  }
