// mma and wmma.mma: the fragments are gathered into plain matrices, multiplied, and dealt out again.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "base/arch/vectorised.hpp"
#include "cpu_driver/interpreter/matrix/fragment.hpp"
#include "cpu_driver/interpreter/matrix/interned.hpp"
#include "cpu_driver/interpreter/numbers/minifloat.hpp"
#include "cpu_driver/interpreter/numbers/widened_half.hpp"

namespace opencudart::cpu {
namespace {

struct Product {
  const FragmentPlaces* a;
  const FragmentPlaces* b;
  const FragmentPlaces* c;
  const FragmentPlaces* d;
  bool saturates;
  bool counts_differences;  // .xor.popc; .and.popc is the ordinary product of bits.
  int rounding;             // Of doubles, as <cfenv> names it.

  auto operator<=>(const Product&) const = default;
};

// By rows. The largest is the 16 x 256 bits of mma.m16n8k256.
template <typename T>
using Matrix = std::array<T, std::is_integral_v<T> ? 4096 : 512>;

// The element that starts at bit `shift` of each lane's register.
void unpack(const Warp& warp, Row row, const FragmentPlaces& places, unsigned shift, Lanes<float>& values) {
  const Word* words = warp.row<Word>(row);
  const auto each = [&](auto convert) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      values[lane] = static_cast<float>(convert(words[lane] >> shift));
  };
  switch (places.fragment.element) {
    case Element::f16: return each([](Word bits) { return widened_half(bits); });
    case Element::bf16: return each([](Word bits) { return std::bit_cast<float>(bits << 16); });
    case Element::tf32: return each([](Word bits) { return std::bit_cast<float>(bits >> 13 << 13); });
    case Element::e4m3: return each([](Word bits) { return formats::e4m3.decode(bits); });
    case Element::e5m2: return each([](Word bits) { return formats::e5m2.decode(bits); });
    default: return each([](Word bits) { return std::bit_cast<float>(bits); });
  }
}

void unpack(const Warp& warp, Row row, const FragmentPlaces&, unsigned, Lanes<double>& values) {
  std::memcpy(values.data(), warp.row<Wide>(row), sizeof values);
}

void unpack(const Warp& warp, Row row, const FragmentPlaces& places, unsigned shift, Lanes<int32_t>& values) {
  const bool is_signed = places.fragment.element == Element::s8 || places.fragment.element == Element::s4;
  const unsigned spare = 32 - places.bits;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Word raised = warp.row<Word>(row)[lane] >> shift << spare;
    values[lane] = is_signed ? static_cast<int32_t>(raised) >> spare : static_cast<int32_t>(raised >> spare);
  }
}

// Returns the number of the next fragment's first source.
template <typename T>
size_t gather(const Warp& warp, const Op& op, size_t first_source, const FragmentPlaces& places,
              Matrix<T>& matrix) {
  for (const FragmentPlaces::Held& held : places.different()) {
    Lanes<T> values;
    unpack(warp, op.source(first_source + held.register_number), places, held.shift, values);
    for (unsigned lane = 0; lane < warp_size; ++lane) matrix[held.by_rows[lane]] = values[lane];
  }
  return first_source + places.registers;
}

template <typename T>
void deal(Warp& warp, const Op& op, const FragmentPlaces& places, const Matrix<T>& matrix) {
  using Bits = std::conditional_t<sizeof(T) == sizeof(Wide), Wide, Word>;
  for (const FragmentPlaces::Held& held : places.elements) {
    Bits* const row = warp.row<Bits>(op.result(held.register_number));
    Lanes<Bits> bits;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      bits[lane] = std::bit_cast<Bits>(matrix[held.by_rows[lane]]);
    if constexpr (std::is_same_v<T, float>) {
      if (places.fragment.element == Element::f32) {
        for (Word& word : bits) word = std::isnan(std::bit_cast<float>(word)) ? formats::f32.nan() : word;
      } else {  // The low half comes first, and moves down.
        for (unsigned lane = 0; lane < warp_size; ++lane)
          bits[lane] = row[lane] >> 16 | formats::f16.encode(std::bit_cast<float>(bits[lane])) << 16;
      }
    }
    blend(row, bits.data(), warp.active);
  }
}

// Every shape's sums can be cut into tiles of this many rows and columns, which fit the processor's
// registers.
constexpr unsigned tile_side = 8;

template <typename T>
struct VectorOf {
  using Type [[gnu::vector_size(tile_side * sizeof(T))]] = T;
};

template <typename T>
void add_to_tile(const Product& product, const T* a_rows, const T* b_columns, T* sums) {
  using Vector = typename VectorOf<T>::Type;
  const size_t n = product.a->fragment.n;
  const size_t k = product.a->fragment.k;
  Vector tile[tile_side]{};
  for (unsigned row = 0; row < tile_side && !std::is_integral_v<T>; ++row)
    std::memcpy(&tile[row], sums + row * n, sizeof(Vector));
  for (size_t step = 0; step < k; ++step) {
    Vector b;
    std::memcpy(&b, b_columns + step * n, sizeof b);
    for (unsigned row = 0; row < tile_side; ++row) {
      const T a = a_rows[row * k + step];
      if constexpr (std::is_same_v<T, double>) {
        for (unsigned column = 0; column < tile_side; ++column)
          tile[row][column] = std::fma(a, b[column], tile[row][column]);
      } else if constexpr (std::is_same_v<T, float>) {
        tile[row] += a * b;  // The product is exact, since the factors are short.
      } else {
        tile[row] += product.counts_differences ? a ^ b : a * b;
      }
    }
  }
  for (unsigned row = 0; row < tile_side; ++row) {
    for (unsigned column = 0; column < tile_side; ++column) {
      T& sum = sums[row * n + column];
      if constexpr (std::is_integral_v<T>) {
        using Limits = std::numeric_limits<T>;
        const int64_t exact = int64_t{sum} + tile[row][column];
        sum = static_cast<T>(product.saturates ? std::clamp<int64_t>(exact, Limits::min(), Limits::max())
                                               : exact);
      } else {
        sum = tile[row][column];
      }
    }
  }
}

template <typename T>
void multiply(Warp& warp, const Op& op) {
  const Product product = *op.detail.as<const Product*>();
  alignas(64) Matrix<T> a;
  alignas(64) Matrix<T> b;
  alignas(64) Matrix<T> sums;
  size_t source = gather<T>(warp, op, 0, *product.a, a);
  source = gather<T>(warp, op, source, *product.b, b);
  gather<T>(warp, op, source, *product.c, sums);

  const Fragment& shape = product.a->fragment;
  const size_t m = shape.m;
  const size_t n = shape.n;
  const size_t k = shape.k;
  if (product.rounding != FE_TONEAREST) std::fesetround(product.rounding);
  for (size_t row = 0; row < m * shape.products(); row += tile_side) {
    for (size_t column = 0; column < n; column += tile_side)
      add_to_tile(product, &a[row * k], &b[row / m * k * n + column], &sums[row * n + column]);
  }
  if (product.rounding != FE_TONEAREST) std::fesetround(FE_TONEAREST);
  deal<T>(warp, op, *product.d, sums);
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
  const Product product{&FragmentPlaces::of(a),
                        &FragmentPlaces::of(b),
                        &FragmentPlaces::of(c),
                        &FragmentPlaces::of(d),
                        decoder.has("satfinite"),
                        decoder.has("xor"),
                        roundings[decoder.which({"rn", "rz", "rm", "rp"})]};
  const Handler handler = d.element == Element::f64   ? arch::vectorised<multiply<double>>()
                          : d.element == Element::s32 ? arch::vectorised<multiply<int32_t>>()
                                                      : arch::vectorised<multiply<float>>();
  decoder.emit_for_whole_warp("multiply_matrices", handler,
                              decoder.results(decoder.operand(0), d.width(), d.registers()), sources,
                              &interned<Product>(product));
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
