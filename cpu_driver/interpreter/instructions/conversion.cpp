// cvt. Each conversion is a short chain of simple steps, which spares a handler for every pair of types.
#include <algorithm>

#include "cpu_driver/interpreter/instructions/floating.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/numbers/plain_halves.hpp"

namespace opencudart::cpu {
namespace {

template <typename To, typename From>
To convert(From value) {
  return static_cast<To>(value);
}

// Under any rounding mode. Clang's usual conversion subtracts, and so makes -0 of 0 when rounding down.
template <typename To>
To convert_unsigned(Wide value) {
#ifdef __clang__
#pragma STDC FENV_ACCESS ON
#endif
  return static_cast<To>(value);
}

// The values of an integer type.
struct Range {
  uint8_t bits;
  bool is_signed;

  static Range of(const Type& type) { return {static_cast<uint8_t>(8 * type.bytes), type.is_signed()}; }
  [[nodiscard]] int64_t least() const { return is_signed ? int64_t{-1} << (bits - 1) : 0; }
  [[nodiscard]] uint64_t most() const { return UINT64_MAX >> (64 - bits + (is_signed ? 1 : 0)); }
};

template <typename T>
Wide clamp_integer(Range range, T value) {
  return value < 0 ? std::max<int64_t>(value, range.least()) : std::min<uint64_t>(value, range.most());
}

Word pack_saturated(Range range, int32_t high, int32_t low, Word rest) {
  const auto field = [&](int32_t value) { return clamp_integer(range, value) & ((1U << range.bits) - 1); };
  return ((Wide{rest} << range.bits | field(high)) << range.bits) | field(low);
}

struct ToInteger {
  Range range;
  Wide for_nan;
};

// The value is whole already.
Wide clamp_to_integer(ToInteger how, double value) {
  if (std::isnan(value)) return how.for_nan;
  if (value >= static_cast<double>(how.range.most())) return how.range.most();
  if (value <= static_cast<double>(how.range.least())) return how.range.least();
  return value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
}

int32_t truncate_to_int(float value) {
  const auto whole = static_cast<int32_t>(std::abs(value) < 0x1p31F ? value : 0.0F);
  return value >= 0x1p31F ? INT32_MAX : value <= -0x1p31F ? INT32_MIN : whole;
}

// Exact, or rounded to odd.
template <typename T>
double to_sticky_double(T value) {
  return sum_rounded_to_odd(static_cast<double>(value >> 32) * 0x1p32, static_cast<Word>(value));
}

// Without SSE4.1, rounding lets a signalling NaN through as it is.
template <typename T>
T quiet(T nan) {
  return canonical(nan + nan);
}

template <typename T>
T nearest_whole(T a) {
  return std::isnan(a) ? quiet(a) : std::nearbyint(a);
}
template <typename T>
T whole_part(T a) {
  return std::isnan(a) ? quiet(a) : std::trunc(a);
}
template <typename T>
T whole_below(T a) {
  return std::isnan(a) ? quiet(a) : std::floor(a);
}
template <typename T>
T whole_above(T a) {
  return std::isnan(a) ? quiet(a) : std::ceil(a);
}

float narrow_flushing(double a) { return flushed_result(static_cast<float>(a), static_cast<float>(2 * a)); }

struct Element {
  FloatFormat format;
  uint8_t shift;
};

float widen(Element element, Word bits) {
  return canonical(static_cast<float>(element.format.decode(bits >> element.shift)));
}

// Conversions to and from double precision keep a NaN's sign and the top of its payload.
double widen_half_to_double(Word bits) {
  const double value = formats::f16.decode(bits);
  return std::isnan(value) ? std::bit_cast<double>(std::bit_cast<Wide>(value) | Wide{bits & 0x3ff} << 42)
                           : value;
}

Word narrowed_nan(const FloatFormat& format, double nan) {
  const Word payload =
      (std::bit_cast<Wide>(nan) >> (52 - format.fraction_bits)) & (format.least_normal() - 1);
  return format.encode(std::copysign(HUGE_VAL, nan)) | format.least_normal() / 2 | payload;
}

// The GPU does this one in integers, which shows in what becomes of NaNs.
struct Finite {
  bool always;
};

Word round_to_tf32(Finite finite, Word bits) {
  const auto is_finite = [](Word word) { return std::isfinite(std::bit_cast<float>(word)); };
  constexpr Word last_place = 1 << 13;
  const Word rounded = (is_finite(bits) ? bits + last_place / 2 : bits) & ~(last_place - 1);
  return finite.always && !is_finite(rounded) ? rounded - last_place : rounded;
}

Word widen_bfloat(Word bits) { return bits << 16; }

struct Narrowing {
  FloatFormat format;
  Rounding rounding;
  bool rectifies;
  bool keeps_payload;
  uint8_t shift;
  float most;  // The largest magnitude that it gives.
};

Word narrow(Narrowing how, double value) {
  if (how.keeps_payload && std::isnan(value)) return narrowed_nan(how.format, value);
  if (how.rectifies && value <= 0) value = 0;
  return how.format.encode(std::clamp<double>(value, -how.most, how.most), how.rounding) << how.shift;
}

float widen_half(Word bits) { return canonical(widened_half(bits)); }

template <bool is_bfloat, int shift>
Word narrow_to_nearest(float value) {
  return PlainHalf<is_bfloat>::narrow(value) << shift;
}

Word join(Word a, Word b) { return a | b; }

// A word whose upper bits repeat the sign of the type, or are zero.
Value extended(Decoder& d, Value value, const Type& type) {
  if (type.bytes >= 4) return value;
  return d.compute(
      for_type<uint8_t, int8_t, uint16_t, int16_t>(
          type,
          []<typename T>(T) { return lanewise<convert<int32_t, T>, Opcode::convert>().with(Flow::copies); }),
      {value});
}

Value integer_source(Decoder& d, Width width) {
  const Type from = d.last_type();
  const bool is_cut = width == Width::word;
  return d.resized(extended(d, d.source(1, is_cut ? width : width_of(from)), from), width, from.is_signed());
}

void assign_integer(Decoder& d, Value value) {
  const Width width = width_of(d.type());
  d.assign(d.result(0, width, d.type().is_signed()), d.resized(value, width));
}

void decode_between_integers(Decoder& d) {
  const Type to = d.type();
  const Type from = d.last_type();
  if (d.has("sat")) {
    const Operation clamp =
        from.is_signed() ? per_lane<clamp_integer<int64_t>>() : per_lane<clamp_integer<Wide>>();
    return assign_integer(d, d.compute(clamp, {integer_source(d, Width::wide)}, Range::of(to)));
  }
  const Value value = to.bytes <= from.bytes ? d.source(1, width_of(to)) : integer_source(d, width_of(to));
  const Operand& result = d.operand(0);
  const bool fills_register =
      result.kind == Operand::Kind::reg && d.function().body.registers[result.index].bytes == to.bytes;
  assign_integer(d, fills_register ? value : extended(d, value, to));
}

void decode_pack(Decoder& d) {
  const auto kind = d.which({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const Range range{static_cast<uint8_t>(2 << kind / 2), kind % 2 == 1};
  const Value rest = range.bits == 16 ? d.literal(0, Width::word) : d.source(3, Width::word);
  d.compute(d.result(0, Width::word), per_lane<pack_saturated>(),
            {d.source(1, Width::word), d.source(2, Width::word), rest}, range);
}

// An operand, or one element of it, as a float or a double.
Value float_source(Decoder& d, size_t index = 1, unsigned element = 0) {
  const Type from = d.last_type();
  const Value value = d.source(index, width_of(from));
  if (from == "f32" && d.type() == "f16") return value;  // The GPU ignores .ftz here.
  if (from == "f32" || from == "f64") return flush_if_asked(d, value, from);
  if (from == "f16" && d.type() == "f64") return d.compute(per_lane<widen_half_to_double>(), {value});
  if (from == "f16") return d.compute(lanewise<widen_half>(), {value});
  if (from == "bf16") return d.compute(lanewise<widen_bfloat>(), {value});
  const auto shift = static_cast<uint8_t>(element * 8 * from.bytes / from.elements);
  return d.compute(per_lane<widen>(), {value}, Element{format_of(from), shift});
}

Value as_double(Decoder& d, Value value) {
  return value.width == Width::wide ? value
                                    : d.compute(lanewise<convert<double, float>, Opcode::convert>(), {value});
}

Value rounded_to_whole(Decoder& d, Value value) {
  const auto choose = [&]<typename T>(T) {
    return std::array{lanewise<nearest_whole<T>, Opcode::round_to_nearest>(),
                      lanewise<whole_part<T>, Opcode::round_toward_zero>(),
                      lanewise<whole_below<T>, Opcode::round_down>(),
                      lanewise<whole_above<T>, Opcode::round_up>()}[static_cast<size_t>(rounding_of(d))];
  };
  return d.compute(value.width == Width::wide ? choose(0.0) : choose(0.0F), {value});
}

// To one element of a format narrower than f32.
Value narrowed(Decoder& d, Value value, unsigned element = 0) {
  const Type to = d.type();
  const auto shift = static_cast<uint8_t>(to == "tf32" ? 13 : element * 8 * to.bytes / to.elements);
  if (d.last_type() == "f32" && to.bytes == 2 * to.elements && d.has("rn") && !d.has("relu") &&
      !d.has("satfinite")) {
    const std::array operations{
        lanewise<narrow_to_nearest<false, 0>>(), lanewise<narrow_to_nearest<false, 16>>(),
        lanewise<narrow_to_nearest<true, 0>>(), lanewise<narrow_to_nearest<true, 16>>()};
    return d.compute(operations[(to.name.starts_with("bf16") ? 2 : 0) + element],
                     {saturate_if_asked(d, value)});
  }
  const FloatFormat format = format_of(to);
  const auto most = static_cast<float>(d.has("satfinite") ? format.decode(format.largest()) : HUGE_VAL);
  return d.compute(per_lane<narrow>(), {as_double(d, saturate_if_asked(d, value))},
                   Narrowing{format, rounding_of(d), d.has("relu"), d.last_type() == "f64", shift, most});
}

void decode_from_integer(Decoder& d) {
  const Type to = d.type();
  const bool is_signed = d.last_type().is_signed();
  if (to.bytes == 2) {
    const Operation sticky =
        is_signed ? per_lane<to_sticky_double<int64_t>>() : per_lane<to_sticky_double<Wide>>();
    return d.assign(d.result(0, Width::word),
                    narrowed(d, d.compute(sticky, {integer_source(d, Width::wide)})));
  }
  // A compiler's vector conversions of unsigned words are right only when rounding to nearest.
  const bool is_common = d.last_type().bytes <= 4 && d.has("rn");
  const Operation operation = for_type<float, double>(to, [&]<typename T>(T) {
    if (is_common)
      return is_signed ? lanewise<convert<T, int32_t>, Opcode::convert>()
                       : lanewise<convert<T, Word>, Opcode::convert>();
    return is_signed ? per_lane<convert<T, int64_t>, Opcode::convert>() : per_lane<convert_unsigned<T>>();
  });
  const Value value = compute_rounded(d, operation, {integer_source(d, operation.sources[0])});
  d.assign(d.result(0, value.width), saturate_if_asked(d, value));
}

void decode_to_integer(Decoder& d) {
  const Type to = d.type();
  Value value = float_source(d);
  if (to == "s32" && value.width == Width::word) {
    if (!d.has("rzi")) value = rounded_to_whole(d, value);
    return assign_integer(d, d.compute(lanewise<truncate_to_int, Opcode::truncate_to_int>(), {value}));
  }
  const Range range = Range::of(to);
  const bool nan_sets_top_bit = to.bytes == 8 || d.last_type() == "f64";
  const Wide top_bit = range.is_signed ? range.least() : Wide{1} << (range.bits - 1);
  assign_integer(d, d.compute(per_lane<clamp_to_integer>(), {as_double(d, rounded_to_whole(d, value))},
                              ToInteger{range, nan_sets_top_bit ? top_bit : 0}));
}

void decode_between_floats(Decoder& d) {
  const Type to = d.type();
  Value value = float_source(d);
  if (d.has("rni") || d.has("rzi") || d.has("rmi") || d.has("rpi")) value = rounded_to_whole(d, value);
  if (to == "f64") {
    value = saturate_if_asked(d, as_double(d, value));
  } else if (to == "f32") {
    if (value.width == Width::wide) {
      value = compute_rounded(
          d, d.has("ftz") ? per_lane<narrow_flushing>() : lanewise<convert<float, double>, Opcode::convert>(),
          {value});
    } else {
      value = flush_if_asked(d, value, to);
    }

    value = saturate_if_asked(d, value);
  } else {
    value = narrowed(d, value);
  }
  d.assign(d.result(0, value.width), value);
}

// From two operands, of which the first becomes the upper element, or from one pair.
void decode_pair(Decoder& d) {
  const bool from_pair = d.last_type().elements == 2;
  const Value high = narrowed(d, float_source(d, 1, 1), 1);
  const Value low = narrowed(d, float_source(d, from_pair ? 1 : 2, 0), 0);
  d.compute(d.result(0, Width::word), lanewise<join, Opcode::bit_or>().with(Flow::opaque), {high, low});
}

}  // namespace

void add_conversion_forms(FormTable& table) {
  const std::string integers = " u8|u16|u32|u64|s8|s16|s32|s64";
  const std::string floats = " f16|bf16|f32|f64";
  table.add("cvt sat?" + integers + integers, decode_between_integers);
  table.add("cvt rn|rz|rm|rp ftz? sat?" + floats + integers, decode_from_integer);
  table.add("cvt rni|rzi|rmi|rpi ftz? sat?" + integers + floats, decode_to_integer);
  table.add("cvt rn|rz|rm|rp|rni|rzi|rmi|rpi? ftz? sat?" + floats + floats, decode_between_floats);
  table.add("cvt rn|rz relu? satfinite? f16|bf16 f32", decode_between_floats);
  table.add("cvt rn|rz relu? tf32 f32", decode_between_floats);
  table.add("cvt rna satfinite? tf32 f32",
            [](Decoder& d) { d.apply(per_lane<round_to_tf32>(), Finite{d.has("satfinite")}); });
  table.add("cvt rn|rz relu? satfinite? f16x2|bf16x2 f32", decode_pair);
  table.add("cvt rn relu? satfinite e4m3x2|e5m2x2 f32|f16x2", decode_pair);
  table.add("cvt rn relu? f16x2 e4m3x2|e5m2x2", decode_pair);
  table.add_unrecorded("cvt rn|rz relu? satfinite tf32 f32", decode_between_floats);
  const std::string small_pairs = " e4m3x2|e5m2x2|e3m2x2|e2m3x2|e2m1x2";
  table.add_unrecorded("cvt rn|rz relu? satfinite" + small_pairs + " f32|f16x2|bf16x2", decode_pair);
  table.add_unrecorded("cvt rn relu? satfinite? f16x2|bf16x2" + small_pairs, decode_pair);
  table.add("cvt pack sat u16|s16 s32", decode_pack);
  table.add("cvt pack sat u2|s2|u4|s4|u8|s8 s32 b32", decode_pack);
}

}  // namespace opencudart::cpu
