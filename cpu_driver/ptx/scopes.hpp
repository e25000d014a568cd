// What the names inside a function mean: nested scopes of registers, variables and labels.
#pragma once

#include <deque>
#include <unordered_map>

#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu::ptx {

class Scopes {
 public:
  using Id = uint32_t;

  // Each register is added to `registers` when it is first used: compilers declare far more than they use.
  explicit Scopes(std::vector<Type>& registers) : registers_(registers), scopes_(1) {}

  void open(uint32_t line);
  void close() { current_ = scopes_[current_].parent; }
  [[nodiscard]] Id current() const { return current_; }

  void define(std::string_view name, Operand meaning, uint32_t line);
  void define_register(const Declaration& declaration);
  // `%r<count>`
  void define_registers(const Declaration& declaration, uint32_t count);

  // One that has no name.
  Operand make_register(const Declaration& declaration);

  // Null if neither `scope` nor one around it knows the name.
  const Operand* find(std::string_view name, Id scope);

 private:
  struct Series {
    Declaration declaration;
    uint32_t count;
    std::unordered_map<uint32_t, Operand> used;  // By number, since `r01` is `r1`.
  };
  struct Scope {
    Id parent = 0;
    size_t depth = 0;
    std::unordered_map<std::string_view, Operand> names;
    std::unordered_map<std::string_view, Series> series;
  };

  const Operand* find_in_series(Scope& scope, std::string_view name);

  std::vector<Type>& registers_;
  std::deque<Scope> scopes_;  // Closed ones stay, for labels that are used before they are defined.
  Id current_ = 0;
};

}  // namespace opencudart::cpu::ptx
