// PTX's data types.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace opencudart::cpu::ptx {

struct Type {
  enum class Kind : uint8_t { predicate, bits, unsigned_integer, signed_integer, floating };

  std::string_view name;  // Without its dot.
  Kind kind = Kind::bits;
  uint8_t bytes = 0;
  uint8_t elements = 1;  // 2 for f16x2.

  [[nodiscard]] constexpr bool is_signed() const { return kind == Kind::signed_integer; }
  [[nodiscard]] constexpr bool is_floating() const { return kind == Kind::floating; }
  [[nodiscard]] constexpr bool is_predicate() const { return kind == Kind::predicate; }
  constexpr bool operator==(std::string_view other) const { return name == other; }
};

constexpr std::optional<Type> find_type(std::string_view name) {
  using enum Type::Kind;
  constexpr Type types[] = {
      {"b32", bits, 4},
      {"b64", bits, 8},
      {"b16", bits, 2},
      {"b8", bits, 1},
      {"b128", bits, 16},
      {"u32", unsigned_integer, 4},
      {"u64", unsigned_integer, 8},
      {"u16", unsigned_integer, 2},
      {"u8", unsigned_integer, 1},
      {"u16x2", unsigned_integer, 4, 2},
      {"s32", signed_integer, 4},
      {"s64", signed_integer, 8},
      {"s16", signed_integer, 2},
      {"s8", signed_integer, 1},
      {"s16x2", signed_integer, 4, 2},
      {"f32", floating, 4},
      {"f32x2", floating, 8, 2},
      {"f64", floating, 8},
      {"f16", floating, 2},
      {"f16x2", floating, 4, 2},
      {"bf16", floating, 2},
      {"bf16x2", floating, 4, 2},
      {"tf32", floating, 4},
      {"e4m3x2", floating, 2, 2},
      {"e5m2x2", floating, 2, 2},
      {"e3m2x2", floating, 2, 2},
      {"e2m3x2", floating, 2, 2},
      {"e2m1x2", floating, 1, 2},
      {"ue8m0x2", floating, 2, 2},
      {"pred", predicate, 1},
  };
  for (const Type& type : types) {
    if (type.name == name) return type;
  }
  return std::nullopt;
}

}  // namespace opencudart::cpu::ptx
