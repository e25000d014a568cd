// The trap adds steps only when it is on, so it costs nothing otherwise.
//
// The maths library computes values that it then throws away: tanhf(100) passes through an infinity. It also
// makes its own errors out of a literal infinity. So an approximate instruction, or one with such a literal,
// is only a suspect, and is reported if the thread goes on to store something that is not finite.
#include "cpu_driver/interpreter/decode/nan_trap.hpp"

#include <algorithm>
#include <cmath>

#include "base/settings/settings.hpp"
#include "cpu_driver/interpreter/grid.hpp"
#include "cpu_driver/interpreter/instructions/floating.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

constexpr std::array<std::string_view, 15> watched{"add",   "sub", "mul", "fma", "mad", "div",  "rcp", "sqrt",
                                                   "rsqrt", "ex2", "lg2", "sin", "cos", "tanh", "cvt"};

// How to read the numbers in a row.
struct Layout {
  FloatFormat format{};
  uint8_t elements = 1;
  bool is_double = false;

  static Layout of(const Type& type) {
    if (type == "f64") return {.is_double = true};
    return {type == "tf32" ? formats::f32 : format_of(type), type.elements};
  }

  // An element that is not finite, if there is one.
  [[nodiscard]] double worst(const Warp& warp, Row row, unsigned lane) const {
    if (is_double) return Input<double>{warp, row}[lane];
    const Word bits = warp.row<Word>(row)[lane];
    const double low = format.decode(bits);
    return elements == 1 || !std::isfinite(low) ? low : format.decode(bits >> std::bit_width(format.sign()));
  }

  [[nodiscard]] Mask finite_lanes(const Warp& warp, Row row) const {
    return lanes_where(warp.active, [&](unsigned lane) { return std::isfinite(worst(warp, row, lane)); });
  }
};

bool is_literal(const Code& code, Row row) {
  if (row.bank != Bank::launch && row.bank != Bank::instance) return false;
  const Banks& banks = (row.bank == Bank::launch ? code : *code.callees).banks;
  return banks[static_cast<size_t>(row.bank)].at(row.offset).kind == Invariant::Kind::literal;
}

// The results are the lanes whose sources are finite apart from literals, and those where even the literals
// are.
void note_finite(Warp& warp, const Op& op) {
  Mask but_for_literals = all_lanes;
  Mask wholly = all_lanes;
  for (size_t index = 0; index < op.source_count; ++index) {
    const Mask finite = op.detail.as<Layout>().finite_lanes(warp, op.source(index));
    wholly &= finite;
    if (finite != warp.active && !is_literal(warp.grid().code, op.source(index))) but_for_literals &= finite;
  }
  warp.set_predicate(op.result(0), but_for_literals);
  warp.set_predicate(op.result(1), wholly);
}

void report_once(const Warp& warp, const Op& op, Mask lanes, const Op* suspect) {
  if (warp.grid().code.has_reported_nan.exchange(true)) return;
  const unsigned lane = first_lane(lanes);
  const std::string what =
      std::isnan(op.detail.as<Layout>().worst(warp, op.source(), lane)) ? "a NaN" : "an infinity";
  std::vector<std::string> notes;
  if (suspect != nullptr)
    notes.push_back("probably at " + place_of(warp.grid().code, *suspect) + "; it is stored");
  warp.grid().warn(describe(warp, lane, findings::Kind::nan, what + " is made from finite values", notes));
}

// The sources are the result, the lanes in which it makes the instruction a suspect, and those in which it is
// proof.
void check_result(Warp& warp, const Op& op) {
  const Mask made =
      warp.active & warp.predicate(op.source(1)) & ~op.detail.as<Layout>().finite_lanes(warp, op.source());
  if (const Mask proven = made & warp.predicate(op.source(2))) report_once(warp, op, proven, nullptr);
  for (const unsigned lane : LanesOf{made}) warp.suspects[lane] = &op;
  warp.suspected |= made;
}

void check_stored(Warp& warp, const Op& op) {
  if ((warp.active & warp.suspected) == 0) return;
  const Mask lanes = warp.active & warp.suspected & ~op.detail.as<Layout>().finite_lanes(warp, op.source());
  if (lanes != 0) report_once(warp, op, lanes, warp.suspects[first_lane(lanes)]);
}

void watch_store(Decoder& d) {
  if (!d.type().is_floating() || d.space() == ptx::Space::local || d.space() == ptx::Space::parameter) return;
  for (const Value& value :
       d.sources(d.operand(d.is("atom") ? 2 : 1), width_of(d.type()), d.vector_length())) {
    d.emit("trap_stored_nan", check_stored, {}, {value}, Layout::of(d.type()));
  }
}

// The library ends a logarithm by selecting an infinity if its argument equals zero. Other selections of one
// are masks and starting values, as in a softmax.
bool selects_pole(Decoder& d) {
  if (!d.is("selp") || !d.type().is_floating() || d.operand_count() != 4) return false;
  const Operand& chosen = d.operand(1);
  const bool is_infinite =
      chosen.kind == Operand::Kind::f32
          ? std::isinf(std::bit_cast<float>(static_cast<Word>(chosen.value)))
          : chosen.kind == Operand::Kind::f64 && std::isinf(std::bit_cast<double>(chosen.value));
  const ptx::Instruction* first = d.function().body.instructions.data();
  const ptx::Instruction* test = &d.instruction() - (&d.instruction() != first ? 1 : 0);
  return is_infinite && test->opcode == "setp" &&
         test->modifiers == std::vector<std::string_view>{"eq", "f32"} && test->operands.size() == 3 &&
         test->operands[0].index == d.operand(3).index && test->operands[2].kind == Operand::Kind::f32 &&
         test->operands[2].value == 0;
}

}  // namespace

Values watch_sources(Decoder& d) {
  static const bool enabled = settings::read(settings::cpu_trap_nan).value_or(false);
  if (!enabled) return {};
  if (d.is("st") || d.is("atom") || d.is("red")) watch_store(d);
  if (selects_pole(d)) return {d.source(3, Width::predicate), d.literal(0, Width::predicate)};
  if (d.has("f32x2") || (!d.is("cvt") && d.has("f32") && (d.has("f16") || d.has("bf16")))) return {};
  if (std::ranges::count(watched, d.instruction().opcode) == 0 || !d.type().is_floating() ||
      d.operand(0).kind != Operand::Kind::reg) {
    return {};
  }
  const Type type = d.last_type();
  if (!type.is_floating()) return Values(2, d.literal(1, Width::predicate));
  Values sources;
  for (size_t index = 1; index < d.operand_count(); ++index)
    sources.push_back(d.source(index, width_of(type)));
  Values verdicts{d.temporary(Width::predicate), d.temporary(Width::predicate)};
  d.emit("note_finite", note_finite, verdicts, sources, Layout::of(type));
  if (d.has("approx")) verdicts[1] = d.literal(0, Width::predicate);
  return verdicts;
}

void watch_result(Decoder& d, const Values& verdicts) {
  if (verdicts.empty()) return;
  d.emit("trap_nan", check_result, {}, {d.source(0, width_of(d.type())), verdicts[0], verdicts[1]},
         Layout::of(d.type()));
}

}  // namespace opencudart::cpu
