// Tables of single calls that may crash, each made in a scene that the including file defines.
#pragma once

#include <cuda.h>

#include <cstdlib>
#include <vector>

#include "compat_tests/harness/case.hpp"
#include "compat_tests/harness/children.hpp"

// An expression in `s`, the scene.
#define TRY(...) {#__VA_ARGS__, []([[maybe_unused]] Scene& s) { return compat::text(__VA_ARGS__); }}

namespace trials {

template <typename Scene>
struct Trial {
  const char* label;
  std::string (*run)(Scene& s);
};

template <typename Scene>
void try_each(const std::vector<Trial<Scene>>& table) {
  compat::survive_each(
      table.size(), [&](size_t i) { return table[i].label; },
      [&](size_t i) {
        static Scene scene;
        std::string answer = table[i].run(scene);
        // A call that faults the device counts as a crash, and must not spoil the answers after it.
        if (cuCtxSynchronize() != CUDA_SUCCESS) std::abort();
        return answer;
      });
}

// A value that the enumeration does not name.
template <typename Enum>
Enum invalid() {
  const volatile int value = 7;
  return static_cast<Enum>(value);
}

}  // namespace trials
