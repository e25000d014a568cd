#include "cpu_driver/jit/translate/formulas.hpp"

#include <array>
#include <stdexcept>

#include "cpu_driver/interpreter/numbers/exponential.hpp"

namespace opencudart::cpu::jit {
namespace {

using ir::Opcode;

unsigned stored_bits(ir::Scalar type) { return type.bits == 64 ? 64 : 32; }

[[noreturn]] void lacks_formula() { throw std::logic_error{"an opcode has no formula for its type"}; }

// By any amount, which is a word.
Term shift(Builder& b, std::string_view instruction, Term value, Term amount) {
  const int bits = value.type.bits;
  const Term within = b.resize(b.intrinsic("umin", {amount, constant(amount.type, bits - 1)}), bits);
  const Term shifted = b.binary(instruction, value, within);
  return instruction == "ashr" ? shifted
                               : b.select(b.compare("ult", amount, bits), shifted, constant(value.type, 0));
}

// Doubles divide words exactly, and do it in vectors.
Term divide(Builder& b, Term x, Term y, bool is_signed, bool wants_quotient) {
  const Term by_zero = b.compare("eq", y, 0);
  const Term by_minus_one = is_signed ? b.compare("eq", y, -1) : constant(y.type.integer(1), 0);
  const Term divisor = b.select(b.binary("or", by_zero, by_minus_one), constant(y.type, 1), y);
  const auto to_double = [&](Term it) {
    return b.cast(is_signed ? "sitofp" : "uitofp", it, it.type.floating(64));
  };
  const Term quotient = x.type.lanes != 0 && x.type.bits <= 32
                            ? b.cast(is_signed ? "fptosi" : "fptoui",
                                     b.binary("fdiv", to_double(x), to_double(divisor)), x.type)
                            : b.binary(is_signed ? "sdiv" : "udiv", x, divisor);
  const Term result = wants_quotient
                          ? b.select(by_minus_one, b.binary("sub", constant(x.type, 0), x), quotient)
                          : b.binary("sub", x, b.binary("mul", quotient, divisor));
  return b.select(by_zero, constant(x.type, -1), result);
}

Term permute(Builder& b, Term low, Term high, Term selector) {
  Term result = constant(low.type, 0);
  for (int64_t index = 0; index < 4; ++index) {
    const Term nibble = b.binary("lshr", selector, 4 * index);
    const Term word = b.select(b.compare("ne", b.binary("and", nibble, 4), 0), high, low);
    const Term byte =
        b.binary("and", b.binary("lshr", word, b.binary("mul", b.binary("and", nibble, 3), 8)), 0xff);
    const Term sign = b.binary("mul", b.binary("lshr", byte, 7), 0xff);
    const Term chosen = b.select(b.compare("ne", b.binary("and", nibble, 8), 0), sign, byte);
    result = b.binary("or", b.binary("shl", chosen, 8 * index), result);
  }
  return result;
}

Term look_up(Builder& b, uint8_t table, std::span<const Term> inputs) {
  Term result = constant(inputs[0].type, 0);
  for (unsigned row = 0; row < 8; ++row) {
    if ((table >> row & 1) == 0) continue;
    Term all = constant(result.type, -1);
    for (unsigned index = 0; index < 3; ++index)
      all = b.binary("and", b.binary("xor", inputs[index], (row >> (2 - index) & 1) != 0 ? 0 : -1), all);
    result = b.binary("or", all, result);
  }
  return result;
}

Term bit_formula(Builder& b, const ir::Primitive& primitive, uint8_t detail, Term x,
                 std::span<const Term> in) {
  const bool is_signed = primitive.source.is_signed();
  const char* right = is_signed ? "ashr" : "lshr";
  const auto byte = [&](Term it) { return b.binary("and", it, 0xff); };
  const auto funnel_amount = [&] {
    return detail != 0 ? b.intrinsic("umin", {in[2], constant(x.type, 32)}) : b.binary("and", in[2], 31);
  };
  const auto funnel = [&](Term left) {
    return b.binary("or", shift(b, "shl", in[1], left),
                    shift(b, "lshr", in[0], b.binary("sub", constant(x.type, 32), left)));
  };
  switch (primitive.opcode) {
    case Opcode::bit_and: return b.binary("and", x, in[1]);
    case Opcode::bit_or: return b.binary("or", x, in[1]);
    case Opcode::bit_xor: return b.binary("xor", x, in[1]);
    case Opcode::complement: return b.binary("xor", x, -1);
    case Opcode::count_ones: return b.intrinsic("ctpop", {x});
    case Opcode::count_leading_zeros: return b.intrinsic("ctlz", {x, constant(i1, 0)});
    case Opcode::shift_left: return shift(b, "shl", x, in[1]);
    case Opcode::shift_right: return shift(b, right, b.resize(x, in[0].type.bits, is_signed), in[1]);
    case Opcode::shift_left_by: return b.binary("shl", x, detail);
    case Opcode::shift_right_by: return b.binary(right, x, detail);
    case Opcode::funnel_left: return funnel(funnel_amount());
    case Opcode::funnel_right: return funnel(b.binary("sub", constant(x.type, 32), funnel_amount()));
    case Opcode::permute: return permute(b, x, in[1], in[2]);
    case Opcode::look_up: return look_up(b, detail, in);
    case Opcode::from_halves:
      return b.binary("or", b.resize(x, 64), b.binary("shl", b.resize(in[1], 64), 32));
    case Opcode::append:
      return b.binary("or", b.binary("and", x, (int64_t{1} << detail) - 1),
                      b.binary("shl", b.resize(in[1], x.type.bits), detail));
    case Opcode::extract_field: {
      const Term bits = constant(in[2].type, x.type.bits);
      const Term spare = b.binary("sub", bits, b.intrinsic("umin", {byte(in[2]), bits}));
      return shift(b, right, shift(b, "shl", shift(b, right, x, byte(in[1])), spare), spare);
    }
    case Opcode::insert_field: {
      const Term ones = b.binary("xor", shift(b, "shl", constant(x.type, -1), byte(in[3])), -1);
      const Term mask = shift(b, "shl", ones, byte(in[2]));
      return b.binary("or", b.binary("and", in[1], b.binary("xor", mask, -1)),
                      b.binary("and", shift(b, "shl", x, byte(in[2])), mask));
    }
    default: lacks_formula();
  }
}

// Its result may be narrower or wider than the row.
Term in_own_type(Builder& b, const ir::Primitive& primitive, uint64_t detail, std::span<const Term> in) {
  const auto [opcode, result, source] = primitive;
  const bool is_signed = source.is_signed();
  const auto at = [&, bits = source.bits](size_t index) { return b.resize(in[index], bits); };
  const auto product = [&](unsigned bits) {
    return b.binary("mul", b.resize(at(0), bits, is_signed), b.resize(at(1), bits, is_signed));
  };
  switch (opcode) {
    case Opcode::convert: return b.resize(at(0), result.bits, is_signed);
    case Opcode::add: return b.binary("add", at(0), at(1));
    case Opcode::subtract: return b.binary("sub", at(0), at(1));
    case Opcode::negate: return b.binary("sub", constant(in[0].type, 0), at(0));
    case Opcode::multiply: return product(result.bits);
    case Opcode::multiply_add: return b.binary("add", product(result.bits), at(2));
    case Opcode::multiply_high: {
      const auto extended = [&](size_t index) {
        return b.cast(is_signed ? "sext" : "zext", at(index), in[0].type.integer(2 * primitive.source.bits));
      };
      const Term whole = b.binary("mul", extended(0), extended(1));
      return b.binary("lshr", whole, Term{whole.type, true, source.bits});
    }
    case Opcode::divide:
    case Opcode::remainder: return divide(b, at(0), at(1), is_signed, opcode == Opcode::divide);
    case Opcode::minimum: return b.intrinsic(is_signed ? "smin" : "umin", {at(0), at(1)});
    case Opcode::maximum: return b.intrinsic(is_signed ? "smax" : "umax", {at(0), at(1)});
    case Opcode::magnitude: return b.intrinsic("abs", {at(0), constant(i1, 0)});
    case Opcode::into_window:
      return b.binary("add", b.resize(b.resize(in[0], 32), 64), static_cast<int64_t>(detail));
    case Opcode::equal: return b.compare("eq", at(0), at(1));
    case Opcode::less: return b.compare(is_signed ? "slt" : "ult", at(0), at(1));
    default: return bit_formula(b, primitive, static_cast<uint8_t>(detail), at(0), in);
  }
}

// A NaN loses to a number, and -0 is less than +0.
Term extreme(Builder& b, bool wants_least, Term x, Term y, std::span<const Term> bits) {
  const Term y_wins = b.binary("or", b.compare(wants_least ? "olt" : "ogt", y, x), b.compare("uno", x, x));
  const Term of_equals = b.binary(wants_least ? "or" : "and", bits[0], bits[1]);
  return b.select(b.compare("oeq", x, y), of_equals, b.select(y_wins, bits[1], bits[0]));
}

Term truncate_to_int(Builder& b, Term x) {
  const Type type = x.type.integer(32);
  const Term limit = b.float_constant(x.type, 0x1p31);
  const Term fits = b.compare("olt", b.intrinsic("fabs", {x}), limit);
  const Term whole = b.cast("fptosi", b.select(fits, x, b.float_constant(x.type, 0)), type);
  return b.select(b.compare("oge", x, limit), constant(type, INT32_MAX),
                  b.select(b.compare("ole", x, b.negate_float(limit)), constant(type, INT32_MIN), whole));
}

Term power_of_two(Builder& b, Term x) {
  const auto number = [&](float value) { return b.float_constant(x.type, value); };
  const Term least = number(exponential::least);
  const Term most = number(exponential::most);
  const Term capped = b.select(b.compare("ogt", x, most), most, x);
  const Term bounded = b.select(b.compare("olt", capped, least), least, capped);
  const Term shifted = b.binary("fadd", bounded, number(exponential::rounder));
  const Term rest = b.binary("fsub", bounded, b.binary("fsub", shifted, number(exponential::rounder)));
  Term sum = number(exponential::series[0]);
  for (const float term : std::span{exponential::series}.subspan(1))
    sum = b.intrinsic("fma", {sum, rest, number(term)});
  const Term whole =
      b.binary("sub", b.bits_as(shifted, x.type.integer(32)), std::bit_cast<int32_t>(exponential::rounder));
  const Term half = b.binary("ashr", whole, 1);
  const auto power = [&](Term exponent) {
    return b.bits_as(b.binary("shl", b.binary("add", exponent, 127), 23), x.type);
  };
  return b.binary("fmul", b.binary("fmul", sum, power(half)), power(b.binary("sub", whole, half)));
}

// Its result may be a float or its bits.
Term of_floats(Builder& b, const ir::Primitive& primitive, std::span<const Term> in) {
  const auto at = [&](size_t index) {
    return b.bits_as(in[index], in[index].type.floating(primitive.source.bits));
  };
  const Term x = at(0);
  const auto number = [&](double value) { return b.float_constant(x.type, value); };
  switch (primitive.opcode) {
    case Opcode::convert:
      return b.cast(x.type.bits == 32 ? "fpext" : "fptrunc", x, x.type.floating(primitive.result.bits));
    case Opcode::add: return b.binary("fadd", x, at(1));
    case Opcode::subtract: return b.binary("fsub", x, at(1));
    case Opcode::multiply: return b.binary("fmul", x, at(1));
    case Opcode::multiply_add: return b.intrinsic("fma", {x, at(1), at(2)});
    case Opcode::divide: return b.binary("fdiv", x, at(1));
    case Opcode::negate: return b.negate_float(x);
    case Opcode::magnitude: return b.intrinsic("fabs", {x});
    case Opcode::minimum:
    case Opcode::maximum: return extreme(b, primitive.opcode == Opcode::minimum, x, at(1), in);
    case Opcode::reciprocal: return b.binary("fdiv", number(1), x);
    case Opcode::square_root: return b.intrinsic("sqrt", {x});
    case Opcode::reciprocal_root: return b.binary("fdiv", number(1), b.intrinsic("sqrt", {x}));
    case Opcode::power_of_two: return power_of_two(b, x);
    case Opcode::copy_sign: return b.intrinsic("copysign", {at(1), x});
    case Opcode::saturate:
      return b.select(b.compare("ogt", x, number(0)), b.select(b.compare("olt", x, number(1)), x, number(1)),
                      number(0));
    case Opcode::flush:
      return b.select(b.compare("eq", b.binary("and", in[0], 0x7f800000), 0),
                      b.binary("and", in[0], INT32_MIN), in[0]);
    case Opcode::round_to_nearest: return b.intrinsic("nearbyint", {x});
    case Opcode::round_toward_zero: return b.intrinsic("trunc", {x});
    case Opcode::round_down: return b.intrinsic("floor", {x});
    case Opcode::round_up: return b.intrinsic("ceil", {x});
    case Opcode::truncate_to_int: return truncate_to_int(b, x);
    case Opcode::equal: return b.compare("oeq", x, at(1));
    case Opcode::less: return b.compare("olt", x, at(1));
    case Opcode::less_or_equal: return b.compare("ole", x, at(1));
    case Opcode::less_or_greater: return b.compare("one", x, at(1));
    case Opcode::unordered: return b.compare("uno", x, at(1));
    default: lacks_formula();
  }
}

}  // namespace

Term integer_formula(Builder& b, const ir::Primitive& primitive, uint64_t detail,
                     std::span<const Term> sources) {
  const Term value = in_own_type(b, primitive, detail, sources);
  if (primitive.result.kind == ir::Scalar::Kind::predicate) return value;
  return b.resize(b.resize(value, primitive.result.bits), stored_bits(primitive.result),
                  primitive.result.is_signed());
}

Term floating_formula(Builder& b, const ir::Primitive& primitive, std::span<const Term> sources) {
  const Term value = primitive.source.is_floating()
                         ? of_floats(b, primitive, sources)
                         : b.cast(primitive.source.is_signed() ? "sitofp" : "uitofp", sources[0],
                                  sources[0].type.floating(primitive.result.bits));
  return b.bits_as(value, value.type.integer(value.type.bits));
}

}  // namespace opencudart::cpu::jit
