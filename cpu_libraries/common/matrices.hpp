// Column-major matrices in the host's address space.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

namespace opencudart::libraries {

// A vector with an increment is one row, with the increment as `ld`.
template <typename T, typename Index>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index ld = 0;

  T& operator()(int64_t row, int64_t column) const { return data[row + column * ld]; }
  T& operator[](int64_t index) const { return data[index * ld]; }

  [[nodiscard]] MatrixView part(Index row, Index column, Index height, Index width) const {
    return {data + row + int64_t{column} * ld, height, width, ld};
  }

  // Sets each element to `element(row, column)`.
  template <typename Element>
  void assign(const Element& element) const {
    for_each_element(*this, [&](Index row, Index column) { (*this)(row, column) = element(row, column); });
  }
};

// Calls `body(row, column)` for each element, in the order of memory.
template <typename T, typename Index, typename Body>
void for_each_element(const MatrixView<T, Index>& matrix, const Body& body) {
  for (Index column = 0; column < matrix.columns; ++column) {
    for (Index row = 0; row < matrix.rows; ++row) body(row, column);
  }
}

inline size_t element_count(int64_t rows, int64_t columns) {
  size_t count = 0;
  if (__builtin_mul_overflow(rows, columns, &count)) throw std::bad_alloc{};
  return count;
}

// It starts as zeros, or as a copy.
template <typename T, typename Index>
class OwnedMatrix : public MatrixView<T, Index> {
 public:
  OwnedMatrix(Index height, Index width)
      : MatrixView<T, Index>{nullptr, height, width, std::max<Index>(height, 1)},
        elements_(std::make_unique<T[]>(element_count(height, width))) {
    this->data = elements_.get();
  }

  explicit OwnedMatrix(const MatrixView<T, Index>& original) : OwnedMatrix{original.rows, original.columns} {
    this->assign(original);
  }

 private:
  std::unique_ptr<T[]> elements_;
};

}  // namespace opencudart::libraries
