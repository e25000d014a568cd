// Asks glibc what the CPU can do.
#include "cpu_driver/execute/vectorised.hpp"

#ifdef __clang__
#define _Bool bool  // glibc's header is written for C, and for g++, which accepts this.
#endif
#if __has_include(<sys/platform/x86.h>)  // The packages are built on glibc 2.28, which has none.
#include <sys/platform/x86.h>
#endif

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
  static const auto best = vectorised<blend_lanes<T>>();
  best(to, from, mask);
}

}  // namespace

bool cpu_is_x86_64_v3() {
#ifdef CPU_FEATURE_ACTIVE
  static const bool answer = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) &&
                             CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) &&
                             CPU_FEATURE_ACTIVE(LZCNT) && CPU_FEATURE_ACTIVE(POPCNT);
  return answer;
#else
  return __builtin_cpu_supports("x86-64-v3") != 0;
#endif
}

void blend(Word* to, const Word* from, Mask mask) { blend_with_best(to, from, mask); }
void blend(Wide* to, const Wide* from, Mask mask) { blend_with_best(to, from, mask); }

}  // namespace opencudart::cpu
