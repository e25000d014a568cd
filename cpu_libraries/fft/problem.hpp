// What a plan transforms, and the checks that turn a planning call's arguments into that.
#pragma once

#include <cufft.h>

#include <array>
#include <cstdint>
#include <optional>

namespace opencudart::libraries::fft {

enum class Kind { complex_to_complex, real_to_complex, complex_to_real };
enum class Precision { float16, bfloat16, float32, float64 };

struct Type {
  Kind kind;
  Precision precision;

  bool operator==(const Type&) const = default;
};

Type type_of(cufftType type);
Type type_of(cudaDataType input, cudaDataType output, cudaDataType execution);

// The slowest axis is first. A transform of lower rank has leading lengths of 1.
using Axes = std::array<int64_t, 3>;

// In elements of the side's own type, real or complex.
struct Layout {
  Axes strides;
  int64_t distance;  // Between the signals of a batch.
};

struct Problem {
  Type type;
  Axes lengths;
  int64_t batch;
  // Nothing for the basic layout, which is not known until the plan is run in place or out of it.
  std::optional<Layout> input;
  std::optional<Layout> output;

  // How many complex numbers the last axis has. Symmetry gives a real transform's others.
  [[nodiscard]] int64_t complex_length() const {
    return type.kind == Kind::complex_to_complex ? lengths[2] : lengths[2] / 2 + 1;
  }
  [[nodiscard]] Layout basic_layout(bool is_real, bool is_in_place) const;
};

// One side's arguments to cufftPlanMany and its like.
template <typename Integer>
struct Embedding {
  const Integer* lengths = nullptr;
  int64_t stride = 1;
  int64_t distance = 0;
};

// For int and long long.
template <typename Integer>
Problem describe(Type type, int rank, const Integer* n, int64_t batch, Embedding<Integer> input = {},
                 Embedding<Integer> output = {});

}  // namespace opencudart::libraries::fft
