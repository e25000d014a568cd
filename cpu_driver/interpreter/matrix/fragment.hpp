// How the lanes of a warp hold a matrix between them.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "cpu_driver/interpreter/decode/decoder.hpp"

namespace opencudart::cpu {

// In D = A x B + C, A is m x k, B is k x n, and the sums C and D are m x n.
enum class Role : uint8_t { a, b, sum };

enum class Element : uint8_t { f16, bf16, tf32, f32, f64, e4m3, e5m2, s32, s8, u8, s4, u4, b1 };

struct Place {
  unsigned row = 0;
  unsigned column = 0;
};

struct Fragment {
  enum class Family : uint8_t {
    mma,
    wmma,
    quad_pairs,             // mma.m8n8k4 of halves: four products at once, by eight lanes each.
    transposed_quad_pairs,  // The same, for an A by columns or a B by rows.
  };

  Family family;
  Role role;
  Element element;
  uint8_t m;
  uint8_t n;
  uint16_t k;

  [[nodiscard]] unsigned rows() const { return role == Role::b ? k : m; }
  [[nodiscard]] unsigned columns() const { return role == Role::a ? k : n; }
  [[nodiscard]] unsigned bits() const;
  [[nodiscard]] unsigned per_register() const { return bits() >= 32 ? 1 : 32 / bits(); }
  [[nodiscard]] Width width() const { return element == Element::f64 ? Width::wide : Width::word; }
  [[nodiscard]] unsigned products() const { return family >= Family::quad_pairs ? 4 : 1; }
  // How many different elements a lane holds.
  [[nodiscard]] unsigned elements() const { return rows() * columns() * products() / warp_size; }
  // wmma gives every factor of halves eight registers, repeating the elements if they are too few.
  [[nodiscard]] unsigned registers() const;

  // Several products stand one below the other.
  [[nodiscard]] Place place(unsigned lane, unsigned index) const;

  auto operator<=>(const Fragment&) const = default;
};

// A fragment's places, worked out once.
struct FragmentPlaces {
  // One element of each lane.
  struct Held {
    unsigned register_number;
    unsigned shift;
    Lanes<uint16_t> by_rows;  // Its index in a matrix that is stored so.
    Lanes<uint16_t> by_columns;
  };

  explicit FragmentPlaces(const Fragment& described);
  [[nodiscard]] static const FragmentPlaces& of(const Fragment& fragment);

  // Without the repeats.
  [[nodiscard]] std::span<const Held> different() const {
    return std::span{elements}.first(fragment.elements());
  }

  Fragment fragment;
  unsigned bits;
  unsigned registers;
  std::vector<Held> elements;
};

[[nodiscard]] std::optional<Element> element_named(std::string_view name);

// The fragment of an instruction's shape with one of its types: D's, A's, B's or C's, or its only one.
[[nodiscard]] Fragment fragment_of(const Decoder& decoder, Role role, size_t type_index);

// The part of add_matrix_forms that is in instructions/matrix_moves.cpp.
void add_matrix_move_forms(FormTable& table);

}  // namespace opencudart::cpu
