#include "cpu_libraries/blas/core/operands.hpp"

#include <array>

namespace opencudart::libraries::blas {
namespace {

template <typename T>
RealOf<T>* parts_of(T* elements) {
  return reinterpret_cast<RealOf<T>*>(elements);
}

}  // namespace

const void* Pointer::in_problem(const Device& device, const char* name, int64_t problem) const {
  if (!is_list) return advanced(address, stride, problem * size_of(type));
  return device.array(name, Use::read,
                      static_cast<const void* const*>(advanced(address, problem, sizeof address)), 1)[0];
}

template <typename T>
Mapped<T>::Mapped(const Device& device, const Matrix& matrix, Use use, int64_t problem)
    : View<T>{nullptr, matrix.rows, matrix.columns, matrix.ld}, type_(matrix.first.type), stored_(nullptr) {
  if (matrix.rows <= 0 || matrix.columns <= 0) return;
  const void* const first = matrix.first.in_problem(device, matrix.name, problem);
  const auto size = static_cast<int64_t>(size_of(type_));
  // One column has no use for its pitch, which may be anything.
  const int64_t step = matrix.columns == 1 ? matrix.rows : std::max(matrix.ld, -INT64_MAX);
  stored_ = device.locate(matrix.name, use, first, size, matrix.rows, matrix.columns, std::abs(step));
  if (reinterpret_cast<uintptr_t>(first) % size_of(real_type(type_)) != 0)
    device.fail(fmt::format("{} is misaligned, at {}", matrix.name, first));
  pitch_ = step * size;
  // BLAS walks a vector from its far end if the increment is negative.
  if (step < 0) stored_ -= (matrix.columns - 1) * pitch_;
  if (type_ == type_of<T>) {
    this->data = reinterpret_cast<T*>(stored_);
    this->ld = step;
    return;
  }
  copy_ = std::make_unique_for_overwrite<T[]>(element_count(matrix.rows, matrix.columns));
  this->data = copy_.get();
  this->ld = matrix.rows;
  if (use == Use::write) return;
  const int64_t runs = step == matrix.rows ? 1 : matrix.columns;
  for (int64_t run = 0; run < runs; ++run)
    widen(type_, stored_ + run * pitch_, parts_of(&(*this)[run]), matrix.rows * (matrix.columns / runs));
}

template <typename T>
void Mapped<T>::store() const {
  if (copy_ == nullptr) return;
  for (int64_t column = 0; column < this->columns; ++column)
    narrow(type_, parts_of(&(*this)[column]), stored_ + column * pitch_, this->rows);
}

template class Mapped<float>;
template class Mapped<double>;
template class Mapped<Complex>;
template class Mapped<DoubleComplex>;

}  // namespace opencudart::libraries::blas
