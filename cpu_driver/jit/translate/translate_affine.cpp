// Integer operations that keep an affine value affine, and so take a scalar instruction for each run. Some do
// so only while the run does not wrap or cross a multiple of something, which is then guessed, and checked.
#include <bit>

#include "cpu_driver/jit/translate/step.hpp"

namespace opencudart::cpu::jit {
namespace {

using Maybe = std::optional<WarpValue>;

class AffineStep {
 public:
  explicit AffineStep(Step& step) : step_(step), b_(step.builder), last_lane_(b_.layout.run_length - 1) {}

  Maybe translate(const std::vector<WarpValue>& in) {
    const auto [opcode, result, source] = step_.primitive;
    const Width width = result.bits == 64 ? Width::wide : Width::word;
    const auto amount = step_.op.detail.as<uint8_t>();
    const auto wide = [&](size_t index) { return resized(in[index], width, source.is_signed()); };
    switch (opcode) {
      case Opcode::convert: return wide(0);
      case Opcode::add: return sum("add", in[0], in[1]);
      case Opcode::subtract: return sum("sub", in[0], in[1]);
      case Opcode::negate: return scaled(in[0], -1);
      case Opcode::complement: return sum("sub", uniform(width, constant(type_of(width), -1)), in[0]);
      case Opcode::multiply: return is_scaling(in[0], in[1]) ? product(wide(0), wide(1)) : std::nullopt;
      case Opcode::multiply_add: return sum("add", product(in[0], in[1]), in[2]);
      case Opcode::shift_left_by: return amount < 30 ? scaled(in[0], int64_t{1} << amount) : std::nullopt;
      case Opcode::shift_right_by:
        return width == in[0].width ? shifted(in[0], amount, source.is_signed()) : std::nullopt;
      case Opcode::bit_and: return masked(in[0], in[1]);
      case Opcode::bit_or: return with_bits(in[0], in[1]);
      case Opcode::divide:
      case Opcode::remainder: return divided(in[0], in[1], opcode == Opcode::divide);
      case Opcode::into_window:
        return sum("add", resized(resized(in[0], Width::word, false), Width::wide, false),
                   uniform(Width::wide, constant(i64, step_.op.detail.as<int64_t>())));
      case Opcode::less:
      case Opcode::equal: return compared(in[0], in[1], opcode == Opcode::less, source.is_signed());
      default: return std::nullopt;
    }
  }

 private:
  static constexpr int64_t longest_stride = 1 << 24;

  template <typename Base>
  Maybe make(Width width, int64_t stride, const Base& base) {
    return std::abs(stride) <= longest_stride ? Maybe{b_.affine(width, stride, base)} : std::nullopt;
  }

  template <typename Condition>
  bool guess(const Condition& holds_in) {
    if (!step_.may_guess()) return false;
    Term all = constant(i1, 1);
    for (unsigned run = 0; run < b_.layout.runs(); ++run) all = b_.binary("and", holds_in(run), all);
    step_.guess(all);
    return true;
  }

  Term last_of(const WarpValue& a, unsigned run) {
    return b_.binary("add", a.base(run), a.stride * last_lane_);
  }

  // Whether no run crosses a multiple of 2^bits.
  bool guess_within(const WarpValue& a, int bits) {
    if (std::abs(a.stride) * last_lane_ >> std::min(bits, 62) != 0) return false;
    return guess([&](unsigned run) {
      return b_.compare("eq", b_.binary("lshr", b_.binary("xor", a.base(run), last_of(a, run)), bits), 0);
    });
  }

  bool guess_no_wrap(const WarpValue& a, bool is_signed) {
    const char* order = a.stride > 0 ? (is_signed ? "slt" : "ult") : (is_signed ? "sgt" : "ugt");
    return guess([&](unsigned run) { return b_.compare(order, a.base(run), last_of(a, run)); });
  }

  // Of a value that counts up by one, and one that stands still. The lanes below a limit are a run's first
  // few.
  Maybe compared(const WarpValue& left, const WarpValue& right, bool is_less, bool is_signed) {
    const WarpValue& counter = left.stride != 0 ? left : right;
    const WarpValue& limit = left.stride != 0 ? right : left;
    if (counter.stride != 1 || limit.stride != 0 || (is_less && !guess_no_wrap(counter, is_signed)))
      return std::nullopt;
    const bool is_reversed = is_less && left.stride == 0;
    const int64_t length = last_lane_ + 1;
    Term mask = constant(i32, step_.op.detail.as<Mask>() ^ (is_reversed ? all_lanes : 0));
    for (unsigned run = 0; run < b_.layout.runs(); ++run) {
      const Term distance = b_.binary("sub", limit.base(run), counter.base(run));
      const Term lane = b_.resize(b_.intrinsic("umin", {distance, constant(distance.type, length)}), 64);
      Term lanes = b_.binary("shl", constant(i64, is_reversed ? 2 : 1), lane);
      if (is_less) {
        const Term has_any = b_.compare(is_signed ? "sle" : "ule", counter.base(run), limit.base(run));
        lanes = b_.select(has_any, b_.binary("sub", lanes, 1), constant(i64, 0));
      }
      lanes = b_.binary("and", b_.resize(lanes, 32), b_.layout.lanes_of_run(0));
      mask = b_.binary("xor", b_.binary("shl", lanes, run * length), mask);
    }
    return varying(Width::predicate, mask);
  }

  Maybe resized(const Maybe& a, Width width, bool is_signed) {
    if (!a || a->width == width) return a;
    const auto base = [&](unsigned run) { return b_.resize(a->base(run), type_of(width).bits, is_signed); };
    if (a->form == Shape::Form::uniform) return uniform(width, base(0));
    return width == Width::word || a->stride == 0 || guess_no_wrap(*a, is_signed)
               ? make(width, a->stride, base)
               : std::nullopt;
  }

  Maybe sum(std::string_view instruction, const Maybe& a, const Maybe& b) {
    if (!a || !b) return std::nullopt;
    return make(a->width, instruction == "add" ? a->stride + b->stride : a->stride - b->stride,
                [&](unsigned run) { return b_.binary(instruction, a->base(run), b->base(run)); });
  }

  Maybe scaled(const WarpValue& a, int64_t factor) {
    if (factor > longest_stride || factor < -longest_stride) return std::nullopt;
    return make(a.width, a.stride * factor,
                [&](unsigned run) { return b_.binary("mul", a.base(run), factor); });
  }

  static bool is_scaling(const WarpValue& a, const WarpValue& b) {
    return a.is_constant() || b.is_constant();
  }

  Maybe product(const Maybe& a, const Maybe& b) {
    if (!a || !b) return std::nullopt;
    if (a->stride == 0 && b->stride == 0)
      return make(a->width, 0, [&](unsigned run) { return b_.binary("mul", a->base(run), b->base(run)); });
    if (!is_scaling(*a, *b)) return std::nullopt;
    return b->is_constant() ? scaled(*a, b->terms[0].value) : scaled(*b, a->terms[0].value);
  }

  Maybe shifted(const WarpValue& a, int amount, bool is_signed) {
    if (!guess_within(a, amount)) return std::nullopt;
    return make(a.width, 0,
                [&](unsigned run) { return b_.binary(is_signed ? "ashr" : "lshr", a.base(run), amount); });
  }

  // The lanes differ only in low bits, which a constant must keep all of, or none.
  Maybe masked(const WarpValue& a, const WarpValue& mask) {
    if (!mask.is_constant() || mask.terms[0].is(0) || mask.terms[0].is(-1)) return std::nullopt;
    const auto bits = static_cast<uint64_t>(mask.terms[0].value);
    const bool keeps = bits % 2 != 0;
    if (!guess_within(a, keeps ? std::countr_one(bits) : std::countr_zero(bits))) return std::nullopt;
    return make(a.width, keeps ? a.stride : 0,
                [&](unsigned run) { return b_.binary("and", a.base(run), mask.terms[0]); });
  }

  // Compilers write `or` for a sum whose terms have no bit in common.
  Maybe with_bits(const WarpValue& one, const WarpValue& other) {
    const WarpValue& a = one.stride != 0 ? one : other;
    const WarpValue& b = one.stride != 0 ? other : one;
    if (b.stride != 0 || a.stride < 0 || !std::has_single_bit(static_cast<uint64_t>(a.stride)))
      return std::nullopt;
    const int64_t counting = a.stride * last_lane_;
    const bool is_apart = guess([&](unsigned run) {
      return b_.compare("eq", b_.binary("and", b_.binary("or", a.base(run), b.base(run)), counting), 0);
    });
    return is_apart ? make(a.width, a.stride,
                           [&](unsigned run) { return b_.binary("or", a.base(run), b.base(run)); })
                    : std::nullopt;
  }

  // Of numbers that are not negative, so that the sign of the type does not matter.
  Maybe divided(const WarpValue& a, const WarpValue& b, bool wants_quotient) {
    if (a.stride < 0 || b.stride != 0) return std::nullopt;
    const auto divide = [&](std::string_view instruction, unsigned run) {
      return b_.binary(instruction, a.base(run),
                       b_.intrinsic("umax", {b.base(run), constant(b.base(run).type, 1)}));
    };
    const bool has_one_quotient = guess([&](unsigned run) {
      const Term signs = b_.binary("or", b_.binary("or", a.base(run), last_of(a, run)), b.base(run));
      const Term last = b_.binary("add", divide("urem", run), a.stride * last_lane_);
      return b_.binary("and", b_.compare("sge", signs, 0), b_.compare("ult", last, b.base(run)));
    });
    if (!has_one_quotient) return std::nullopt;
    return make(a.width, wants_quotient ? 0 : a.stride,
                [&](unsigned run) { return divide(wants_quotient ? "udiv" : "urem", run); });
  }

  Step& step_;
  WarpBuilder& b_;
  const int64_t last_lane_;
};

bool is_whole_integer(ir::Scalar type) {
  return type.kind <= ir::Scalar::Kind::signed_integer && type.bits >= 32;
}

}  // namespace

bool translate_affine(Step& step) {
  const auto [opcode, result, source] = step.primitive;
  if (opcode < Opcode::convert || opcode > Opcode::less || opcode == Opcode::select ||
      (opcode < Opcode::equal && !is_whole_integer(result)) || !is_whole_integer(source))
    return false;
  std::vector<WarpValue> sources;
  bool has_stride = false;
  for (int index = 0; index < step.op.source_count; ++index) {
    const WarpValue& it = sources.emplace_back(step.source(index, /*allows_any_nans=*/true));
    if (!it.has_bases() || it.has_any_nans) return false;
    has_stride |= it.stride != 0;
  }
  const std::optional<WarpValue> value = has_stride ? AffineStep{step}.translate(sources) : std::nullopt;
  if (value) step.set_result(0, *value);
  return value.has_value();
}

}  // namespace opencudart::cpu::jit
