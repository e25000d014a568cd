// The common operations, for a compiler that writes its own code for them. An instruction's handler is still
// its meaning, to the last bit, and a compiler calls that for whatever has no opcode.
#pragma once

#include <cstdint>
#include <type_traits>

namespace opencudart::cpu::ir {

enum class Opcode : uint8_t {
  none,
  nothing,
  convert,  // As C++ converts the source's type to the result's. Between equal types it is a copy.
  select,

  add,
  subtract,
  negate,
  multiply,  // In the result's type, which may be the wider.
  multiply_add,
  multiply_high,
  divide,
  remainder,
  minimum,
  maximum,
  magnitude,

  reciprocal,
  square_root,
  reciprocal_root,
  power_of_two,
  copy_sign,
  saturate,
  flush,
  round_to_nearest,
  round_toward_zero,
  round_down,
  round_up,
  truncate_to_int,

  bit_and,
  bit_or,
  bit_xor,
  complement,
  count_ones,
  count_leading_zeros,
  shift_left,
  shift_right,
  extract_field,
  insert_field,
  permute,
  from_halves,
  // For these, the detail starts with a byte that is the amount, the truth table, or whether the amount
  // clamps.
  shift_left_by,
  shift_right_by,
  append,
  look_up,
  funnel_left,
  funnel_right,
  into_window,  // The detail is the window's address.

  // For these, the detail is a mask that flips the answer.
  equal,
  less,
  less_or_equal,
  less_or_greater,
  unordered,

  // For these, the detail is an Access, and the source's type is that of an element in memory.
  load,
  store,
  atomic_add,

  shuffle_up,
  shuffle_down,
  shuffle_butterfly,
  shuffle_index,
  vote_all,
  vote_any,
  ballot,

  barrier,       // For the whole block, with no vote.
  set_rounding,  // For the next instruction. Another one follows that, and sets it back.
};

struct Scalar {
  enum class Kind : uint8_t { unsigned_integer, signed_integer, floating, predicate };

  Kind kind = Kind::unsigned_integer;
  uint8_t bits = 32;

  [[nodiscard]] bool is_signed() const { return kind == Kind::signed_integer; }
  [[nodiscard]] bool is_floating() const { return kind == Kind::floating; }
  bool operator==(const Scalar&) const = default;
};

template <typename T>
inline constexpr Scalar scalar_for{std::is_same_v<T, bool>       ? Scalar::Kind::predicate
                                   : std::is_floating_point_v<T> ? Scalar::Kind::floating
                                   : std::is_signed_v<T>         ? Scalar::Kind::signed_integer
                                                                 : Scalar::Kind::unsigned_integer,
                                   8 * sizeof(T)};

struct Primitive {
  Opcode opcode = Opcode::none;
  Scalar result;
  Scalar source;  // The first one's.
};

}  // namespace opencudart::cpu::ir
