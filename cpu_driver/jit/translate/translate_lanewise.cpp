// Operations on each lane by itself. One formula serves all lanes, each run, or the whole vector, as the
// sources allow.
#include <algorithm>

#include "cpu_driver/jit/translate/formulas.hpp"
#include "cpu_driver/jit/translate/step.hpp"

namespace opencudart::cpu::jit {
namespace {

using Form = Shape::Form;
using Kind = ir::Scalar::Kind;

WarpValue on_predicates(Step& step) {
  WarpValue a = step.source(0);
  if (step.primitive.opcode == Opcode::convert) return a;
  const WarpValue b = step.source(1);
  const Opcode opcode = step.primitive.opcode;
  const char* instruction = opcode == Opcode::bit_and ? "and" : opcode == Opcode::bit_or ? "or" : "xor";
  return {merged(a, b), Width::predicate, {step.builder.binary(instruction, a.terms[0], b.terms[0])}};
}

// In single precision these keep a NaN's payload, or give none. All other arithmetic gives the canonical one.
bool makes_canonical_nans(const ir::Primitive& primitive) {
  constexpr std::array others{Opcode::convert, Opcode::negate, Opcode::magnitude, Opcode::copy_sign,
                              Opcode::saturate};
  return primitive.result == ir::scalar_for<float> && std::ranges::count(others, primitive.opcode) == 0;
}

// Which payload these keep depends on the order of the host's operands, which only their handlers know.
bool keeps_payloads(const ir::Primitive& primitive) {
  if (!primitive.result.is_floating() || !primitive.source.is_floating()) return false;
  if (primitive.opcode == Opcode::copy_sign || primitive.opcode == Opcode::saturate) return false;
  return primitive.result.bits == 64 || primitive.source.bits == 64;
}

// `formula` takes the sources' terms. A comparison's results are left as truth values.
template <typename Formula>
WarpValue apply(WarpBuilder& b, Width width, const std::vector<WarpValue>& sources, const Formula& formula) {
  const auto on = [&](const auto& term_of) {
    std::vector<Term> terms(sources.size());
    std::ranges::transform(sources, terms.begin(), term_of);
    return formula(terms);
  };
  const auto in_run = [&](unsigned run) { return on([&](const WarpValue& it) { return it.base(run); }); };
  if (std::ranges::all_of(sources, [](const WarpValue& it) { return it.form == Form::uniform; }))
    return uniform(width, in_run(0));
  if (std::ranges::all_of(sources, &Shape::is_same_in_runs)) return b.affine(width, 0, in_run);
  return varying(width, on([&](const WarpValue& it) { return b.vector(it); }));
}

WarpValue to_predicate(WarpBuilder& b, const WarpValue& truths, Mask flip) {
  Term mask = constant(i32, flip);
  for (unsigned run = 0; run < b.term_count(truths); ++run) {
    const Term truth = truths.terms[run];
    const Mask among = truths.form == Form::affine ? b.layout.lanes_of_run(run) : all_lanes;
    const Term lanes = truths.form == Form::varying ? b.mask_of(truth)
                                                    : b.select(truth, constant(i32, among), constant(i32, 0));
    mask = b.binary("xor", lanes, mask);
  }
  return truths.form == Form::uniform ? uniform(Width::predicate, mask) : varying(Width::predicate, mask);
}

void leave_nans_to_interpreter(Step& step, const WarpValue& value) {
  WarpBuilder& b = step.builder;
  WarpValue are_nans = value;
  for (Term& term : std::span{are_nans.terms}.first(b.term_count(value))) {
    const Term number = b.bits_as(term, term.type.floating(term.type.bits));
    term = b.compare("uno", number, number);
  }
  const Term nans = b.binary("and", to_predicate(b, are_nans, 0).terms[0], step.lanes());
  step.set_results_unless(b.expect(b.compare("eq", nans, 0)), {value});
}

}  // namespace

bool translate_lanewise(Step& step) {
  const ir::Primitive& primitive = step.primitive;
  if (primitive.opcode < Opcode::convert || primitive.opcode > Opcode::unordered) return false;
  WarpBuilder& b = step.builder;
  const bool is_comparison = primitive.opcode >= Opcode::equal;
  const auto loose = [&](size_t index) { return step.source(index, /*allows_any_nans=*/true); };

  if (primitive.source.kind == Kind::predicate) return step.set_result(0, on_predicates(step)), true;
  if (primitive.opcode == Opcode::select)
    return step.set_result(0, b.choose(loose(2), loose(0), loose(1))), true;
  if (primitive.opcode == Opcode::convert && primitive.source == primitive.result)
    return step.set_result(0, loose(0)), true;

  const bool ignores_payloads =
      primitive.source == ir::scalar_for<float> && (is_comparison || makes_canonical_nans(primitive));
  std::vector<WarpValue> sources(step.op.source_count);
  for (size_t index = 0; index < sources.size(); ++index)
    sources[index] = step.source(index, ignores_payloads);
  WarpValue value = apply(b, primitive.result.bits == 64 ? Width::wide : Width::word, sources,
                          [&](std::span<const Term> terms) {
                            return primitive.source.is_floating() || primitive.result.is_floating()
                                       ? floating_formula(b, primitive, terms)
                                       : integer_formula(b, primitive, step.op.detail.as<uint64_t>(), terms);
                          });
  if (keeps_payloads(primitive)) return leave_nans_to_interpreter(step, value), true;
  value.has_any_nans = makes_canonical_nans(primitive);
  step.set_result(0, is_comparison ? to_predicate(b, value, step.op.detail.as<Mask>()) : value);
  return true;
}

// expf() rounds a fused sum down. Where the sum has its last term's exponent, their difference is exact, and
// so the sign of what rounding to nearest has lost is known.
bool translate_rounded(Step& step) {
  if (step.primitive.opcode != Opcode::multiply_add || step.primitive.result != ir::scalar_for<float> ||
      step.rounding() != ir::RoundingMode::down)
    return false;
  WarpBuilder& b = step.builder;
  const auto source = [&](size_t index) {
    return b.bits_as(b.vector(step.source(index, /*allows_any_nans=*/true)),
                     i32.floating(32).with_lanes(warp_size));
  };
  const auto bits = [&](Term it) { return b.bits_as(it, i32.with_lanes(warp_size)); };
  const std::array terms{source(0), source(1), source(2)};
  const Term nearest = b.intrinsic("fma", {terms[0], terms[1], terms[2]});
  const Term lost = b.intrinsic("fma", {terms[0], terms[1], b.binary("fsub", terms[2], nearest)});
  const Term step_down = b.binary("or", b.binary("ashr", bits(nearest), 31), 1);
  const Term result =
      b.binary("sub", bits(nearest), b.binary("and", step_down, b.binary("ashr", bits(lost), 31)));

  const Term exponent = b.binary("and", b.binary("lshr", bits(terms[2]), 23), 0xff);
  const Term is_special = b.compare("uge", b.binary("sub", exponent, 1), 0xfe);
  const Term is_apart =
      b.compare("ne", b.binary("lshr", b.binary("xor", bits(nearest), bits(terms[2])), 23), 0);
  const Term others = b.binary("and", b.mask_of(b.binary("or", is_special, is_apart)), step.lanes());
  step.set_results_unless(b.expect(b.compare("eq", others, 0)), {varying(Width::word, result)});
  return true;
}

}  // namespace opencudart::cpu::jit
