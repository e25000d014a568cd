// Integer arithmetic.
#include <algorithm>
#include <limits>

#include "cpu_driver/interpreter/instructions/lanewise.hpp"

namespace opencudart::cpu {
namespace {

template <typename T>
using Unsigned = std::make_unsigned_t<T>;

// The type with twice the bits of T, and its sign.
template <typename T>
using Doubled =
    std::tuple_element_t<std::bit_width(sizeof(T)) - 2 + (std::is_signed_v<T> ? 3 : 0),
                         std::tuple<uint32_t, uint64_t, __uint128_t, int32_t, int64_t, __int128_t>>;

template <typename T>
T add(T a, T b) {
  return a + b;
}
template <typename T>
T subtract(T a, T b) {
  return a - b;
}
template <typename T>
T negate(T a) {
  return 0 - a;
}
template <typename T>
T multiply(T a, T b) {
  return a * b;
}
template <typename T>
T multiply_add(T a, T b, T c) {
  return a * b + c;
}
template <typename T>
T least(T a, T b) {
  return a < b ? a : b;
}
template <typename T>
T greatest(T a, T b) {
  return a < b ? b : a;
}
template <typename T>
Unsigned<T> magnitude(T a) {
  return a < 0 ? 0 - static_cast<Unsigned<T>>(a) : a;
}

template <typename T>
Doubled<T> multiply_wide(T a, T b) {
  return static_cast<Doubled<T>>(a) * b;
}

template <typename T>
T multiply_high(T a, T b) {
  return static_cast<T>(multiply_wide(a, b) >> (8 * sizeof(T)));
}

template <typename T>
Unsigned<T> distance(T a, T b) {
  return static_cast<Unsigned<T>>(greatest(a, b)) - static_cast<Unsigned<T>>(least(a, b));
}

int32_t saturated(int64_t value) {
  return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
}
int32_t add_saturating(int32_t a, int32_t b) { return saturated(int64_t{a} + b); }
int32_t subtract_saturating(int32_t a, int32_t b) { return saturated(int64_t{a} - b); }

// The manual leaves division by zero open. These are the GPU's answers.
template <typename T>
T divide(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return static_cast<T>(0 - static_cast<Unsigned<T>>(a));
  return static_cast<T>(a / b);
}

template <typename T>
T remainder(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return 0;
  return static_cast<T>(a % b);
}

template <typename T, int shift>
Word multiply_24(T a, T b) {
  const auto low_24 = [](T value) { return int64_t{static_cast<T>(static_cast<Word>(value) << 8) >> 8}; };
  return static_cast<Word>((low_24(a) * low_24(b)) >> shift);
}

template <typename T, auto function>
Word on_halves(Word a, Word b) {
  const auto half = [&](int shift) {
    return static_cast<uint16_t>(function(static_cast<T>(a >> shift), static_cast<T>(b >> shift)));
  };
  return half(0) | Word{half(16)} << 16;
}

struct DotProduct {
  bool a_is_signed;
  bool b_is_signed;
  uint8_t a_bits;
  uint8_t b_start;
};

Word dot_product(DotProduct how, Word a, Word b, Word sum) {
  const auto element = [](Word word, unsigned start, unsigned bits, bool is_signed) -> Word {
    word <<= 32 - start - bits;
    return is_signed ? static_cast<int32_t>(word) >> (32 - bits) : word >> (32 - bits);
  };
  for (unsigned i = 0; i * how.a_bits < 32; ++i) {
    sum += element(a, i * how.a_bits, how.a_bits, how.a_is_signed) *
           element(b, how.b_start + 8 * i, 8, how.b_is_signed);
  }
  return sum;
}

// Gives a + b + carry and the carry out. To subtract, it adds the complement, as the GPU does, whose flag
// after a subtraction is therefore set when nothing was borrowed.
template <typename T, bool subtracts>
void add_with_carry(Warp& warp, const Op& op) {
  const Input<T> a{warp, op.source(0)};
  const Input<T> b{warp, op.source(1)};
  const Input<bool> carry_in{warp, op.source(2)};
  Mask carry_out = 0;
  write_active_lanes<T>(warp, op.result(0), [&](unsigned lane) {
    const auto sum = Doubled<T>{a[lane]} + (subtracts ? ~b[lane] : b[lane]) + carry_in[lane];
    carry_out |= static_cast<Mask>(sum >> (8 * sizeof(T))) << lane;
    return sum;
  });
  warp.set_predicate(op.result(1), carry_out);
}

Operation addition(Width width) {
  return (width == Width::wide ? lanewise<add<Wide>, Opcode::add>() : lanewise<add<Word>, Opcode::add>())
      .with(Flow::sum);
}

Operation product(const Decoder& d) {
  if (d.is("mul24") || d.is("mad24")) {
    return for_type<uint32_t, int32_t>(d.type(), [&]<typename T>(T) {
      return d.has("hi") ? per_lane<multiply_24<T, 16>>() : lanewise<multiply_24<T, 0>>();
    });
  }
  if (d.has("lo"))
    return for_width(d.type(), []<typename T>(T) { return lanewise<multiply<T>, Opcode::multiply>(); });
  if (d.has("wide")) {
    return for_type<uint32_t, int32_t, uint16_t, int16_t>(
        d.type(), []<typename T>(T) { return lanewise<multiply_wide<T>, Opcode::multiply>(); });
  }
  if (d.type().bytes == 4) {
    return for_type<uint32_t, int32_t>(
        d.type(), []<typename T>(T) { return lanewise<multiply_high<T>, Opcode::multiply_high>(); });
  }
  return for_type<uint64_t, int64_t, uint16_t, int16_t>(
      d.type(), []<typename T>(T) { return per_lane<multiply_high<T>, Opcode::multiply_high>(); });
}

void decode_multiply(Decoder& d) { d.apply(product(d)); }

// The first operation on a and b, and then c is added.
void accumulate(Decoder& d, const Operation& first) {
  const Value term = d.compute(first, d.sources_for(first));
  const Operation sum = d.has("sat") ? per_lane<add_saturating>() : addition(term.width);
  d.compute(d.result(0, term.width), sum, {term, d.source(3, term.width)});
}

void decode_multiply_add(Decoder& d) {
  if (!d.is("mad") || !d.has("lo")) return accumulate(d, product(d));
  d.apply(for_width(d.type(), []<typename T>(T) {
    return lanewise<multiply_add<T>, Opcode::multiply_add>().with(Flow::sum);
  }));
}

void decode_add(Decoder& d) {
  if (d.is("add")) return d.apply(addition(width_of(d.type())));
  d.apply(for_width(d.type(), []<typename T>(T) { return lanewise<subtract<T>, Opcode::subtract>(); }));
}

void decode_carry(Decoder& d) {
  const Width width = width_of(d.type());
  const bool subtracts = d.is("sub") || d.is("subc");
  Values terms{d.source(1, width), d.source(2, width)};
  if (d.is("mad") || d.is("madc")) terms = {d.compute(product(d), terms), d.source(3, width)};
  terms.push_back(d.instruction().opcode.ends_with('c') ? d.carry_flag()
                                                        : d.literal(subtracts, Width::predicate));
  const Handler handler = for_width(d.type(), [&]<typename T>(T) -> Handler {
    return subtracts ? add_with_carry<T, true> : add_with_carry<T, false>;
  });
  d.emit(subtracts ? "subtract_with_borrow" : "add_with_carry", handler,
         {d.result(0, width), d.has("cc") ? d.carry_flag() : d.temporary(Width::predicate)}, terms);
}

Operation extreme(const Type& type, bool wants_least) {
  if (type.elements == 2) {
    if (type.is_signed()) {
      return wants_least ? per_lane<on_halves<int16_t, least<int16_t>>>()
                         : per_lane<on_halves<int16_t, greatest<int16_t>>>();
    }
    return wants_least ? per_lane<on_halves<uint16_t, least<uint16_t>>>()
                       : per_lane<on_halves<uint16_t, greatest<uint16_t>>>();
  }
  return for_integer(type, [&]<typename T>(T) {
    return wants_least ? lanewise<least<T>, Opcode::minimum>() : lanewise<greatest<T>, Opcode::maximum>();
  });
}

void decode_extreme(Decoder& d) {
  const Operation operation = extreme(d.type(), d.is("min"));
  if (!d.has("relu")) return d.apply(operation);
  const Value value = d.compute(operation, d.sources_for(operation));
  d.compute(d.result(0, Width::word), extreme(d.type(), false), {value, d.literal(0, Width::word)});
}

void decode_divide(Decoder& d) {
  d.apply(for_integer(d.type(), [&]<typename T>(T) {
    return d.is("div") ? per_lane<divide<T>, Opcode::divide>() : per_lane<remainder<T>, Opcode::remainder>();
  }));
}

void decode_dot_product(Decoder& d) {
  const uint8_t a_bits = d.is("dp4a") ? 8 : 16;
  const uint8_t b_start = d.has("hi") ? 16 : 0;
  d.apply(per_lane<dot_product>(), DotProduct{d.type(0).is_signed(), d.type(1).is_signed(), a_bits, b_start});
}

}  // namespace

void add_integer_forms(FormTable& table) {
  const std::string integers = " u16|u32|u64|s16|s32|s64";
  table.add("add|sub" + integers, decode_add);
  table.add("add|sub sat s32", [](Decoder& d) {
    d.apply(d.is("add") ? per_lane<add_saturating>() : per_lane<subtract_saturating>());
  });
  table.add("add u16x2|s16x2", [](Decoder& d) { d.apply(per_lane<on_halves<Word, add<Word>>>()); });
  table.add("mul lo|hi" + integers, decode_multiply);
  table.add("mul wide u16|u32|s16|s32", decode_multiply);
  table.add("mul24 lo|hi u32|s32", decode_multiply);
  table.add("mad lo|hi" + integers, decode_multiply_add);
  table.add("mad wide u16|u32|s16|s32", decode_multiply_add);
  table.add("mad24 lo|hi u32|s32", decode_multiply_add);
  table.add("mad|mad24 hi sat s32", decode_multiply_add);
  table.add("add|sub cc u32|s32|u64|s64", decode_carry);
  table.add("addc|subc cc? u32|s32|u64|s64", decode_carry);
  table.add("mad lo|hi cc u32|s32|u64|s64", decode_carry);
  table.add("madc lo|hi cc? u32|s32|u64|s64", decode_carry);
  table.add("div|rem" + integers, decode_divide);
  table.add("min|max" + integers + "|u16x2|s16x2", decode_extreme);
  table.add("min|max relu s16x2|s32", decode_extreme);
  table.add("sad" + integers, [](Decoder& d) {
    accumulate(d, for_integer(d.type(), []<typename T>(T) { return per_lane<distance<T>>(); }));
  });
  table.add("abs s16|s32|s64", [](Decoder& d) {
    d.apply(for_type<int16_t, int32_t, int64_t>(
        d.type(), []<typename T>(T) { return lanewise<magnitude<T>, Opcode::magnitude>(); }));
  });
  table.add("neg s16|s32|s64", [](Decoder& d) {
    d.apply(for_width(d.type(), []<typename T>(T) { return lanewise<negate<T>, Opcode::negate>(); }));
  });
  table.add("dp4a u32|s32 u32|s32", decode_dot_product);
  table.add("dp2a lo|hi u32|s32 u32|s32", decode_dot_product);
}

}  // namespace opencudart::cpu
