// Asks glibc what the CPU can do.
#include "base/arch/vectorised.hpp"

#ifdef __clang__
#define _Bool bool  // glibc's header is written for C, and for g++, which accepts this.
#endif
// The packages are built on glibc 2.28, which has no such header.
#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#endif

namespace opencudart::arch {

bool has_wide_vectors() {
#ifdef CPU_FEATURE_ACTIVE
  static const bool answer = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) &&
                             CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) &&
                             CPU_FEATURE_ACTIVE(LZCNT) && CPU_FEATURE_ACTIVE(POPCNT);
  return answer;
#elif defined(__x86_64__)
  return __builtin_cpu_supports("x86-64-v3") != 0;
#else
  return false;
#endif
}

const char* narrower_processor() {
#ifdef CPU_FEATURE_ACTIVE
  if (CPU_FEATURE_PRESENT(AVX2) && !has_wide_vectors()) return "x86-64";
  if (CPU_FEATURE_PRESENT(AVX512F) && !CPU_FEATURE_ACTIVE(AVX512F)) return "x86-64-v3";
#endif
  return "";
}

}  // namespace opencudart::arch
