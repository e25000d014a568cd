// Passing on a call of a C function whose parameters are unknown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/arch/assembly.hpp"

namespace opencudart::arch {

// A function with these parameters receives every register that can hold an argument, and the caller's first
// words of stack. So it can pass on any call of up to 18 integers or pointers, and 8 floating-point numbers.
template <size_t>
using AnyInteger = uintptr_t;
template <size_t>
using AnyFloat = double;
using AnyIntegers = std::make_index_sequence<18>;
using AnyFloats = std::make_index_sequence<8>;

inline constexpr size_t numbered_thunk_size = 16;

}  // namespace opencudart::arch

// Defines `count` functions in a row. Each stores its number in an initial-exec thread-local variable, and
// goes on to the function that `pointer` points to.
#define OPENCUDART_NUMBERED_THUNKS(name, count, variable, pointer)                                     \
  asm(".pushsection .text\n.p2align 4\n.globl " #name "\n.hidden " #name "\n.type " #name              \
      ", @function\n" #name ":\n.cfi_startproc\n.set .Lnumber, 0\n.rept " #count                       \
      "\n" OPENCUDART_LANDING_PAD OPENCUDART_NUMBER_AND_SKIP                                           \
      ".p2align 4\n.set .Lnumber, .Lnumber + 1\n.endr\n1:\n" OPENCUDART_STORE_SPARE_REGISTER(variable) \
          OPENCUDART_JUMP_THROUGH(pointer) ".cfi_endproc\n.size " #name ", . - " #name "\n.popsection")
