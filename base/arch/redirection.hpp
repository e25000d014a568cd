// Machine code that sends a call somewhere else. None of it leaves a frame, so the function that is reached
// sees the caller's own arguments and return address.
#pragma once

#include <elf.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace opencudart::arch {

// When a linker relaxes an instruction, it rewrites this many bytes before the relocated place, and from it.
inline constexpr uint64_t relaxed_before_relocation = 4;
inline constexpr uint64_t relaxed_from_relocation = 5;

// Whether a dynamic relocation of this type puts a symbol's address into the global offset table.
constexpr bool fills_address_table(uint64_t type) {
  return type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT;
}

// Or into any pointer.
constexpr bool stores_address(uint64_t type) { return fills_address_table(type) || type == R_X86_64_64; }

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

inline constexpr size_t jump_size = 13;

// movabs $redirection, %r11; jmp *(%r11)
inline void write_jump(char* place, const Redirection* redirection) {
  const auto address = reinterpret_cast<uintptr_t>(redirection);
  std::string_view{"\x49\xbb........\x41\xff\x23"}.copy(place, jump_size);
  std::memcpy(place + 2, &address, sizeof address);
}

// Null unless that jump is there.
inline const Redirection* read_jump(const char* place) {
  const Redirection* redirection = nullptr;
  std::memcpy(static_cast<void*>(&redirection), place + 2, sizeof(uintptr_t));
  std::array<char, jump_size> expected{};
  write_jump(expected.data(), redirection);
  return std::memcmp(place, expected.data(), jump_size) == 0 ? redirection : nullptr;
}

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

}  // namespace opencudart::arch

// In these, `name` is a string.
#define OPENCUDART_ASSEMBLY_FUNCTION(name, instructions)                                  \
  asm(".pushsection .text\n.p2align 4\n.globl " name "\n.type " name ", @function\n" name \
      ":\n"                                                                               \
      ".cfi_startproc\nendbr64\n" instructions ".cfi_endproc\n.size " name ", . - " name "\n.popsection")

// Defines a thunk that stores its Redirection's address in an initial-exec thread-local variable.
#define OPENCUDART_NOTING_THUNK(name, variable) \
  OPENCUDART_ASSEMBLY_FUNCTION(                 \
      name, "mov " #variable "@gottpoff(%rip), %r10\nmov %r11, %fs:(%r10)\njmp *8(%r11)\n")

// Defines a function that goes on to the one that a variable of this library points to.
#define OPENCUDART_FORWARDER(name, pointer) OPENCUDART_ASSEMBLY_FUNCTION(name, "jmp *" #pointer "(%rip)\n")

// Defines a function of two arguments that asks `decide`, with the same and its return address, for a Detour.
// dlopen and dlsym need this, since their answers depend on who calls them.
#define OPENCUDART_DETOUR(name, decide)                                                  \
  OPENCUDART_ASSEMBLY_FUNCTION(name,                                                     \
                               "mov (%rsp), %rdx\npush %rsi\n.cfi_adjust_cfa_offset 8\n" \
                               "call " #decide                                           \
                               "\npop %rsi\n.cfi_adjust_cfa_offset -8\n"                 \
                               "mov %rdx, %rdi\njmp *%rax\n")
