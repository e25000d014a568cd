// Comparisons and selections.
#include "cpu_driver/interpreter/instructions/floating.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/instructions/predicates.hpp"

namespace opencudart::cpu {
namespace {

// Every comparison is one of these, perhaps with its operands swapped or its answer flipped.
enum class Relation : uint8_t { equal, less, less_or_equal, less_or_greater, unordered };

struct Comparison {
  std::string_view name;
  Relation relation;
  bool swapped;
  bool flipped;
};

const Comparison& comparison_of(const Decoder& d, bool floating) {
  using enum Relation;
  static constexpr Comparison of_integers[] = {{"eq", equal, false, false}, {"ne", equal, false, true},
                                               {"lt", less, false, false},  {"lo", less, false, false},
                                               {"gt", less, true, false},   {"hi", less, true, false},
                                               {"ge", less, false, true},   {"hs", less, false, true},
                                               {"le", less, true, true},    {"ls", less, true, true}};
  static constexpr Comparison of_floats[] = {{"eq", equal, false, false},
                                             {"neu", equal, false, true},
                                             {"ne", less_or_greater, false, false},
                                             {"equ", less_or_greater, false, true},
                                             {"lt", less, false, false},
                                             {"geu", less, false, true},
                                             {"gt", less, true, false},
                                             {"leu", less, true, true},
                                             {"le", less_or_equal, false, false},
                                             {"gtu", less_or_equal, false, true},
                                             {"ge", less_or_equal, true, false},
                                             {"ltu", less_or_equal, true, true},
                                             {"nan", unordered, false, false},
                                             {"num", unordered, false, true}};
  for (const Comparison& comparison : floating ? std::span<const Comparison>{of_floats} : of_integers) {
    if (d.has(comparison.name)) return comparison;
  }
  d.reject("that comparison does not apply to that type");
}

template <Relation relation, typename T>
bool holds(T a, T b) {
  if constexpr (relation == Relation::equal) return a == b;
  if constexpr (relation == Relation::less) return a < b;
  if constexpr (relation == Relation::less_or_equal) return a <= b;
  if constexpr (relation == Relation::less_or_greater) return (a < b) | (a > b);
  if constexpr (relation == Relation::unordered) return std::isunordered(a, b);
}

// The detail flips the answer.
template <Relation relation, typename T>
void compare(Warp& warp, const Op& op) {
  const Input<T> a{warp, op.rows[1]};
  const Input<T> b{warp, op.rows[2]};
  Stored<T> mask = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    mask |= lane_bits<Stored<T>>[lane] & (holds<relation>(a[lane], b[lane]) ? ~Stored<T>{0} : 0);
  }
  warp.set_predicate(op.result(), static_cast<Mask>(mask) ^ op.detail.as<Mask>());
}

template <typename T>
Handler comparer(Relation relation) {
  using enum Relation;
  if constexpr (std::is_floating_point_v<T>) {
    if (relation == less_or_equal) return arch::vectorised<compare<less_or_equal, T>>();
    if (relation == less_or_greater) return arch::vectorised<compare<less_or_greater, T>>();
    if (relation == unordered) return arch::vectorised<compare<unordered, T>>();
  }
  return relation == equal ? arch::vectorised<compare<equal, T>>() : arch::vectorised<compare<less, T>>();
}

template <typename T>
void select(Warp& warp, const Op& op) {
  const Input<T> a{warp, op.rows[1]};
  const Input<T> b{warp, op.rows[2]};
  const T mask = warp.predicate(op.rows[3]);
  write_lanes<T>(warp, op.result(), [&](unsigned lane) {
    const T first = (mask & lane_bits<T>[lane]) != 0 ? ~T{0} : 0;
    return (a[lane] & first) | (b[lane] & ~first);
  });
}

Operation selection(Width width) {
  return {"select",
          width == Width::wide ? arch::vectorised<select<Wide>>() : arch::vectorised<select<Word>>(),
          width,
          {width, width, Width::predicate},
          Flow::selects,
          on_bits(Opcode::select, width)};
}

struct HalfElement {
  FloatFormat format;
  uint8_t shift;
  bool flushes;
};

float widen(HalfElement element, Word word) {
  const Word bits = word >> element.shift;
  return static_cast<float>(element.format.decode(element.flushes ? element.format.flushed(bits) : bits));
}

template <typename T>
bool is_not_negative(T a) {
  return a >= 0;
}

Word pair_up(Word low, Word high) { return (low & 0xffff) | high << 16; }

// Compares operands 1 and 2, or one element of each.
Value compare_element(Decoder& d, uint8_t element) {
  const Type type = d.last_type();
  const bool is_half = type.is_floating() && type.bytes / type.elements == 2;
  const auto source = [&](size_t index) {
    const Value value = flush_if_asked(d, d.source(index, width_of(type)), type);
    if (!is_half) return value;
    const auto shift = static_cast<uint8_t>(16 * element);
    return d.compute(per_lane<widen>().with(type.elements == 2 ? Flow::opaque : Flow::mixes), {value},
                     HalfElement{format_of(type), shift, d.has("ftz")});
  };
  const Comparison& comparison = comparison_of(d, type.is_floating());
  const auto choose = [&]<typename T>(T) {
    return std::pair{comparer<T>(comparison.relation), ir::scalar_for<T>};
  };
  const auto [handler, compared] = !type.is_floating() ? for_integer(type, choose)
                                   : type == "f64"     ? choose(0.0)
                                                       : choose(0.0F);
  const Value answer = d.temporary(Width::predicate);
  const std::string_view negated_name =
      std::array{"not_equal", "not_less", "not_less_or_equal", "not_less_or_greater",
                 "not_unordered"}[static_cast<size_t>(comparison.relation)];
  const std::string_view name = negated_name.substr(comparison.flipped ? 0 : 4);
  d.emit(name, handler, {answer}, {source(comparison.swapped ? 2 : 1), source(comparison.swapped ? 1 : 2)},
         comparison.flipped ? all_lanes : 0);
  const Opcode opcode =
      std::array{Opcode::equal, Opcode::less, Opcode::less_or_equal, Opcode::less_or_greater,
                 Opcode::unordered}[static_cast<size_t>(comparison.relation)];
  d.latest().primitive = {opcode, ir::scalar_for<bool>, compared};
  return answer;
}

Value combine_if_asked(Decoder& d, Value answer) {
  if (!d.has("and") && !d.has("or") && !d.has("xor")) return answer;
  return d.compute(predicate_logic(d), {answer, d.source(3, Width::predicate)});
}

void decode_setp(Decoder& d) {
  const Value answer = compare_element(d, 0);
  if (!d.has_second_result()) return d.assign(d.result(0, Width::predicate), combine_if_asked(d, answer));
  const Value second =
      combine_if_asked(d, d.type().elements == 2 ? compare_element(d, 1) : negated(d, answer));
  d.copy(d.result(0, Width::predicate), combine_if_asked(d, answer));
  d.copy(d.second_result(), second);
}

void decode_set(Decoder& d) {
  const Type type = d.type();
  const Word truth = type.is_floating() ? format_of(type).encode(1) : ~Word{0};
  const auto element = [&](uint8_t index) {
    return d.compute(selection(Width::word), {d.literal(truth, Width::word), d.literal(0, Width::word),
                                              combine_if_asked(d, compare_element(d, index))});
  };
  const Value value = d.last_type().elements == 2
                          ? d.compute(lanewise<pair_up>().with(Flow::moves_two), {element(0), element(1)})
                          : element(0);
  d.assign(d.result(0, Width::word), value);
}

void decode_slct(Decoder& d) {
  const Width width = width_of(d.type());
  const Value first = d.compute(
      d.last_type() == "f32" ? per_lane<is_not_negative<float>>() : per_lane<is_not_negative<int32_t>>(),
      {flush_if_asked(d, d.source(3, Width::word), d.last_type())});
  d.compute(d.result(0, width), selection(width), {d.source(1, width), d.source(2, width), first});
}

}  // namespace

void add_comparison_forms(FormTable& table) {
  const std::string integers = " b16|b32|b64|u16|u32|u64|s16|s32|s64";
  const std::string floats = " f16|f16x2|bf16|bf16x2|f32|f64";
  const std::string of_integers = " eq|ne|lt|le|gt|ge|lo|ls|hi|hs and|or|xor?";
  const std::string of_floats = " eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan and|or|xor? ftz?";
  table.add("setp" + of_integers + integers, decode_setp);
  table.add("setp" + of_floats + floats, decode_setp);
  table.add("set" + of_integers + " u32|s32|f32|f16|bf16" + integers, decode_set);
  table.add("set" + of_floats + " u16|s16|u32|s32|f32|f16|bf16|f16x2|bf16x2" + floats, decode_set);
  table.add("selp" + integers + "|f32|f64", [](Decoder& d) { d.apply(selection(width_of(d.type()))); });
  table.add("slct ftz?" + integers + "|f32|f64 s32|f32", decode_slct);
}

}  // namespace opencudart::cpu
