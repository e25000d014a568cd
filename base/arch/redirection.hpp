// Machine code that sends a call somewhere else. None of it leaves a frame, so the function that is reached
// sees the caller's own arguments and return address.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/arch/assembly.hpp"

namespace opencudart::arch {

// Where a redirected function leads. A jump enters `thunk` with this structure's address in a spare register.
struct Redirection {
  void (*thunk)();
  void* target;
};

// Where a call goes on to.
struct Detour {
  void* function;
  const void* first_argument;  // The second stays as it is.
};

#ifdef __x86_64__

// movabs $redirection, %r11; jmp *(%r11)
inline constexpr std::string_view jump_pattern = "\x49\xbb........\x41\xff\x23";
inline constexpr size_t address_in_jump = 2;

#else

// ldr x16, 1f; ldr x17, [x16]; br x17; 1: .quad redirection
inline constexpr std::string_view jump_pattern{"\x70\x00\x00\x58\x11\x02\x40\xf9\x20\x02\x1f\xd6........",
                                               20};
inline constexpr size_t address_in_jump = 12;

#endif

inline constexpr size_t jump_size = jump_pattern.size();

inline void write_jump(char* place, const Redirection* redirection) {
  const auto address = reinterpret_cast<uintptr_t>(redirection);
  jump_pattern.copy(place, jump_size);
  std::memcpy(place + address_in_jump, &address, sizeof address);
  __builtin___clear_cache(place, place + jump_size);
}

// Null unless that jump is there.
inline const Redirection* read_jump(const char* place) {
  const Redirection* redirection = nullptr;
  std::memcpy(static_cast<void*>(&redirection), place + address_in_jump, sizeof(uintptr_t));
  std::array<char, jump_size> expected{};
  write_jump(expected.data(), redirection);
  return std::memcmp(place, expected.data(), jump_size) == 0 ? redirection : nullptr;
}

}  // namespace opencudart::arch

// In these, `name` is a string.
#define OPENCUDART_ASSEMBLY_FUNCTION(name, instructions)                                                  \
  asm(".pushsection .text\n.p2align 4\n.globl " name "\n.type " name ", @function\n" name                 \
      ":\n.cfi_startproc\n" OPENCUDART_LANDING_PAD instructions ".cfi_endproc\n.size " name ", . - " name \
      "\n.popsection")

// Defines a thunk that stores its Redirection's address in an initial-exec thread-local variable.
#define OPENCUDART_NOTING_THUNK(name, variable) \
  OPENCUDART_ASSEMBLY_FUNCTION(                 \
      name, OPENCUDART_STORE_SPARE_REGISTER(variable) OPENCUDART_JUMP_THROUGH_SECOND_WORD)

// Defines a function that goes on to the one that a variable of this library points to.
#define OPENCUDART_FORWARDER(name, pointer) \
  OPENCUDART_ASSEMBLY_FUNCTION(name, OPENCUDART_JUMP_THROUGH(pointer))

// Defines a function of two arguments that asks `decide`, with the same and its return address, for a Detour.
// dlopen and dlsym need this, since their answers depend on who calls them.
#define OPENCUDART_DETOUR(name, decide) OPENCUDART_ASSEMBLY_FUNCTION(name, OPENCUDART_ASK_AND_JUMP(decide))
