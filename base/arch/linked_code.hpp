// What compilers and linkers leave in a file's code.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace opencudart::arch {

#ifdef __x86_64__

inline constexpr size_t function_alignment = 16;

// When a linker relaxes an instruction, it rewrites this many bytes before the relocated place, and from it.
inline constexpr uint64_t relaxed_before_relocation = 4;
inline constexpr uint64_t relaxed_from_relocation = 5;

// Whether a dynamic relocation of this type puts a symbol's address into the global offset table.
constexpr bool fills_address_table(uint64_t type) {
  return type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT;
}

// Or into any pointer.
constexpr bool stores_address(uint64_t type) { return fills_address_table(type) || type == R_X86_64_64; }

// Gives `visit` the offset that each direct call or jump in the code leads to. Other bytes may read as one
// too.
template <typename Visit>
void for_each_call(std::string_view code, Visit visit) {
  constexpr size_t length = 5;
  for (const char opcode : {'\xe8', '\xe9'}) {
    for (size_t at = code.find(opcode); at < code.size() && at + length <= code.size();
         at = code.find(opcode, at + 1)) {
      int32_t distance = 0;
      std::memcpy(&distance, &code[at + 1], sizeof distance);
      visit(at + length + distance);
    }
  }
}

#else

inline constexpr size_t function_alignment = 8;
inline constexpr uint64_t relaxed_before_relocation = 0;
inline constexpr uint64_t relaxed_from_relocation = 4;

constexpr bool fills_address_table(uint64_t type) {
  return type == R_AARCH64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT;
}

constexpr bool stores_address(uint64_t type) { return fills_address_table(type) || type == R_AARCH64_ABS64; }

// `b` and `bl` differ in their top bit, and count instructions in their low 26.
// A call from over 128 MiB away is indirect, and is missed.
template <typename Visit>
void for_each_call(std::string_view code, Visit visit) {
  for (size_t at = 0; at + sizeof(uint32_t) <= code.size(); at += sizeof(uint32_t)) {
    uint32_t instruction = 0;
    std::memcpy(&instruction, &code[at], sizeof instruction);
    if ((instruction & 0x7c000000) == 0x14000000) visit(at + (static_cast<int32_t>(instruction << 6) >> 4));
  }
}

#endif

}  // namespace opencudart::arch
