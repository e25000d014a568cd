// Builds a function twice, for any x86-64 and for x86-64-v3, and picks the one that this CPU can run.
// Every ARM64 has vectors and fused products, so there it is built once.
#pragma once

namespace opencudart::arch {

// GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 makes it false, which is how the baseline handlers are tested.
[[nodiscard]] bool has_wide_vectors();

// The processor to compile for, as LLVM names it, if that variable hides AVX2 or AVX512F. Otherwise it is
// empty.
[[nodiscard]] const char* narrower_processor();

#ifdef __x86_64__

// Only this wrapper is compiled for the newer CPU, with the function inlined into it. Compiling whole files
// so would be unsafe: the linker could keep their copy of any inline function, and old CPUs would then run
// it.
template <auto function, typename Result, typename... Parameters>
[[gnu::target("avx2,fma,bmi,bmi2,lzcnt,popcnt"), gnu::flatten]] Result for_x86_64_v3(
    Parameters... arguments) {
  return function(arguments...);
}

template <auto function>
[[nodiscard]] decltype(function) vectorised() {
  const decltype(function) newer = &for_x86_64_v3<function>;
  return has_wide_vectors() ? newer : function;
}

#else

template <auto function>
[[nodiscard]] decltype(function) vectorised() {
  return function;
}

#endif

}  // namespace opencudart::arch
