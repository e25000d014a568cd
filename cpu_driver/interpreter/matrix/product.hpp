// The steps of a matrix product: fragments are gathered into plain matrices, multiplied, and dealt out again.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu_driver/interpreter/matrix/sparse.hpp"
#include "cpu_driver/interpreter/numbers/minifloat.hpp"
#include "cpu_driver/interpreter/numbers/widened_half.hpp"

namespace opencudart::cpu {

struct Product {
  const FragmentPlaces* a;  // Of a sparse factor, the half that is kept.
  const FragmentPlaces* b;
  const FragmentPlaces* c;
  const FragmentPlaces* d;
  bool saturates;
  bool counts_differences;  // .xor.popc; .and.popc is the ordinary product of bits.
  int rounding;             // Of doubles, as <cfenv> names it.

  [[nodiscard]] bool is_sparse() const { return a->fragment.k != b->fragment.k; }
  auto operator<=>(const Product&) const = default;
};

// By rows. The largest is the 16 x 256 bits of mma.m16n8k256.
template <typename T>
using Matrix = std::array<T, std::is_integral_v<T> ? 4096 : 512>;

// The element that starts at bit `shift` of each lane's register.
inline void unpack(const void* row, const FragmentPlaces& places, unsigned shift, Lanes<float>& values) {
  const auto* words = static_cast<const Word*>(row);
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

inline void unpack(const void* row, const FragmentPlaces&, unsigned, Lanes<double>& values) {
  std::memcpy(values.data(), row, sizeof values);
}

inline void unpack(const void* row, const FragmentPlaces& places, unsigned shift, Lanes<int32_t>& values) {
  const bool is_signed = places.fragment.element == Element::s8 || places.fragment.element == Element::s4;
  const unsigned spare = 32 - places.bits;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Word raised = static_cast<const Word*>(row)[lane] >> shift << spare;
    values[lane] = is_signed ? static_cast<int32_t>(raised) >> spare : static_cast<int32_t>(raised >> spare);
  }
}

// `row_of` gives the row of each of the fragment's registers.
template <typename T, typename RowOf>
void gather(const RowOf& row_of, const FragmentPlaces& places, Matrix<T>& matrix) {
  for (const FragmentPlaces::Held& held : places.different()) {
    Lanes<T> values;
    unpack(row_of(held.register_number), places, held.shift, values);
    for (unsigned lane = 0; lane < warp_size; ++lane) matrix[held.by_rows[lane]] = values[lane];
  }
}

template <typename T>
void deal(Warp& warp, const Op& op, size_t first_result, const FragmentPlaces& places,
          const Matrix<T>& matrix) {
  using Bits = std::conditional_t<sizeof(T) == sizeof(Wide), Wide, Word>;
  for (const FragmentPlaces::Held& held : places.elements) {
    Bits* const row = warp.row<Bits>(op.result(first_result + held.register_number));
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
inline constexpr unsigned tile_side = 8;

template <typename T>
struct VectorOf {
  using Type [[gnu::vector_size(tile_side * sizeof(T))]] = T;
};

// If A is sparse, `kept` has the row of B that goes with each of its elements.
template <typename T, bool is_sparse>
void add_to_tile(const Product& product, const T* a_rows, const uint8_t* kept, const T* b_columns, T* sums) {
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
      if constexpr (is_sparse) std::memcpy(&b, b_columns + kept[row * k + step] * n, sizeof b);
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
void add_product(const Product& product, const Matrix<T>& a, const Matrix<T>& b, Matrix<T>& sums,
                 const KeptColumns* kept = nullptr) {
  const Fragment& shape = product.a->fragment;
  const size_t m = shape.m;
  const size_t n = shape.n;
  const size_t k = shape.k;
  for (size_t row = 0; row < m * shape.products(); row += tile_side) {
    if (kept != nullptr)
      add_to_tile<T, true>(product, &a[row * k], &(*kept)[row * k], b.data(), &sums[row * n]);
    for (size_t column = 0; column < n && kept == nullptr; column += tile_side)
      add_to_tile<T, false>(product, &a[row * k], nullptr, &b[row / m * k * n + column],
                            &sums[row * n + column]);
  }
}

}  // namespace opencudart::cpu
