#include "cpu_libraries/fft/problem.hpp"

#include <algorithm>
#include <bit>

#include "cpu_libraries/common/call.hpp"

namespace opencudart::libraries::fft {
namespace {

struct DataTypes {
  Precision precision;
  cudaDataType real;
  cudaDataType complex;
};

constexpr DataTypes data_types[] = {{Precision::float16, CUDA_R_16F, CUDA_C_16F},
                                    {Precision::bfloat16, CUDA_R_16BF, CUDA_C_16BF},
                                    {Precision::float32, CUDA_R_32F, CUDA_C_32F},
                                    {Precision::float64, CUDA_R_64F, CUDA_C_64F}};

// The bound is beyond any memory, and leaves room for sums of such products, in bytes.
int64_t product(int64_t a, int64_t b) {
  int64_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && result < int64_t{1} << 56, CUFFT_INVALID_SIZE,
          "the data is too large");
  return result;
}

template <typename Integer>
Axes axes_of(int rank, const Integer* values) {
  Axes axes{1, 1, 1};
  std::copy_n(values, rank, axes.end() - rank);
  return axes;
}

template <typename Integer>
Layout layout_of(const Problem& problem, int rank, const Embedding<Integer>& embedding) {
  require(embedding.stride > 0, CUFFT_INVALID_VALUE, "a stride is {}", embedding.stride);
  require(embedding.distance > 0, CUFFT_INVALID_VALUE, "a distance is {}", embedding.distance);
  Axes room = axes_of(rank, embedding.lengths);
  room[3 - rank] = 1;  // The slowest axis's places nothing.
  require(room[1] >= 0 && room[2] >= 0, CUFFT_INVALID_SIZE, "an embedding's length is negative");
  const int64_t row = product(embedding.stride, room[2]);
  const Layout layout{{product(row, room[1]), row, embedding.stride}, embedding.distance};
  product(layout.distance, problem.batch);
  for (int axis = 0; axis < 3; ++axis) product(layout.strides[axis], problem.lengths[axis]);
  return layout;
}

}  // namespace

Type type_of(cufftType type) {
  switch (type) {
    case CUFFT_C2C: return {Kind::complex_to_complex, Precision::float32};
    case CUFFT_R2C: return {Kind::real_to_complex, Precision::float32};
    case CUFFT_C2R: return {Kind::complex_to_real, Precision::float32};
    case CUFFT_Z2Z: return {Kind::complex_to_complex, Precision::float64};
    case CUFFT_D2Z: return {Kind::real_to_complex, Precision::float64};
    case CUFFT_Z2D: return {Kind::complex_to_real, Precision::float64};
  }
  refuse(CUFFT_INVALID_TYPE, "there is no such type of transform");
}

Type type_of(cudaDataType input, cudaDataType output, cudaDataType execution) {
  for (const auto& [precision, real, complex] : data_types) {
    if (execution != complex && execution != real) continue;
    if (input == complex && output == complex) return {Kind::complex_to_complex, precision};
    if (input == real && output == complex) return {Kind::real_to_complex, precision};
    if (input == complex && output == real) return {Kind::complex_to_real, precision};
  }
  refuse(CUFFT_INVALID_TYPE, "the three types must have one precision, and only one side may be real");
}

// In place, a real row is padded to the size of its transform.
Layout Problem::basic_layout(bool is_real, bool is_in_place) const {
  int64_t row = complex_length();
  if (is_real) row = is_in_place ? 2 * row : lengths[2];
  return {{lengths[1] * row, row, 1}, lengths[0] * lengths[1] * row};
}

template <typename Integer>
Problem describe(Type type, int rank, const Integer* n, int64_t batch, Embedding<Integer> input,
                 Embedding<Integer> output) {
  require(rank >= 1 && rank <= 3, CUFFT_INVALID_VALUE, "rank is {}", rank);
  require(n != nullptr, CUFFT_INVALID_VALUE, "n is null");
  require(batch > 0, CUFFT_INVALID_SIZE, "batch is {}", batch);
  Problem problem{type, axes_of(rank, n), batch, {}, {}};
  // NVIDIA's reads a last length of 0 as 1 in a complex transform of two dimensions, and fails on it in
  // three.
  if (type.kind == Kind::complex_to_complex && rank == 2 && n[1] == 0) problem.lengths[2] = 1;
  require(rank < 3 || n[2] != 0, CUFFT_INTERNAL_ERROR, "a length is 0");
  const bool is_narrow = type.precision == Precision::float16 || type.precision == Precision::bfloat16;
  int64_t elements = batch;
  for (const int64_t length : problem.lengths) {
    require(length > 0, CUFFT_INVALID_SIZE, "a length is {}", length);
    require(!is_narrow || std::has_single_bit(static_cast<uint64_t>(length)), CUFFT_NOT_SUPPORTED,
            "a length is {}, and 16-bit types take only powers of two", length);
    elements = product(elements, length);
  }
  require((input.lengths == nullptr) == (output.lengths == nullptr), CUFFT_INVALID_VALUE,
          "only one of inembed and onembed is null");
  if (input.lengths != nullptr) {
    problem.input = layout_of(problem, rank, input);
    problem.output = layout_of(problem, rank, output);
  }
  return problem;
}

template Problem describe(Type, int, const int*, int64_t, Embedding<int>, Embedding<int>);
template Problem describe(Type, int, const long long*, int64_t, Embedding<long long>, Embedding<long long>);

}  // namespace opencudart::libraries::fft
