// Values whose type is known only as the program runs, read and written as the type that a call computes in.
#pragma once

#include <vector>

#include "cpu_libraries/common/numbers.hpp"
#include "cpu_libraries/sparse/descriptors.hpp"

namespace opencudart::libraries::sparse {

// A descriptor may have types that no function takes. They are refused when it is used, before any work runs.
void check_readable(const IndexArray& indices, const ValueArray& values);

// Zero for those types.
size_t size_of(cudaDataType type);
inline size_t size_of(cusparseIndexType_t type) {
  return type == CUSPARSE_INDEX_64I ? 8 : type == CUSPARSE_INDEX_32I ? 4 : 0;
}

// Refuses unless operands of these types are computed with in `compute`: their own type, or float for halves.
void check_types(cudaDataType compute, std::initializer_list<SparseMatrix> sparse,
                 std::initializer_list<DenseMatrix> dense = {});

// Whether the operation conjugates. It is refused for a real type.
bool conjugates(cusparseOperation_t operation, cudaDataType compute);

// Runs a problem's `solve<T>(device)` in the handle's stream, for the T that its `compute` names.
template <typename Problem>
void submit(cusparseHandle_t handle, const Problem& problem) {
  launch(given(handle).stream, [problem](const Device& device) {
    switch (problem.compute) {
      case CUDA_R_32F: return problem.template solve<float>(device);
      case CUDA_R_64F: return problem.template solve<double>(device);
      case CUDA_C_32F: return problem.template solve<Complex>(device);
      default: return problem.template solve<DoubleComplex>(device);
    }
  });
}

// Alpha or beta, wherever the handle's pointer mode says that it is.
class Factor {
 public:
  Factor(const char* name, cusparseHandle_t handle, const void* place, cudaDataType type);

  template <typename T>
  [[nodiscard]] T get(const Device& device) const {
    T value;
    const std::byte* const bytes =
        on_device_ != nullptr ? device.locate(name_, Use::read, on_device_, sizeof value, 1) : bytes_.data();
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
  }

 private:
  const char* name_;
  const void* on_device_ = nullptr;
  std::array<std::byte, sizeof(DoubleComplex)> bytes_{};
};

// An array that has been located.
class Elements {
 public:
  Elements(const Device& device, const char* name, Use use, const ValueArray& array, int64_t length,
           int64_t lines = 1, int64_t pitch = 0)
      : type_(array.type),
        size_(size_of(type_)),
        bytes_(device.locate(name, use, array.first, size_, length, lines, pitch)) {}

  template <typename T>
  [[nodiscard]] T get(int64_t position, bool is_conjugated = false) const {
    T value;
    if (holds<T>()) {
      std::memcpy(static_cast<void*>(&value), at(position), sizeof value);
    } else if constexpr (is_complex<T>) {
      value = static_cast<T>(widened(position));
    } else {
      value = static_cast<T>(widened(position).real());
    }
    return is_conjugated ? conjugated(value) : value;
  }

  template <typename T>
  void set(int64_t position, T value) const {
    if (!holds<T>()) return narrow(position, static_cast<float>(std::real(value)));
    std::memcpy(at(position), &value, sizeof value);
  }

  // Sets alpha * value + beta * the element. With a beta of zero the element is not read, and may be a NaN.
  template <typename T>
  void blend(int64_t position, T alpha, T value, T beta) const {
    set(position, beta == T{} ? alpha * value : alpha * value + beta * get<T>(position));
  }

  // These keep the bits, and need the same type on both sides.
  void copy(int64_t position, const Elements& from, int64_t source) const {
    std::memmove(at(position), from.at(source), size_);
  }
  void clear(int64_t position, int64_t count) const { std::fill_n(at(position), count * size_, std::byte{}); }

  [[nodiscard]] bool is_zero(int64_t position) const { return widened(position) == 0.0; }

 private:
  template <typename T>
  [[nodiscard]] bool holds() const {
    return type_ == for_type<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
  }
  [[nodiscard]] std::byte* at(int64_t position) const { return bytes_ + position * size_; }
  [[nodiscard]] DoubleComplex widened(int64_t position) const;
  void narrow(int64_t position, float value) const;

  cudaDataType type_;
  size_t size_;
  std::byte* bytes_;
};

// A dense matrix that has been located.
class DenseElements : public Elements {
 public:
  DenseElements(const Device& device, const char* name, Use use, const DenseMatrix& a);

  [[nodiscard]] int64_t position(int64_t row, int64_t column) const {
    return row * row_step_ + column * column_step_;
  }

  // Some columns, by rows and without gaps, so that a sparse element meets its factors in one run of memory.
  template <typename T>
  [[nodiscard]] std::vector<T> panel(int64_t first_column, int64_t width, bool is_conjugated) const {
    std::vector<T> packed(rows_ * width);
    for (int64_t i = 0; i < rows_; ++i)
      for (int64_t j = 0; j < width; ++j)
        packed[i * width + j] = get<T>(position(i, first_column + j), is_conjugated);
    return packed;
  }

 private:
  int64_t rows_;
  int64_t row_step_;
  int64_t column_step_;
};

// How a result is used, which `blend` reads only if beta is not zero.
template <typename T>
Use use_with(T beta) {
  return beta == T{} ? Use::write : Use::update;
}

}  // namespace opencudart::libraries::sparse
