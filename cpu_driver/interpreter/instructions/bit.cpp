// Logic, shifts and bit fields.
#include <algorithm>

#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/instructions/predicates.hpp"

namespace opencudart::cpu {
namespace {

template <typename T>
constexpr Word bits_in = 8 * sizeof(T);

template <typename T>
T both(T a, T b) {
  return a & b;
}
template <typename T>
T either(T a, T b) {
  return a | b;
}
template <typename T>
T differing(T a, T b) {
  return a ^ b;
}
template <typename T>
T complement(T a) {
  return ~a;
}
template <typename T>
T is_zero(T a) {
  return a == 0 ? 1 : 0;
}
template <typename T>
Word count_ones(T a) {
  return std::popcount(a);
}
template <typename T>
Word count_leading_zeros(T a) {
  return std::countl_zero(a);
}

// Shifts by the width or more do not wrap. Written with masks, so that they vectorise.
template <typename T>
T shift_left(T a, Word amount) {
  return (a << (amount & (bits_in<T> - 1))) & (amount < bits_in<T> ? ~T{0} : 0);
}

template <typename T>
Stored<T> shift_right(T a, Word amount) {
  using Full = Stored<T>;
  const Full fill = a < 0 ? ~Full{0} : 0;
  const Full shifted = (static_cast<Full>(a) ^ fill) >> (amount & (bits_in<Full> - 1));
  return (shifted & (amount < bits_in<Full> ? ~Full{0} : 0)) ^ fill;
}

// The usual shift, by a literal that is less than the width.
struct Amount {
  Word bits;
};
template <typename T>
T shift_left_by(Amount amount, T a) {
  return a << amount.bits;
}
template <typename T>
T shift_right_by(Amount amount, T a) {
  return a >> amount.bits;
}

template <typename T>
T low_mask(Word count) {
  return ~shift_left<T>(~T{0}, count);
}

// How a count of 32 or more is read.
struct Count {
  bool clamps;

  [[nodiscard]] Word operator()(Word count) const { return clamps ? std::min<Word>(count, 32) : count % 32; }
};

Word funnel_left(Count count, Word low, Word high, Word amount) {
  return shift_left(high, count(amount)) | shift_right(low, 32 - count(amount));
}

Word funnel_right(Count count, Word low, Word high, Word amount) {
  return shift_right(low, count(amount)) | shift_left(high, 32 - count(amount));
}

Word bit_mask(Count count, Word start, Word length) {
  return shift_left(low_mask<Word>(count(length)), count(start));
}

template <typename T>
Word extend_low_bits(Count count, Word a, Word length) {
  const Word spare = 32 - count(length);
  return shift_right(static_cast<T>(shift_left(a, spare)), spare);
}

template <typename T>
T reverse(T a) {
  constexpr T nibbles = ~T{0} / 17;
  constexpr T pairs = ~T{0} / 5;
  constexpr T singles = ~T{0} / 3;
  a = static_cast<T>(__builtin_bswap64(a) >> (64 - bits_in<T>));
  a = (a & nibbles) << 4 | (a >> 4 & nibbles);
  a = (a & pairs) << 2 | (a >> 2 & pairs);
  return (a & singles) << 1 | (a >> 1 & singles);
}

struct Search {
  bool gives_shift;
};

template <typename T>
Word find_leading_bit(Search search, T a) {
  const Stored<T> bits = a < 0 ? ~a : a;
  if (bits == 0) return ~Word{0};
  const Word shift = std::countl_zero(bits);
  return search.gives_shift ? shift : bits_in<T> - 1 - shift;
}

template <typename T>
Stored<T> extract_field(T a, Word start, Word length) {
  start &= 0xff;
  length &= 0xff;
  const Stored<T> field = shift_right(a, start);
  const Word spare = bits_in<T> - std::min(length, bits_in<T>);
  return shift_right(static_cast<T>(shift_left(field, spare)), spare);
}

template <typename T>
T insert_field(T field, T into, Word start, Word length) {
  const T mask = shift_left(low_mask<T>(length & 0xff), start & 0xff);
  return (into & ~mask) | (shift_left(field, start & 0xff) & mask);
}

Word find_nth_set(Word mask, Word base, int32_t offset) {
  if (offset == 0) return base < 32 && has_lane(mask, base) ? base : ~Word{0};
  const int step = offset > 0 ? 1 : -1;
  for (Word position = base; position < 32; position += step) {
    if (has_lane(mask, position)) offset -= step;
    if (offset == 0) return position;
  }
  return ~Word{0};
}

// Each nibble of the selector picks a byte; its top bit asks for that byte's sign instead.
Word permute(Word a, Word b, Word selector) {
  Word result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const Word nibble = selector >> (4 * i);
    const Word byte = (((nibble & 4) != 0 ? b : a) >> (8 * (nibble & 3))) & 0xff;
    result |= ((nibble & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
  }
  return result;
}

struct PermuteMode {
  std::array<uint16_t, 4> selectors;
};

Word selector_of(PermuteMode mode, Word c) { return mode.selectors[c % 4]; }

struct TruthTable {
  uint8_t bits;
};

Word look_up(TruthTable table, Word a, Word b, Word c) {
  const auto pick = [](Word by, Word one, Word zero) { return (by & one) | (~by & zero); };
  const auto entry = [&](int row) { return Word{0} - ((table.bits >> row) & 1); };
  const auto by_c = [&](int row) { return pick(c, entry(row + 1), entry(row)); };
  return pick(a, pick(b, by_c(6), by_c(4)), pick(b, by_c(2), by_c(0)));
}

bool is_not_zero(Word a) { return a != 0; }

void decode_logic(Decoder& d) {
  if (d.type().is_predicate()) return d.apply(predicate_logic(d));
  d.apply(for_width(d.type(), [&]<typename T>(T) {
    return d.is("and")  ? lanewise<both<T>, Opcode::bit_and>().with(Flow::bit_and)
           : d.is("or") ? lanewise<either<T>, Opcode::bit_or>().with(Flow::bit_or)
                        : lanewise<differing<T>, Opcode::bit_xor>().with(Flow::bit_xor);
  }));
}

void decode_not(Decoder& d) {
  if (d.type().is_predicate()) {
    return d.assign(d.result(0, Width::predicate), negated(d, d.source(1, Width::predicate)));
  }
  d.apply(for_width(d.type(), []<typename T>(T) {
    return lanewise<complement<T>, Opcode::complement>().with(Flow::bit_xor);
  }));
}

void decode_shift(Decoder& d) {
  const Type type = d.type();
  const Operand& amount = d.operand(2);
  if (amount.kind == Operand::Kind::integer && amount.value < uint64_t{8} * type.bytes) {
    return d.apply(
        d.is("shl")
            ? for_width(type,
                        []<typename T>(T) {
                          return lanewise<shift_left_by<T>, Opcode::shift_left_by>().with(Flow::moves_one);
                        })
            : for_integer(type,
                          []<typename T>(T) {
                            return lanewise<shift_right_by<T>, Opcode::shift_right_by>().with(
                                Flow::moves_one);
                          }),
        Amount{static_cast<Word>(amount.value)});
  }
  d.apply(d.is("shl")
              ? for_width(type,
                          []<typename T>(T) {
                            return lanewise<shift_left<T>, Opcode::shift_left>().with(Flow::moves_one);
                          })
              : for_integer(type, []<typename T>(T) {
                  return lanewise<shift_right<T>, Opcode::shift_right>().with(Flow::moves_one);
                }));
}

void decode_permute_mode(Decoder& d) {
  constexpr std::array<PermuteMode, 6> modes{{{0x3210, 0x4321, 0x5432, 0x6543},
                                              {0x5670, 0x6701, 0x7012, 0x0123},
                                              {0x0000, 0x1111, 0x2222, 0x3333},
                                              {0x3210, 0x3211, 0x3222, 0x3333},
                                              {0x0000, 0x1110, 0x2210, 0x3210},
                                              {0x1010, 0x3232, 0x1010, 0x3232}}};
  Values sources = d.sources_for(lanewise<permute, Opcode::permute>());
  sources[2] = d.compute(per_lane<selector_of>(), {sources[2]},
                         modes[d.which({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})]);
  d.compute(d.result(0, Width::word), lanewise<permute, Opcode::permute>().with(Flow::moves_two), sources);
}

void decode_lop3(Decoder& d) {
  const Operation operation = lanewise<look_up, Opcode::look_up>().with(Flow::opaque);
  const Value result = d.result(0, Width::word);
  d.compute(result, operation, d.sources_for(operation), TruthTable{static_cast<uint8_t>(d.immediate(4))});
  if (!d.has("and") && !d.has("or")) return;
  d.compute(d.second_result(), predicate_logic(d),
            {d.compute(per_lane<is_not_zero>(), {result}), d.source(5, Width::predicate)});
}

template <typename Choose>
Operation for_full_integer(const Decoder& d, const Choose& choose) {
  return for_type<uint32_t, int32_t, uint64_t, int64_t>(d.type(), choose);
}

}  // namespace

void add_bit_forms(FormTable& table) {
  table.add("and|or|xor pred|b16|b32|b64", decode_logic);
  table.add("not pred|b16|b32|b64", decode_not);
  table.add("cnot b16|b32|b64", [](Decoder& d) {
    d.apply(for_type<uint16_t, Word, Wide>(d.type(), []<typename T>(T) { return per_lane<is_zero<T>>(); }));
  });
  table.add("lop3 and|or? b32", decode_lop3);
  table.add("shl b16|b32|b64", decode_shift);
  table.add("shr b16|b32|b64|u16|u32|u64|s16|s32|s64", decode_shift);
  table.add("shf l|r clamp|wrap b32", [](Decoder& d) {
    d.apply(d.has("l") ? lanewise<funnel_left, Opcode::funnel_left>().with(Flow::moves_two)
                       : lanewise<funnel_right, Opcode::funnel_right>().with(Flow::moves_two),
            Count{d.has("clamp")});
  });
  table.add("popc b32|b64", [](Decoder& d) {
    d.apply(for_width(d.type(), []<typename T>(T) { return lanewise<count_ones<T>, Opcode::count_ones>(); }));
  });
  table.add("clz b32|b64", [](Decoder& d) {
    d.apply(for_width(d.type(), []<typename T>(T) {
      return lanewise<count_leading_zeros<T>, Opcode::count_leading_zeros>();
    }));
  });
  table.add("brev b32|b64", [](Decoder& d) {
    d.apply(for_width(d.type(), []<typename T>(T) { return per_lane<reverse<T>>().with(Flow::moves_one); }));
  });
  table.add("bfind shiftamt? u32|s32|u64|s64", [](Decoder& d) {
    d.apply(for_full_integer(d, []<typename T>(T) { return per_lane<find_leading_bit<T>>(); }),
            Search{d.has("shiftamt")});
  });
  table.add("bfe u32|s32|u64|s64", [](Decoder& d) {
    d.apply(for_full_integer(d, []<typename T>(T) {
      return lanewise<extract_field<T>, Opcode::extract_field>().with(Flow::moves_one);
    }));
  });
  table.add("bfi b32|b64", [](Decoder& d) {
    d.apply(for_width(d.type(), []<typename T>(T) {
      return lanewise<insert_field<T>, Opcode::insert_field>().with(Flow::moves_two);
    }));
  });
  table.add("bmsk clamp|wrap b32", [](Decoder& d) { d.apply(lanewise<bit_mask>(), Count{d.has("clamp")}); });
  table.add("szext clamp|wrap u32|s32", [](Decoder& d) {
    d.apply(d.type().is_signed() ? per_lane<extend_low_bits<int32_t>>().with(Flow::moves_one)
                                 : per_lane<extend_low_bits<Word>>().with(Flow::moves_one),
            Count{d.has("clamp")});
  });
  table.add("fns b32", [](Decoder& d) { d.apply(per_lane<find_nth_set>()); });
  table.add("prmt b32",
            [](Decoder& d) { d.apply(lanewise<permute, Opcode::permute>().with(Flow::moves_two)); });
  table.add("prmt b32 f4e|b4e|rc8|ecl|ecr|rc16", decode_permute_mode);
}

}  // namespace opencudart::cpu
