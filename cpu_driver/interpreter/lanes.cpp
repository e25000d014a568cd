#include "cpu_driver/interpreter/lanes.hpp"

#include "base/arch/vectorised.hpp"

namespace opencudart::cpu {
namespace {

template <typename T>
void blend_lanes(T* __restrict to, const T* __restrict from, Mask mask) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const T keep = (mask & lane_bits<T>[lane]) == 0 ? ~T{0} : 0;
    to[lane] = (to[lane] & keep) | (from[lane] & ~keep);
  }
}

template <typename T>
void blend_with_best(T* to, const T* from, Mask mask) {
  static const auto best = arch::vectorised<blend_lanes<T>>();
  best(to, from, mask);
}

}  // namespace

void blend(Word* to, const Word* from, Mask mask) { blend_with_best(to, from, mask); }
void blend(Wide* to, const Wide* from, Mask mask) { blend_with_best(to, from, mask); }

}  // namespace opencudart::cpu
