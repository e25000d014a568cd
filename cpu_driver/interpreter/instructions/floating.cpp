// Single and double precision arithmetic that is defined to the last bit.
#include "cpu_driver/interpreter/instructions/floating.hpp"

#include <limits>

#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/numbers/widened_half.hpp"

namespace opencudart::cpu {
namespace {

// The manual leaves open what abs and neg make of a NaN. In double precision the GPU only makes it quiet.
float keeping_nan(float, float result) { return result; }
double keeping_nan(double a, double result) { return std::isnan(a) ? a + a : result; }

template <typename T>
T add(T a, T b) {
  return canonical(a + b, a, b);
}
template <typename T>
T subtract(T a, T b) {
  return canonical(a - b, a, b);
}
template <typename T>
T multiply(T a, T b) {
  return canonical(a * b, a, b);
}
template <typename T>
T divide(T a, T b) {
  return canonical(a / b, a, b);
}
template <typename T>
T fused(T a, T b, T c) {
  return canonical(std::fma(a, b, c), a, b, c);
}
template <typename T>
T reciprocal(T a) {
  return canonical(1 / a);
}
template <typename T>
T square_root(T a) {
  return canonical(std::sqrt(a), a);
}
template <typename T>
T magnitude(T a) {
  return keeping_nan(a, std::abs(a));
}
template <typename T>
T negate(T a) {
  return keeping_nan(a, -a);
}
template <typename T>
T copy_sign(T a, T b) {
  return std::copysign(b, a);
}
template <typename T>
T saturate(T a) {
  return a > 0 ? (a < 1 ? a : 1) : 0;
}

// Sums of tiny values are exact.
float add_flushing(float a, float b) { return flushed(add(flushed(a), flushed(b))); }
float subtract_flushing(float a, float b) { return flushed(subtract(flushed(a), flushed(b))); }

template <auto function>
float scale_flushing(float a, float b) {
  return flushed_result(function(flushed(a), flushed(b)), function(2 * flushed(a), flushed(b)));
}

float reciprocal_flushing(float a) { return scale_flushing<divide<float>>(1, a); }

float fused_flushing(float a, float b, float c) {
  return flushed_result(fused(flushed(a), flushed(b), flushed(c)),
                        std::fma(2 * flushed(a), flushed(b), 2 * flushed(c)));
}

// A NaN loses to a number, and -0 is less than +0.
template <typename T, bool wants_least>
T extreme(T a, T b) {
  const auto x = std::bit_cast<Stored<T>>(a);
  const auto y = std::bit_cast<Stored<T>>(b);
  const T of_equals = std::bit_cast<T>(wants_least ? x | y : x & y);
  const bool b_wins = wants_least ? b < a : b > a;
  const T chosen = b_wins || std::isnan(a) ? b : a;
  return canonical(a == b ? of_equals : chosen);
}

float flush(float a) { return canonical(flushed(a)); }

float modified_extreme(Extreme choose, float a, float b) {
  return canonical(static_cast<float>(choose(a, b)));
}

enum class Class : uint8_t { finite, infinite, number, notanumber, normal, subnormal };
struct Test {
  Class wanted;
};

template <typename T>
bool test(Test test, T a) {
  switch (test.wanted) {
    case Class::finite: return std::isfinite(a);
    case Class::infinite: return std::isinf(a);
    case Class::number: return !std::isnan(a);
    case Class::notanumber: return std::isnan(a);
    case Class::normal: return std::isnormal(a) || a == 0;
    case Class::subnormal: return std::fpclassify(a) == FP_SUBNORMAL;
  }
  return false;
}

template <typename T>
Operation arithmetic(const Decoder& d) {
  if (d.is("add")) return lanewise<add<T>, Opcode::add>();
  if (d.is("sub")) return lanewise<subtract<T>, Opcode::subtract>();
  if (d.is("mul")) return lanewise<multiply<T>, Opcode::multiply>();
  if (d.is("div")) return lanewise<divide<T>, Opcode::divide>();
  if (d.is("rcp")) return lanewise<reciprocal<T>, Opcode::reciprocal>();
  if (d.is("sqrt")) return lanewise<square_root<T>, Opcode::square_root>();
  if (d.is("abs")) return lanewise<magnitude<T>, Opcode::magnitude>();
  if (d.is("neg")) return lanewise<negate<T>, Opcode::negate>();
  if (d.is("min")) return lanewise<extreme<T, true>, Opcode::minimum>();
  if (d.is("max")) return lanewise<extreme<T, false>, Opcode::maximum>();
  if (d.is("copysign")) return lanewise<copy_sign<T>, Opcode::copy_sign>();
  return lanewise<fused<T>, Opcode::multiply_add>();
}

void decode_arithmetic(Decoder& d) {
  apply_floating(d, d.type() == "f32" ? arithmetic<float>(d) : arithmetic<double>(d));
}

Operation flushing_arithmetic(const Decoder& d) {
  return std::array{lanewise<fused_flushing>(),
                    lanewise<add_flushing>(),
                    lanewise<subtract_flushing>(),
                    lanewise<scale_flushing<multiply<float>>>(),
                    lanewise<scale_flushing<divide<float>>>(),
                    lanewise<reciprocal_flushing>()}[d.which({"fma", "add", "sub", "mul", "div", "rcp"})];
}

void decode_common(Decoder& d) {
  if (!d.has("ftz") || d.is("sqrt")) return decode_arithmetic(d);
  const Operation operation = flushing_arithmetic(d);
  d.assign(d.result(0, Width::word),
           saturate_if_asked(d, compute_rounded(d, operation, d.sources_for(operation))));
}

Word high_word(Wide pair) { return pair >> 32; }
Wide paired(Word low, Word high) { return low | Wide{high} << 32; }

void decode_pair(Decoder& d) {
  d.require_target(100);
  const Operation operation = d.has("ftz") ? flushing_arithmetic(d) : arithmetic<float>(d);
  Values lows;
  Values highs;
  for (size_t index = 1; index <= operation.sources.size(); ++index) {
    const Value pair = d.source(index, Width::wide);
    lows.push_back(d.resized(pair, Width::word));
    highs.push_back(d.compute(lanewise<high_word>().with(Flow::moves_one), {pair}));
  }
  d.compute(d.result(0, Width::wide), lanewise<paired, Opcode::from_halves>().with(Flow::moves_two),
            {compute_rounded(d, operation, lows), compute_rounded(d, operation, highs)});
}

float from_f16(uint16_t bits) { return widened_half(bits); }
Word from_bf16(uint16_t bits) { return Word{bits} << 16; }

// Only the last source is in single precision.
void decode_mixed(Decoder& d) {
  d.require_target(100);
  const Operation operation = arithmetic<float>(d);
  Values sources = d.sources_for(operation);
  for (Value& half : std::span{sources}.first(sources.size() - 1))
    half = d.compute(d.has("f16") ? lanewise<from_f16>() : lanewise<from_bf16>(), {half});
  d.assign(d.result(0, Width::word), saturate_if_asked(d, compute_rounded(d, operation, sources)));
}

void decode_extreme_of_three(Decoder& d) {
  d.require_target(100);
  const auto source = [&](size_t index) {
    const Value value = flush_if_asked(d, d.source(index, Width::word), d.type());
    return d.has("abs") ? d.compute(lanewise<magnitude<float>, Opcode::magnitude>(), {value}) : value;
  };
  const Operation choose = d.has("NaN") ? per_lane<modified_extreme>() : arithmetic<float>(d);
  const Value of_two = d.compute(choose, {source(1), source(2)}, Extreme::of(d));
  d.compute(d.result(0, Width::word), choose, {of_two, source(3)}, Extreme::of(d));
}

void decode_extreme(Decoder& d) {
  if (d.operand_count() == 4 && !d.has("xorsign")) return decode_extreme_of_three(d);
  if (!d.has("NaN") && !d.has("xorsign")) return decode_arithmetic(d);
  const auto source = [&](size_t index) { return flush_if_asked(d, d.source(index, Width::word), d.type()); };
  d.compute(d.result(0, Width::word), per_lane<modified_extreme>(), {source(1), source(2)}, Extreme::of(d));
}

void decode_test(Decoder& d) {
  d.apply(d.type() == "f32" ? per_lane<test<float>>() : per_lane<test<double>>(),
          Test{d.which<Class>({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})});
}

}  // namespace

FloatFormat format_of(const Type& type) {
  if (type.name.starts_with("f16")) return formats::f16;
  if (type.name.starts_with("bf16")) return formats::bf16;
  if (type.name.starts_with("e4m3")) return formats::e4m3;
  if (type.name.starts_with("e5m2")) return formats::e5m2;
  if (type == "e3m2x2") return formats::e3m2;
  if (type == "e2m3x2") return formats::e2m3;
  if (type == "e2m1x2") return formats::e2m1;
  return type == "tf32" ? formats::tf32 : formats::f32;
}

Rounding rounding_of(const Decoder& d) {
  return d.which({"rn", "rz", "rm", "rp", "rna"}, d.which<Rounding>({"rni", "rzi", "rmi", "rpi"}));
}

Value flush_if_asked(Decoder& d, Value value, const Type& type) {
  return d.has("ftz") && type == "f32" ? d.compute(lanewise<flush, Opcode::flush>(), {value}) : value;
}

Value saturate_if_asked(Decoder& d, Value value) {
  if (!d.has("sat")) return value;
  return d.compute(value.width == Width::word ? lanewise<saturate<float>, Opcode::saturate>()
                                              : lanewise<saturate<double>, Opcode::saturate>(),
                   {value});
}

Value compute_rounded(Decoder& d, const Operation& operation, Values sources) {
  const Value value = d.compute(operation, std::move(sources));
  d.latest().rounding = d.which<ir::RoundingMode>({"rn", "rz", "rm", "rp"});
  return value;
}

void apply_floating(Decoder& d, const Operation& operation) {
  Values sources = d.sources_for(operation);
  for (Value& source : sources) source = flush_if_asked(d, source, d.type());
  const Value value = flush_if_asked(d, compute_rounded(d, operation, sources), d.type());
  d.assign(d.result(0, operation.result), saturate_if_asked(d, value));
}

double Extreme::operator()(double a, double b) const {
  if (keeps_nan && (std::isnan(a) || std::isnan(b))) return std::numeric_limits<double>::quiet_NaN();
  const auto choose = wants_least ? extreme<double, true> : extreme<double, false>;
  if (!xors_signs) return choose(a, b);
  return std::copysign(choose(std::abs(a), std::abs(b)), std::signbit(a) != std::signbit(b) ? -1 : 1);
}

void add_floating_forms(FormTable& table) {
  table.add("add|sub|mul rn|rz|rm|rp? ftz? sat? f32", decode_common);
  table.add("add|sub|mul rn|rz|rm|rp? f64", decode_arithmetic);
  table.add("fma|mad rn|rz|rm|rp ftz? sat? f32", decode_common);
  table.add_unrecorded("mad ftz? sat? f32", decode_common);  // Before PTX 3.2, .rn could be left out.
  table.add("fma|mad|div|rcp|sqrt rn|rz|rm|rp f64", decode_arithmetic);
  // The manual bounds the error of .approx and .full; the exact answer is within any bound.
  table.add("div rn|rz|rm|rp|full ftz? f32", decode_common);
  table.add("rcp|sqrt rn|rz|rm|rp|approx ftz? f32", decode_common);
  table.add("abs|neg ftz? f32", decode_arithmetic);
  table.add("abs|neg|min|max f64", decode_arithmetic);
  table.add("min|max ftz? NaN? f32", decode_extreme);
  table.add("min|max ftz? NaN? xorsign abs f32", decode_extreme);
  table.add_unrecorded("min|max ftz? NaN? abs f32", decode_extreme_of_three);
  table.add_unrecorded("add|sub|mul rn|rz|rm|rp? ftz? f32x2", decode_pair);
  table.add_unrecorded("fma rn|rz|rm|rp ftz? f32x2", decode_pair);
  table.add_unrecorded("add|sub rn|rz|rm|rp? sat? f32 f16|bf16", decode_mixed);
  table.add_unrecorded("fma rn|rz|rm|rp sat? f32 f16|bf16", decode_mixed);
  table.add("copysign f32|f64", decode_arithmetic);
  table.add("testp finite|infinite|number|notanumber|normal|subnormal f32|f64", decode_test);
}

}  // namespace opencudart::cpu
