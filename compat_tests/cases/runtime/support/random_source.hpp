// Seeded choices that are the same everywhere. The standard fixes an engine's output, but not a
// distribution's.
#pragma once

#include <random>

namespace compat {

class RandomSource {
 public:
  explicit RandomSource(unsigned seed) : engine_{seed} {}
  size_t below(size_t limit) { return engine_() % limit; }
  bool one_in(size_t chances) { return below(chances) == 0; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace compat
