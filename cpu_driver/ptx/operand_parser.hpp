// The grammar of an instruction's operands.
#pragma once

#include "cpu_driver/ptx/scopes.hpp"
#include "cpu_driver/ptx/symbol_budget.hpp"

namespace opencudart::cpu::ptx {

// Names are looked up in the current scope. Every member throws LoadError.
class OperandParser {
 public:
  OperandParser(Lexer& lexer, Scopes& scopes, SymbolBudget& operands)
      : lexer_(lexer), scopes_(scopes), operands_(operands) {}

  [[nodiscard]] Operand parse(size_t depth = 0);
  // Only in a call do parentheses make a list. Elsewhere they belong to a constant expression.
  [[nodiscard]] Operand parse_in_call();

 private:
  Operand parse_list(char closer, size_t depth);
  Operand parse_address(size_t depth);
  Operand parse_element(Operand array, size_t depth);
  Operand parse_literal();
  Operand parse_name();

  Lexer& lexer_;
  Scopes& scopes_;
  SymbolBudget& operands_;
};

}  // namespace opencudart::cpu::ptx
