// Values whose type is known only as the program runs, read and written as the type that a call computes in.
#pragma once

#include <vector>

#include "cpu_libraries/sparse/descriptors.hpp"

namespace opencudart::libraries::sparse {

// A descriptor may have types that no function takes. They are refused when it is used, before any work runs.
void check_readable(const IndexArray& indices, const ValueArray& values);

// Zero for those types.
using libraries::size_of;
inline size_t size_of(cusparseIndexType_t type) {
  return type == CUSPARSE_INDEX_64I ? 8 : type == CUSPARSE_INDEX_32I ? 4 : 0;
}

// Refuses unless operands of these types are computed with in `compute`: their own type, or float for halves.
void check_types(cudaDataType compute, std::initializer_list<SparseMatrix> sparse,
                 std::initializer_list<DenseMatrix> dense = {});

// Whether the operation conjugates. It is refused for a real type.
bool conjugates(cusparseOperation_t operation, cudaDataType compute);

template <typename Problem>
void submit(cusparseHandle_t handle, const Problem& problem) {
  launch_problem(required(handle).stream, problem.compute, problem);
}

// Alpha or beta, wherever the handle's pointer mode says that it is.
inline Scalar scalar(const char* name, cusparseHandle_t handle, const void* place, cudaDataType type) {
  return {name, place, type, required(handle).has_scalars_on_device};
}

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
    if (type_ == type_of<T>) {
      std::memcpy(static_cast<void*>(&value), at(position), sizeof value);
    } else {
      value = number_as<T>(read_number(type_, at(position)));
    }
    return is_conjugated ? conjugated(value) : value;
  }

  template <typename T>
  void set(int64_t position, T value) const {
    if (type_ != type_of<T>) return write_number(type_, DoubleComplex(value), at(position));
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

  [[nodiscard]] bool is_zero(int64_t position) const { return read_number(type_, at(position)) == 0.0; }

 private:
  [[nodiscard]] std::byte* at(int64_t position) const { return bytes_ + position * size_; }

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

}  // namespace opencudart::libraries::sparse
