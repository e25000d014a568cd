// A variable that outlives its function's calls, with its initial value.
#pragma once

#include <vector>

#include "cpu_driver/ptx/declaration.hpp"

namespace opencudart::cpu::ptx {

enum class Linkage : uint8_t { internal, visible, weak, external };

// Part of an initial value that is another symbol's address: `size` bytes of (address + addend) >> shift.
struct Relocation {
  uint64_t offset = 0;
  std::string_view symbol;
  uint64_t addend = 0;
  uint8_t size = 0;
  uint8_t shift = 0;
};

struct Variable : Declaration {
  Linkage linkage = Linkage::internal;
  std::vector<std::byte> initial;  // What it does not cover is zero.
  std::vector<Relocation> relocations;
};

// What follows the '='. It gives an array of unstated length its size. Throws LoadError.
void parse_initialiser(Lexer& lexer, Variable& variable, SymbolBudget& relocations, SymbolBudget& bytes);

}  // namespace opencudart::cpu::ptx
