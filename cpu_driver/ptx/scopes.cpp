// Name look-up inside a function.
#include "cpu_driver/ptx/scopes.hpp"

#include <fmt/core.h>

#include <charconv>

#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::ptx {

void Scopes::open(uint32_t line) {
  const size_t depth = scopes_[current_].depth + 1;
  if (depth > limits::nesting) {
    invalid_ptx(line, fmt::format("scopes are nested past the limit of {}", limits::nesting));
  }
  scopes_.push_back({.parent = current_, .depth = depth});
  current_ = scopes_.size() - 1;
}

void Scopes::define(std::string_view name, Operand meaning, uint32_t line) {
  if (!scopes_[current_].names.emplace(name, std::move(meaning)).second) {
    invalid_ptx(line, fmt::format("'{}' is defined twice", name));
  }
}

void Scopes::define_register(const Declaration& declaration) {
  define(declaration.name, make_register(declaration), declaration.line);
}

void Scopes::define_registers(const Declaration& declaration, uint32_t count) {
  scopes_[current_].series.insert_or_assign(declaration.name, Series{declaration, count});
}

const Operand* Scopes::find(std::string_view name, Id id) {
  for (;; id = scopes_[id].parent) {
    Scope& scope = scopes_[id];
    if (const auto known = scope.names.find(name); known != scope.names.end()) return &known->second;
    if (const Operand* member = find_in_series(scope, name)) return member;
    if (id == 0) return nullptr;
  }
}

const Operand* Scopes::find_in_series(Scope& scope, std::string_view name) {
  if (scope.series.empty()) return nullptr;
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto series = scope.series.find(name.substr(0, digits));
  if (series == scope.series.end()) return nullptr;
  uint32_t number = 0;
  const auto parsed = std::from_chars(name.data() + digits, name.data() + name.size(), number);
  if (parsed.ec != std::errc{} || number >= series->second.count) return nullptr;
  const auto [member, is_new] = series->second.used.try_emplace(number);
  if (is_new) member->second = make_register(series->second.declaration);
  return &member->second;
}

Operand Scopes::make_register(const Declaration& declaration) {
  const bool is_pair = declaration.type.bytes == 16;
  const uint32_t count = is_pair ? 2 : declaration.vector_length;
  if (registers_.size() + count > limits::registers) {
    invalid_ptx(declaration.line, fmt::format("a function uses more than {} registers", limits::registers));
  }
  Operand list{.kind = Operand::Kind::list};
  for (uint32_t i = 0; i < count; ++i) {
    list.parts.push_back({.kind = Operand::Kind::reg, .index = static_cast<uint32_t>(registers_.size())});
    registers_.push_back(is_pair ? Type{"b64", Type::Kind::bits, 8} : declaration.type);
  }
  return count == 1 ? list.parts[0] : list;
}

}  // namespace opencudart::cpu::ptx
