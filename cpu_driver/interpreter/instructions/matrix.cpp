// mma and wmma.mma: the fragments are gathered into plain matrices, multiplied, and dealt out again.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "base/arch/vectorised.hpp"
#include "cpu_driver/interpreter/matrix/fragment.hpp"
#include "cpu_driver/interpreter/numbers/minifloat.hpp"
#include "cpu_driver/interpreter/numbers/widened_half.hpp"

namespace opencudart::cpu {
namespace {

struct Product {
  Fragment a;
  Element b;
  Fragment::Family b_family;
  Element c;
  Element d;
  bool saturates;
  bool counts_differences;  // .xor.popc; .and.popc is the ordinary product of bits.
  int rounding;             // Of doubles, as <cfenv> names it.

  [[nodiscard]] Fragment b_fragment() const { return {b_family, Role::b, b, a.m, a.n, a.k}; }
  [[nodiscard]] Fragment sum_fragment(Element element) const {
    return {a.products() > 1 ? Fragment::Family::quad_pairs : a.family, Role::sum, element, a.m, a.n, a.k};
  }
};

// By rows. The largest is the 16 x 256 bits of mma.m16n8k256.
template <typename T>
using Matrix = std::array<T, std::is_integral_v<T> ? 4096 : 512>;

// Calls visit(index, offset, starts) for each element of a lane: in a Matrix it is at starts[lane] + offset.
template <typename Visit>
void for_each_element(const Fragment& fragment, const Visit& visit) {
  const auto position = [&](Place place) { return place.row * fragment.columns() + place.column; };
  Lanes<unsigned> starts;
  for (unsigned lane = 0; lane < warp_size; ++lane) starts[lane] = position(fragment.place(lane, 0));
  for (unsigned index = 0; index < fragment.elements(); ++index)
    visit(index, position(fragment.place(0, index)), starts);
}

// The element that starts at bit `shift` of each lane's register.
void unpack(const Warp& warp, Row row, const Fragment& fragment, unsigned shift, Lanes<float>& values) {
  const Word* words = warp.row<Word>(row);
  const auto each = [&](auto convert) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      values[lane] = static_cast<float>(convert(words[lane] >> shift));
  };
  switch (fragment.element) {
    case Element::f16: return each([](Word bits) { return widened_half(bits); });
    case Element::bf16: return each([](Word bits) { return std::bit_cast<float>(bits << 16); });
    case Element::tf32: return each([](Word bits) { return std::bit_cast<float>(bits >> 13 << 13); });
    case Element::e4m3: return each([](Word bits) { return formats::e4m3.decode(bits); });
    case Element::e5m2: return each([](Word bits) { return formats::e5m2.decode(bits); });
    default: return each([](Word bits) { return std::bit_cast<float>(bits); });
  }
}

void unpack(const Warp& warp, Row row, const Fragment&, unsigned, Lanes<double>& values) {
  std::memcpy(values.data(), warp.row<Wide>(row), sizeof values);
}

void unpack(const Warp& warp, Row row, const Fragment& fragment, unsigned shift, Lanes<int32_t>& values) {
  const bool is_signed = fragment.element == Element::s8 || fragment.element == Element::s4;
  const unsigned spare = 32 - fragment.bits();
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Word raised = warp.row<Word>(row)[lane] >> shift << spare;
    values[lane] = is_signed ? static_cast<int32_t>(raised) >> spare : static_cast<int32_t>(raised >> spare);
  }
}

// Returns the number of the next fragment's first source.
template <typename T>
size_t gather(const Warp& warp, const Op& op, size_t first_source, const Fragment& fragment,
              Matrix<T>& matrix) {
  const unsigned per_register = fragment.per_register();
  const unsigned bits = fragment.bits();
  for_each_element(fragment, [&](unsigned index, unsigned offset, const Lanes<unsigned>& starts) {
    Lanes<T> values;
    unpack(warp, op.source(first_source + index / per_register), fragment, index % per_register * bits,
           values);
    for (unsigned lane = 0; lane < warp_size; ++lane) matrix[starts[lane] + offset] = values[lane];
  });
  return first_source + fragment.registers();
}

template <typename T>
void deal(Warp& warp, const Op& op, const Fragment& fragment, const Matrix<T>& matrix) {
  for_each_element(fragment, [&](unsigned index, unsigned offset, const Lanes<unsigned>& starts) {
    const Row row = op.result(index / fragment.per_register());
    for (const unsigned lane : LanesOf{warp.active}) {
      const T value = matrix[starts[lane] + offset];
      if constexpr (!std::is_same_v<T, float>) {
        warp.row<T>(row)[lane] = value;
      } else if (Word& word = warp.row<Word>(row)[lane]; fragment.element == Element::f32) {
        word = std::isnan(value) ? formats::f32.nan() : std::bit_cast<Word>(value);
      } else {
        word = word >> 16 | formats::f16.encode(value) << 16;  // The low half comes first, and moves down.
      }
    }
  });
}

// Adds the product of a row of A with B to eight adjacent sums, which is the narrowest that a shape is.
template <typename T>
void accumulate(const Product& product, const T* a_row, const T* b_columns, T* sums) {
  constexpr unsigned count = 8;
  std::array<T, count> partial{};
  if constexpr (!std::is_integral_v<T>) std::copy_n(sums, count, partial.begin());
  for (size_t step = 0; step < product.a.k; ++step) {
    const T a = a_row[step];
    const T* b = b_columns + step * product.a.n;
    for (unsigned column = 0; column < count; ++column) {
      if constexpr (std::is_same_v<T, double>) {
        partial[column] = std::fma(a, b[column], partial[column]);
      } else if constexpr (std::is_same_v<T, float>) {
        partial[column] += a * b[column];  // The product is exact, since the factors are short.
      } else {
        partial[column] += product.counts_differences ? a ^ b[column] : a * b[column];
      }
    }
  }
  for (unsigned column = 0; column < count; ++column) {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      const int64_t exact = int64_t{sums[column]} + partial[column];
      sums[column] = static_cast<T>(
          product.saturates ? std::clamp<int64_t>(exact, Limits::min(), Limits::max()) : exact);
    } else {
      sums[column] = partial[column];
    }
  }
}

template <typename T>
void multiply(Warp& warp, const Op& op) {
  const auto product = op.detail.as<Product>();
  Matrix<T> a;
  Matrix<T> b;
  Matrix<T> sums;
  size_t source = gather<T>(warp, op, 0, product.a, a);
  source = gather<T>(warp, op, source, product.b_fragment(), b);
  gather<T>(warp, op, source, product.sum_fragment(product.c), sums);

  const size_t m = product.a.m;
  const size_t n = product.a.n;
  const size_t k = product.a.k;
  if (product.rounding != FE_TONEAREST) std::fesetround(product.rounding);
  for (size_t row = 0; row < m * product.a.products(); ++row) {
    for (size_t column = 0; column < n; column += 8) {
      accumulate(product, &a[row * k], &b[row / m * k * n + column], &sums[row * n + column]);
    }
  }
  if (product.rounding != FE_TONEAREST) std::fesetround(FE_TONEAREST);
  deal<T>(warp, op, product.sum_fragment(product.d), sums);
}

void decode_product(Decoder& decoder) {
  const Fragment a = fragment_of(decoder, Role::a, 1);
  const Fragment b = fragment_of(decoder, Role::b, 2);
  const Fragment c = fragment_of(decoder, Role::sum, 3);
  const Fragment d = fragment_of(decoder, Role::sum, 0);

  Values sources;
  size_t operand = 1;
  for (const Fragment& fragment : {a, b, c}) {
    const Values registers =
        decoder.sources(decoder.operand(operand++), fragment.width(), fragment.registers());
    sources.insert(sources.end(), registers.begin(), registers.end());
  }
  constexpr std::array roundings{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const Product product{a,
                        b.element,
                        b.family,
                        c.element,
                        d.element,
                        decoder.has("satfinite"),
                        decoder.has("xor"),
                        roundings[decoder.which({"rn", "rz", "rm", "rp"})]};
  const Handler handler = d.element == Element::f64   ? arch::vectorised<multiply<double>>()
                          : d.element == Element::s32 ? arch::vectorised<multiply<int32_t>>()
                                                      : arch::vectorised<multiply<float>>();
  decoder.emit_for_whole_warp("multiply_matrices", handler,
                              decoder.results(decoder.operand(0), d.width(), d.registers()), sources,
                              product);
}

}  // namespace

void add_matrix_forms(FormTable& table) {
  for (const char* suffixes : {
           "m8n8k4 row|col row|col f16|f32 f16 f16 f16|f32",
           "m16n8k8|m16n8k16 row col f16 f16 f16 f16",
           "m16n8k8|m16n8k16 row col f32 f16|bf16 f16|bf16 f32",
           "m16n8k4|m16n8k8 row col f32 tf32 tf32 f32",
           "m16n8k16|m16n8k32 row col f16|f32 e4m3|e5m2 e4m3|e5m2 f16|f32",
           "m8n8k4|m16n8k4|m16n8k8|m16n8k16 row col f64 f64 f64 f64 rn|rz|rm|rp?",
           "m8n8k16|m16n8k16|m16n8k32 row col satfinite? s32 s8|u8 s8|u8 s32",
           "m8n8k32|m16n8k32|m16n8k64 row col satfinite? s32 s4|u4 s4|u4 s32",
           "m8n8k128|m16n8k128|m16n8k256 row col s32 b1 b1 s32 xor|and popc",
       }) {
    table.add(std::string{"mma sync aligned "} + suffixes, decode_product);
  }
  for (const char* suffixes : {
           "row|col row|col m16n16k16|m32n8k16|m8n32k16 f16|f32 f16|f32",
           "row|col row|col m16n16k16|m32n8k16|m8n32k16 f32 bf16 bf16 f32",
           "row|col row|col m16n16k16|m32n8k16|m8n32k16 s32 s8|u8 s8|u8 s32 satfinite?",
           "row|col row|col m16n16k8 f32 tf32 tf32 f32",
           "row|col row|col m8n8k4 rn|rz|rm|rp? f64 f64 f64 f64",
           "row col m8n8k32 s32 s4|u4 s4|u4 s32 satfinite?",
           "xor|and popc row col m8n8k128 s32 b1 b1 s32",
       }) {
    table.add(std::string{"wmma mma sync aligned "} + suffixes, decode_product);
  }
  add_matrix_move_forms(table);
}

}  // namespace opencudart::cpu
