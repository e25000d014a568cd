// Arithmetic on f16 and bf16, single or paired. It is rounded once.
#include <algorithm>

#include "cpu_driver/interpreter/instructions/floating.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/numbers/plain_halves.hpp"

namespace opencudart::cpu {
namespace {

struct HalfOperation {
  enum class Kind : uint8_t { add, sub, mul, fma, min, max, abs, neg, ex2, tanh };

  Kind kind;
  FloatFormat format;
  Extreme extreme;
  uint8_t elements;
  bool flushes;
  bool saturates;
  bool rectifies;
};

// Products are exact in a double. Sums may not be, hence the rounding to odd.
double evaluate(const HalfOperation& how, double a, double b, double c) {
  switch (how.kind) {
    using enum HalfOperation::Kind;
    case add: return sum_rounded_to_odd(a, b);
    case sub: return sum_rounded_to_odd(a, -b);
    case mul: return a * b;
    case fma: return sum_rounded_to_odd(a * b, c);
    case abs: return std::abs(a);
    case neg: return -a;
    case min:
    case max: return how.extreme(a, b);
    case ex2: return std::exp2(a);
    case tanh: return std::tanh(a);
  }
  return 0;
}

Word run_half(HalfOperation how, Word a, Word b, Word c) {
  const auto flush = [&](Word bits) { return how.flushes ? how.format.flushed(bits) : bits; };
  Word result = 0;
  for (unsigned shift = 0; shift < 16U * how.elements; shift += 16) {
    const auto element = [&](Word word) { return how.format.decode(flush(word >> shift)); };
    double value = evaluate(how, element(a), element(b), element(c));
    if (how.saturates) value = value > 0 ? std::min(value, 1.0) : 0;
    if (how.rectifies && value <= 0) value = 0;
    // As in single precision, whether a result is too small is decided at full precision.
    if (how.flushes && how.format.magnitude(how.format.encode(2 * value)) < 2 * how.format.least_normal())
      value *= 0;
    result |= how.format.encode(value) << shift;
  }
  return result;
}

using Kind = HalfOperation::Kind;

// The usual forms, with no modifier. Each is a fused sum.
template <bool is_bfloat, Kind kind, int elements>
Word plain_half(Word a, Word b, Word c) {
  using Half = PlainHalf<is_bfloat>;
  const auto element = [&](int shift) {
    const float x = Half::widen(a >> shift);
    const float y = Half::widen(b >> shift);
    if constexpr (kind == Kind::add || kind == Kind::sub)
      return Half::fused(x, 1, kind == Kind::add ? y : -y);
    return Half::fused(x, y, kind == Kind::mul ? -0.0F : Half::widen(c >> shift));
  };
  return elements == 1 ? element(0) : element(0) | element(16) << 16;
}

template <bool is_bfloat, int elements>
Operation plain_operation(Kind kind) {
  return std::array{lanewise<plain_half<is_bfloat, Kind::add, elements>>(),
                    lanewise<plain_half<is_bfloat, Kind::sub, elements>>(),
                    lanewise<plain_half<is_bfloat, Kind::mul, elements>>(),
                    lanewise<plain_half<is_bfloat, Kind::fma, elements>>()}[static_cast<size_t>(kind)];
}

Operation plain_operation(const Type& type, Kind kind) {
  if (type.name.starts_with("bf16"))
    return type.elements == 1 ? plain_operation<true, 1>(kind) : plain_operation<true, 2>(kind);
  return type.elements == 1 ? plain_operation<false, 1>(kind) : plain_operation<false, 2>(kind);
}

template <size_t source_count>
void decode_half(Decoder& d) {
  Values sources(3, d.literal(0, Width::word));
  for (size_t i = 0; i < source_count; ++i) sources[i] = d.source(i + 1, Width::word);
  // min and max come before abs, which is also one of their modifiers.
  const auto kind =
      d.which<HalfOperation::Kind>({"add", "sub", "mul", "fma", "min", "max", "abs", "neg", "ex2", "tanh"});
  if (kind <= Kind::fma && !d.has("ftz") && !d.has("sat") && !d.has("relu"))
    return d.compute(d.result(0, Width::word), plain_operation(d.type(), kind).with(Flow::halves), sources);
  d.compute(d.result(0, Width::word), per_lane<run_half>().with(Flow::halves), sources,
            HalfOperation{kind, format_of(d.type()), Extreme::of(d), d.type().elements, d.has("ftz"),
                          d.has("sat"), d.has("relu")});
}

}  // namespace

void add_half_forms(FormTable& table) {
  table.add("add|sub|mul rn? ftz? sat? f16|f16x2", decode_half<2>);
  table.add("add|sub|mul rn? bf16|bf16x2", decode_half<2>);
  table.add("fma rn ftz? sat|relu? f16|f16x2", decode_half<3>);
  table.add("fma rn relu? bf16|bf16x2", decode_half<3>);
  table.add("abs|neg ftz? f16|f16x2|bf16|bf16x2", decode_half<1>);
  table.add("min|max ftz? NaN? f16|f16x2|bf16|bf16x2", decode_half<2>);
  table.add("min|max ftz? NaN? xorsign abs f16|f16x2|bf16|bf16x2", decode_half<2>);
  table.add("ex2|tanh approx ftz? f16|f16x2|bf16|bf16x2", decode_half<1>);
}

}  // namespace opencudart::cpu
