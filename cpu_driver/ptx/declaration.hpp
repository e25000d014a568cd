// Declarations of variables, parameters and registers, which read alike in every scope.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "cpu_driver/ptx/lexer.hpp"
#include "cpu_driver/ptx/symbol_budget.hpp"
#include "cpu_driver/ptx/type.hpp"

namespace opencudart::cpu::ptx {

enum class Space : uint8_t { generic, global, constant, shared, local, parameter, reg };

struct Declaration {
  std::string_view name;
  Space space = Space::reg;
  Type type;
  uint32_t vector_length = 1;
  uint64_t size = 0;      // 0 for an array of unstated length.
  uint64_t row_size = 0;  // What each step in the first dimension takes.
  uint64_t alignment = 1;
  bool managed = false;
  bool is_opaque = false;  // A .texref, .surfref or .samplerref.
  uint32_t line = 0;

  [[nodiscard]] uint8_t element_size() const { return type.bytes * vector_length; }
};

// Keeps the names that the text implies but does not spell, as `a<3>` does `a2`. They never move.
using GeneratedNames = std::list<std::string>;

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

// What precedes the first name: `.global .align 8 .v2 .f32`. Nothing if no declaration starts here.
std::optional<Declaration> parse_declaration_head(Lexer& lexer);

// A name and its dimensions, `table[4][2]`.
Declaration parse_declarator(Lexer& lexer, Declaration head);

// `name` alone, or if `<count>` follows, the names that the two stand for. Each is spent from `budget`.
std::vector<std::string_view> parse_series(Lexer& lexer, std::string_view name, GeneratedNames& made,
                                           SymbolBudget& budget);

}  // namespace opencudart::cpu::ptx
