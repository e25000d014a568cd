// Approximate instructions. They are well within the manual's bounds, but do not have the GPU's last bits.
#include <limits>

#include "cpu_driver/interpreter/instructions/floating.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/numbers/elementary.hpp"

namespace opencudart::cpu {
namespace {

float sine(float a) { return canonical(elementary::sine(a)); }
float cosine(float a) { return canonical(elementary::cosine(a)); }
float logarithm(float a) { return canonical(elementary::logarithm(a)); }
float power_of_two(float a) { return canonical(exponential::of(a)); }
float hyperbolic_tangent(float a) { return canonical(elementary::hyperbolic_tangent(a)); }

template <typename T>
T reciprocal_root(T a) {
  return canonical(1 / std::sqrt(a));
}

// It multiplies by the reciprocal, which for the largest divisors is zero.
float fast_quotient(float a, float b) {
  return canonical(std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b);
}

double reciprocal(double a) { return 1 / a; }

// The .approx.ftz.f64 forms read and write the upper word alone.
template <auto function>
Wide on_upper_word(Wide a) {
  const auto upper = [](Wide bits) {
    const bool subnormal = std::abs(std::bit_cast<double>(bits)) < std::numeric_limits<double>::min();
    return bits & (subnormal ? Wide{1} << 63 : ~Wide{0} << 32);
  };
  const double result = function(std::bit_cast<double>(upper(a)));
  return std::isnan(result) ? Wide{formats::f32.nan()} << 32 : upper(std::bit_cast<Wide>(result));
}

void decode_function(Decoder& d) {
  const std::array operations{lanewise<sine>(),
                              lanewise<cosine>(),
                              lanewise<logarithm>(),
                              lanewise<power_of_two, Opcode::power_of_two>(),
                              lanewise<hyperbolic_tangent>(),
                              lanewise<reciprocal_root<float>, Opcode::reciprocal_root>(),
                              lanewise<fast_quotient>()};
  apply_floating(d, operations[d.which({"sin", "cos", "lg2", "ex2", "tanh", "rsqrt", "div"})]);
}

}  // namespace

void add_approximate_forms(FormTable& table) {
  table.add("sin|cos|lg2|ex2|rsqrt|div approx ftz? f32", decode_function);
  table.add("tanh approx f32", decode_function);
  table.add("rsqrt approx f64", [](Decoder& d) { d.apply(per_lane<reciprocal_root<double>>()); });
  table.add("rcp|rsqrt approx ftz f64", [](Decoder& d) {
    d.apply(d.is("rcp") ? per_lane<on_upper_word<reciprocal>>()
                        : per_lane<on_upper_word<reciprocal_root<double>>>());
  });
}

}  // namespace opencudart::cpu
