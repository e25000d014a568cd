// The video instructions, on whole words or on their halves or bytes. On a GPU of capability 9.0, the
// scalar ones saturate, compare and merge in ways that the manual
// does not describe. These follow the GPU.
#include <fmt/core.h>

#include <algorithm>

#include "cpu_driver/interpreter/instructions/lanewise.hpp"

namespace opencudart::cpu {
namespace {

enum class Primary : uint8_t { add, sub, avrg, absdiff, min, max, shl, shr, eq, ne, lt, le, gt, ge };
enum class Secondary : uint8_t { none, add, min, max };

// Some bits of a word, as a number.
struct Field {
  uint8_t start = 0;
  uint8_t bits = 32;
  bool is_signed = false;

  [[nodiscard]] int64_t of(Wide words) const {
    const Wide raised = words >> start << (64 - bits);
    return is_signed ? static_cast<int64_t>(raised) >> (64 - bits)
                     : static_cast<int64_t>(raised >> (64 - bits));
  }
  [[nodiscard]] int64_t saturated(int64_t value) const {
    const int64_t least = is_signed ? -(int64_t{1} << (bits - 1)) : 0;
    return std::clamp(value, least, least + (int64_t{1} << bits) - 1);
  }
  [[nodiscard]] Word put(int64_t value, Word into) const {
    const Word mask = UINT32_MAX >> (32 - bits) << start;
    return (into & ~mask) | (static_cast<Word>(value) << start & mask);
  }
};

int64_t primary(Primary kind, int64_t a, int64_t b) {
  switch (kind) {
    using enum Primary;
    case add: return a + b;
    case sub: return a - b;
    case avrg: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case absdiff: return std::abs(a - b);
    case min: return std::min(a, b);
    case max: return std::max(a, b);
    case shl: return a << std::min<int64_t>(b, 32);
    case shr: return a >> std::min<int64_t>(b, 32);
    case eq: return a == b;
    case ne: return a != b;
    case lt: return a < b;
    case le: return a <= b;
    case gt: return a > b;
    case ge: return a >= b;
  }
  return 0;
}

struct Scalar {
  Field result;
  Field a;
  Field b;
  Primary kind;
  Secondary secondary;
  bool saturates;
  bool wraps;
};

int64_t saturated(const Scalar& it, int64_t value) {
  const Field word{.is_signed = it.result.is_signed};
  if (it.kind == Primary::shl) return word.saturated(Field{0, 34, true}.of(value));
  if (it.result.bits < 32 && it.kind != Primary::shr)
    return static_cast<int64_t>(std::min<Wide>(value, it.result.saturated(INT64_MAX)));
  return word.is_signed ? word.saturated(value) : std::max<int64_t>(value, 0);
}

Word run_scalar(Scalar it, Word a, Word b, Word c) {
  int64_t value = primary(it.kind, it.a.of(a), it.b.of(b) & (it.wraps ? 31 : -1));
  if (it.saturates) value = saturated(it, value);
  if (it.kind <= Primary::sub || (it.saturates && (it.kind == Primary::shl || it.kind == Primary::shr)))
    value = static_cast<int32_t>(value);
  const int64_t third = it.result.of(c);
  const bool is_less =
      it.result.is_signed ? value < third : static_cast<Wide>(value) < static_cast<Wide>(third);
  switch (it.secondary) {
    case Secondary::add: return value + third;
    case Secondary::min: return is_less ? value : third;
    case Secondary::max: return is_less ? third : value;
    default: return it.result.put(it.result.bits == 16 ? value >> it.result.start : value, c);
  }
}

struct MultiplyAdd {
  Field a;
  Field b;
  uint8_t shift;
  bool adds_one;
  bool negates_product;
  bool negates_c;
  bool saturates;
};

Word run_multiply_add(MultiplyAdd it, Word a, Word b, Word c) {
  const Field result{.is_signed = it.a.is_signed || it.b.is_signed || it.negates_product || it.negates_c};
  const int64_t product = int64_t{static_cast<int32_t>(it.a.of(a))} * static_cast<int32_t>(it.b.of(b));
  const int64_t third = static_cast<int32_t>(c);
  const int64_t sum =
      (it.negates_product ? -product : product) + (it.negates_c ? -third : third) + (it.adds_one ? 1 : 0);
  const int64_t scaled =
      result.is_signed ? sum >> it.shift : static_cast<int64_t>(static_cast<Wide>(sum) >> it.shift);
  return it.saturates ? result.saturated(scaled) : scaled;
}

// Each element is picked from the eight bytes of both operands, by a digit.
struct Packed {
  uint16_t a_digits;
  uint16_t b_digits;
  uint8_t written;  // A bit for each element.
  uint8_t bits;
  Primary kind;
  bool result_is_signed;
  bool a_is_signed;
  bool b_is_signed;
  bool saturates;
  bool accumulates;
};

Word run_packed(Packed it, Word a, Word b, Word c) {
  for (const unsigned index : LanesOf{it.written}) {
    const auto pick = [&](unsigned digits, bool is_signed) {
      return Field{static_cast<uint8_t>((digits >> 4 * index) % 16 * it.bits), it.bits, is_signed}.of(
          Wide{b} << 32 | a);
    };
    const Field result{static_cast<uint8_t>(index * it.bits), it.bits, it.result_is_signed};
    const int64_t value =
        primary(it.kind, pick(it.a_digits, it.a_is_signed), pick(it.b_digits, it.b_is_signed));
    c = it.accumulates ? c + value : result.put(it.saturates ? result.saturated(value) : value, c);
  }
  return c;
}

// The digits of a selector such as .h21, each below `limit`.
std::vector<unsigned> digits_of(const Decoder& d, std::string_view selector, char letter, unsigned limit) {
  std::vector<unsigned> digits;
  for (const char digit : selector.substr(1)) digits.push_back(digit - '0');
  if (selector[0] != letter || digits.empty() || std::ranges::max(digits) >= limit)
    d.reject(fmt::format("'{}' is not a selector of this instruction", selector));
  return digits;
}

Field field_of(Decoder& d, size_t operand, const Type& type) {
  const std::string_view selector = d.operand(operand).selector;
  if (selector.empty() || d.operand(operand).kind != Operand::Kind::reg)
    return {.is_signed = type.is_signed()};
  const uint8_t bits = selector[0] == 'h' ? 16 : 8;
  const std::vector<unsigned> digits = digits_of(d, selector, bits == 16 ? 'h' : 'b', 32 / bits);
  if (digits.size() != 1) d.reject("a selector must name one byte or half");
  return {static_cast<uint8_t>(digits[0] * bits), bits, type.is_signed()};
}

Operand whole(Operand operand) {
  if (operand.kind == Operand::Kind::reg) operand.selector = {};
  return operand;
}

template <auto run>
void emit(Decoder& d, bool has_c, const auto& detail) {
  const auto source = [&](size_t index) {
    Operand operand = whole(d.operand(index));
    operand.has_minus &= !d.is("vmad");
    return d.source(operand, Width::word);
  };
  d.compute(d.result(whole(d.operand(0)), Width::word), per_lane<run>(),
            {source(1), source(2), has_c ? source(3) : d.literal(0, Width::word)}, detail);
}

bool compares(const Decoder& d) { return d.instruction().opcode.starts_with("vset"); }

Primary primary_of(const Decoder& d) {
  constexpr std::array<std::string_view, 8> names{"vadd", "vsub", "vavrg", "vabsdiff",
                                                  "vmin", "vmax", "vshl",  "vshr"};
  const auto starts_opcode = [&](auto name) { return d.instruction().opcode.starts_with(name); };
  const size_t kind = std::ranges::find_if(names, starts_opcode) - names.begin();
  return static_cast<Primary>(kind + (compares(d) ? d.which({"eq", "ne", "lt", "le", "gt", "ge"}) : 0));
}

void decode_scalar(Decoder& d) {
  const Scalar it{field_of(d, 0, d.type(0)),
                  field_of(d, 1, d.type(compares(d) ? 0 : 1)),
                  field_of(d, 2, d.last_type()),
                  primary_of(d),
                  d.which<Secondary>({"", "add", "min", "max"}),
                  d.has("sat"),
                  d.has("wrap")};
  if (it.secondary != Secondary::none && it.result.bits < 32)
    d.reject("a merge cannot have a second operation");
  emit<run_scalar>(d, it.secondary != Secondary::none || it.result.bits < 32, it);
}

void decode_multiply_add(Decoder& d) {
  emit<run_multiply_add>(
      d, true,
      MultiplyAdd{field_of(d, 1, d.type(1)), field_of(d, 2, d.type(2)),
                  std::array<uint8_t, 3>{0, 7, 15}[d.which({"", "shr7", "shr15"})], d.has("po"),
                  d.operand(1).has_minus != d.operand(2).has_minus, d.operand(3).has_minus, d.has("sat")});
}

void decode_packed(Decoder& d) {
  const unsigned count = d.instruction().opcode.ends_with('4') ? 4 : 2;
  const auto digits = [&](size_t operand, unsigned limit, unsigned first) {
    const Operand& given = d.operand(operand);
    if (given.kind == Operand::Kind::reg && !given.selector.empty())
      return digits_of(d, given.selector, count == 4 ? 'b' : 'h', limit);
    return count == 4 ? std::vector{first + 3, first + 2, first + 1, first} : std::vector{first + 1, first};
  };
  const auto picks = [&](size_t operand) {
    const std::vector<unsigned> all = digits(operand, 2 * count, (operand - 1) * count);
    if (all.size() != count) d.reject(fmt::format("a selector must name {} elements", count));
    uint16_t packed = 0;
    for (const unsigned digit : all) packed = packed << 4 | digit;
    return packed;
  };
  uint8_t written = 0;
  for (const unsigned digit : digits(0, count, 0)) written |= 1 << digit;
  emit<run_packed>(d, true,
                   Packed{picks(1), picks(2), written, static_cast<uint8_t>(32 / count), primary_of(d),
                          d.type(0).is_signed(), d.type(compares(d) ? 0 : 1).is_signed(),
                          d.last_type().is_signed(), d.has("sat"), d.has("add")});
}

}  // namespace

void add_video_forms(FormTable& table) {
  const std::string types = " u32|s32 u32|s32 u32|s32";
  const std::string comparison = " u32|s32 u32|s32 eq|ne|lt|le|gt|ge";
  table.add("vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2" + types + " sat|add?", decode_packed);
  table.add("vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4" + types + " sat|add?", decode_packed);
  table.add("vset2|vset4" + comparison + " add?", decode_packed);
  table.add("vadd|vsub|vabsdiff|vmin|vmax" + types + " sat? add|min|max?", decode_scalar);
  table.add("vshl|vshr u32|s32 u32|s32 u32 sat? clamp|wrap add|min|max?", decode_scalar);
  table.add("vset" + comparison + " add|min|max?", decode_scalar);
  table.add("vmad" + types + " po? sat? shr7|shr15?", decode_multiply_add);
}

}  // namespace opencudart::cpu
