// A process may load several copies of a compiler, such as CUDA 12's and 13's. A C function has no room for
// saying which one it stands for, so each copy gets wrappers of its own, from a template.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <utility>

#include "takeover/load/substitute.hpp"

namespace opencudart::takeover {

// `Wrappers<n>::choose` is a ChooseSubstitute. The loader's lock is held.
template <template <size_t> typename Wrappers>
void wrap_copy(const MappedObject& library) {
  constexpr size_t most = 4;
  constexpr auto choosers = []<size_t... n>(std::index_sequence<n...>) {
    return std::array{&Wrappers<n>::choose...};
  }(std::make_index_sequence<most>{});

  // One that is loaded again gets its old place.
  static constinit std::array<size_t, most> paths{};
  const size_t path = std::hash<std::string_view>{}(library.path);
  const auto place = std::ranges::find_if(paths, [&](size_t it) { return it == path || it == 0; });
  if (place == paths.end()) {
    throw std::runtime_error{fmt::format(
        "the CPU driver cannot run what {} compiles: {} other copies of it are loaded", library.path, most)};
  }
  *place = path;
  substitute_functions(library, choosers[place - paths.begin()]);
}

// Notes the address of a library's function, and gives what is to stand in its place, if anything.
template <typename Function>
void* note_original(Function*& kept, void* original, Function* wrapper = nullptr) {
  kept = reinterpret_cast<Function*>(original);
  return reinterpret_cast<void*>(wrapper);
}

// From a pair of functions that give an output's size and its bytes. Returns the library's status.
template <typename Handle>
int fetch_output(int (*get_size)(Handle, size_t*), int (*get)(Handle, void*), Handle handle,
                 std::string& bytes) {
  size_t size = 0;
  if (const int status = get_size(handle, &size); status != 0 || size == 0) return status;
  bytes.resize(size);
  return get(handle, bytes.data());
}

}  // namespace opencudart::takeover
