// BC6H and BC7, whose blocks have up to three subsets of texels with two end points each. The tables are
// those of the formats' specification.
#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "cpu_driver/interpreter/numbers/widened_half.hpp"
#include "cpu_driver/interpreter/texture/compressed_blocks.hpp"

namespace opencudart::cpu {
namespace {

// The subset of each texel: a bit for each with two subsets, two bits with three.
constexpr std::array<uint16_t, 64> two_subsets{
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
constexpr std::array<uint32_t, 64> three_subsets{
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};

// The anchor texel of the later subsets, as a hexadecimal digit for each partition. The first subset's is 0.
constexpr std::string_view second_of_two = "fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f";
constexpr std::string_view second_of_three =
    "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33";
constexpr std::string_view third_of_three =
    "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8";

constexpr unsigned hex_digit(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

struct Partition {
  unsigned subsets = 1;
  unsigned number = 0;

  [[nodiscard]] unsigned subset_of(unsigned texel) const {
    return subsets == 1   ? 0
           : subsets == 2 ? two_subsets[number] >> texel & 1
                          : three_subsets[number] >> (2 * texel) & 3;
  }
  // A bit for each texel whose index is stored without its top bit.
  [[nodiscard]] unsigned anchors() const {
    const auto bit = [&](std::string_view table) { return 1U << hex_digit(table[number]); };
    return 1 | (subsets == 2   ? bit(second_of_two)
                : subsets == 3 ? bit(second_of_three) | bit(third_of_three)
                               : 0);
  }
};

// Reads a block's 128 bits from the lowest on.
class BitReader {
 public:
  explicit BitReader(const std::byte* block) { std::memcpy(&bits_, block, sizeof bits_); }

  int take(unsigned count) {
    const auto value = static_cast<int>(bits_ & ((1U << count) - 1));
    bits_ >>= count;
    return value;
  }

  // Passes over the indices of all 16 texels, and gives the weight in 64ths that one of them stands for.
  int take_weight(unsigned index_bits, Partition partition, unsigned texel) {
    const unsigned anchors = partition.anchors();
    int index = 0;
    for (unsigned other = 0; other < 16; ++other) {
      const int value = take(index_bits - (anchors >> other & 1));
      if (other == texel) index = value;
    }
    const int last = (1 << index_bits) - 1;
    return (64 * index + last / 2) / last;
  }

 private:
  __uint128_t bits_ = 0;
};

int blend(int from, int to, int weight) { return (from * (64 - weight) + to * weight + 32) >> 6; }

struct Bc7Mode {
  unsigned subsets, partition_bits, rotation_bits, selection_bits, colour_bits, alpha_bits;
  unsigned low_bits;  // How many further bits the end points of a subset have between them.
  unsigned index_bits, second_index_bits;
};

constexpr std::array<Bc7Mode, 8> bc7_modes{{{3, 4, 0, 0, 4, 0, 2, 3, 0},
                                            {2, 6, 0, 0, 6, 0, 1, 3, 0},
                                            {3, 6, 0, 0, 5, 0, 0, 2, 0},
                                            {2, 6, 0, 0, 7, 0, 2, 2, 0},
                                            {1, 0, 2, 1, 5, 6, 0, 2, 3},
                                            {1, 0, 2, 0, 7, 8, 0, 2, 2},
                                            {1, 0, 0, 0, 7, 7, 2, 4, 0},
                                            {2, 6, 0, 0, 5, 5, 2, 2, 0}}};

struct Bc6hMode {
  int code;
  unsigned precision;
  std::array<unsigned, 3> delta_bits;  // Equal to the precision if end points are stored whole.
  // The fields in the order stored: a channel, an end point, and its first and last bit in hexadecimal.
  std::string_view fields;
};

constexpr std::array<Bc6hMode, 14> bc6h_modes{{
    {0,
     10,
     {5, 5, 5},
     "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {1,
     7,
     {6, 6, 6},
     "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 g105 g303 b105 b203 r205 r305"},
    {2,
     11,
     {5, 4, 4},
     "r009 g009 b009 r104 r0aa g203 g103 g0aa b300 g303 b103 b0aa b311 b203 r204 b322 r304 b333"},
    {6,
     11,
     {4, 5, 4},
     "r009 g009 b009 r103 r0aa g344 g203 g104 g0aa g303 b103 b0aa b311 b203 r203 b300 b322 r303 g244 b333"},
    {10,
     11,
     {4, 4, 5},
     "r009 g009 b009 r103 r0aa b244 g203 g103 g0aa b300 g303 b104 b0aa b203 r203 b312 r303 b343"},
    {14,
     9,
     {5, 5, 5},
     "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {18,
     8,
     {6, 5, 5},
     "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 b311 b203 r205 r305"},
    {22,
     8,
     {5, 6, 5},
     "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 b311 b203 r204 b322 r304 b333"},
    {26,
     8,
     {5, 5, 6},
     "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 b105 b203 r204 b322 r304 b333"},
    {30,
     6,
     {6, 6, 6},
     "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 g203 g105 g303 b105 b203 r205 "
     "r305"},
    {3, 10, {10, 10, 10}, "r009 g009 b009 r109 g109 b109"},
    {7, 11, {9, 9, 9}, "r009 g009 b009 r108 r0aa g108 g0aa b108 b0aa"},
    {11, 12, {8, 8, 8}, "r009 g009 b009 r107 r0ba g107 g0ba b107 b0ba"},
    {15, 16, {4, 4, 4}, "r009 g009 b009 r103 r0fa g103 g0fa b103 b0fa"},
}};

using EndPoints = std::array<std::array<int, 6>, 4>;  // By channel.

EndPoints take_fields(BitReader& reader, std::string_view fields) {
  EndPoints ends{};
  for (size_t at = 0; at < fields.size(); at += 5) {
    int& end = ends[std::string_view{"rgb"}.find(fields[at])][hex_digit(fields[at + 1])];
    const unsigned last = hex_digit(fields[at + 3]);
    for (unsigned bit = hex_digit(fields[at + 2]);; bit = bit < last ? bit + 1 : bit - 1) {
      end |= reader.take(1) << bit;
      if (bit == last) break;
    }
  }
  return ends;
}

int sign_extended(int value, unsigned bits) { return value << (32 - bits) >> (32 - bits); }

// Stretches an end point of BC6H over 16 bits.
int stretched(int value, unsigned precision, bool is_signed) {
  value = is_signed ? sign_extended(value, precision) : value & ((1 << precision) - 1);
  if (precision == 16 || value == 0) return value;
  const unsigned spare = is_signed ? 1 : 0;
  const int size = std::abs(value);
  const int wide =
      size >= (1 << (precision - spare)) - 1 ? 0xffff >> spare : ((size << 16) + 0x8000) >> precision;
  return value < 0 ? -wide : wide;
}

}  // namespace

Colour decode_bc6h(const std::byte* block, unsigned texel, bool is_signed) {
  BitReader reader{block};
  int code = reader.take(2);
  if (code >= 2) code |= reader.take(3) << 2;
  Colour colour{};
  const auto* mode = std::ranges::find(bc6h_modes, code, &Bc6hMode::code);
  if (mode == bc6h_modes.end()) return colour;

  const EndPoints ends = take_fields(reader, mode->fields);
  const Partition partition =
      code % 4 == 3 ? Partition{} : Partition{2, static_cast<unsigned>(reader.take(5))};
  const int weight = reader.take_weight(partition.subsets == 1 ? 4 : 3, partition, texel);
  for (unsigned channel = 0; channel < 3; ++channel) {
    const auto end_point = [&](unsigned end) {
      const unsigned delta_bits = mode->delta_bits[channel];
      const bool is_delta = end != 0 && delta_bits != mode->precision;
      const int stored = ends[channel][end];
      return stretched(is_delta ? ends[channel][0] + sign_extended(stored, delta_bits) : stored,
                       mode->precision, is_signed);
    };
    const unsigned first = 2 * partition.subset_of(texel);
    const int value = blend(end_point(first), end_point(first + 1), weight);
    const uint32_t half = std::abs(value) * 31 >> (is_signed ? 5 : 6);
    colour[channel] = widened_half(value < 0 && half != 0 ? half | 0x8000 : half);
  }
  return colour;
}

Colour decode_bc7(const std::byte* block, unsigned texel) {
  const auto number = static_cast<unsigned>(std::countr_zero(static_cast<uint8_t>(block[0])));
  if (number >= bc7_modes.size()) return {};
  const Bc7Mode& mode = bc7_modes[number];
  BitReader reader{block};
  reader.take(number + 1);
  const Partition partition{mode.subsets, static_cast<unsigned>(reader.take(mode.partition_bits))};
  const int rotation = reader.take(mode.rotation_bits);
  const bool swaps_indices = reader.take(mode.selection_bits) != 0;

  const unsigned end_count = 2 * mode.subsets;
  const auto stored_bits = [&](unsigned channel) { return channel < 3 ? mode.colour_bits : mode.alpha_bits; };
  EndPoints ends{};
  for (unsigned channel = 0; channel < 4; ++channel) {
    for (unsigned end = 0; end < end_count; ++end) ends[channel][end] = reader.take(stored_bits(channel));
  }
  const int low_bits = reader.take(mode.low_bits * mode.subsets);
  int colour_weight = reader.take_weight(mode.index_bits, partition, texel);
  int alpha_weight = mode.second_index_bits == 0
                         ? colour_weight
                         : reader.take_weight(mode.second_index_bits, partition, texel);
  if (swaps_indices) std::swap(colour_weight, alpha_weight);

  Colour colour{0, 0, 0, 1};
  for (unsigned channel = 0; channel < (mode.alpha_bits == 0 ? 3U : 4U); ++channel) {
    const auto end_point = [&](unsigned end) {
      int value = ends[channel][end];
      unsigned bits = stored_bits(channel);
      if (mode.low_bits != 0) {
        value = value << 1 | (low_bits >> (end * mode.low_bits / 2) & 1);
        ++bits;
      }
      return value << (8 - bits) | value >> (2 * bits - 8);
    };
    const unsigned first = 2 * partition.subset_of(texel);
    const int value =
        blend(end_point(first), end_point(first + 1), channel < 3 ? colour_weight : alpha_weight);
    colour[channel] = static_cast<float>(value) / 255;
  }
  if (rotation != 0) std::swap(colour[3], colour[rotation - 1]);
  return colour;
}

}  // namespace opencudart::cpu
