// Level 1: the routines that write to vectors, but for rotations.
#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {
namespace {

void scal(const Handle& it, Pointer alpha_place, const Matrix& x) {
  if (x.columns <= 0 || x.ld <= 0) return;
  launch_as(it.stream, x.first.type,
            [=, alpha = it.factor("alpha", alpha_place),
             is_real = !has_two_parts(alpha_place.type)]<typename T>(const Device& device) {
              const T by = alpha.get<T>(device);
              const Mapped<T> values{device, x, Use::update};
              // A real factor keeps an infinite part from making the other part NaN.
              for (int64_t i = 0; i < x.columns; ++i)
                values[i] = is_real ? std::real(by) * values[i] : by * values[i];
              values.store();
            });
}

void axpy(const Handle& it, Pointer alpha_place, const Matrix& x, const Matrix& y) {
  if (x.columns <= 0) return;
  launch_as(it.stream, y.first.type,
            [=, alpha = it.factor("alpha", alpha_place)]<typename T>(const Device& device) {
              const T by = alpha.get<T>(device);
              if (by == T{}) return;
              const Mapped<T> from{device, x, Use::read};
              const Mapped<T> to{device, y, Use::update};
              for (int64_t i = 0; i < x.columns; ++i) to[i] += by * from[i];
              to.store();
            });
}

// It moves bytes, so each NaN keeps its payload.
void copy(const Handle& it, const Matrix& x, const Matrix& y, bool swaps) {
  if (x.columns <= 0) return;
  launch(it.stream, [=](const Device& device) {
    const auto size = static_cast<int64_t>(size_of(x.first.type));
    const auto bytes = [&](const Matrix& vector, Use use) {
      const int64_t ld = vector.columns == 1 ? 0 : std::max(vector.ld, -INT64_MAX);
      std::byte* const lowest =
          device.locate(vector.name, use, vector.first.address, size, 1, vector.columns, std::abs(ld));
      return View<std::byte>{lowest - std::min<int64_t>(ld, 0) * (vector.columns - 1) * size, size,
                             vector.columns, ld * size};
    };
    const View<std::byte> from = bytes(x, swaps ? Use::update : Use::read);
    const View<std::byte> to = bytes(y, swaps ? Use::update : Use::write);
    if (swaps) {
      for_each_element(to, [&](int64_t i, int64_t j) { std::swap(from(i, j), to(i, j)); });
    } else if (from.ld == size && to.ld == size) {
      std::memmove(to.data, from.data, size * x.columns);
    } else {
      for (int64_t i = 0; i < x.columns; ++i) std::memmove(&to[i], &from[i], size);
    }
  });
}

template <typename T, bool swaps>
using Source = std::conditional_t<swaps, T*, const T*>;

void require_scaling_types(cudaDataType alpha, cudaDataType x, cudaDataType execution) {
  require_types(is_floating(x) && execution == working_type(x) && alpha == execution);
}

}  // namespace

#define SCAL(name, Int, T, Factor)                                         \
  ENTRY_POINT(name, (Int n, const Factor<T>* alpha, Same<T>* x, Int incx), \
              scal(it, alpha, vector("x", x, n, incx)))
FOR_ALL(WITH_64, SCAL, scal_v2, Same)
WITH_64(SCAL, cublasCsscal_v2, cuComplex, Real)
WITH_64(SCAL, cublasZdscal_v2, cuDoubleComplex, Real)

#define SCAL_EX(name, Int)                                                                              \
  ENTRY_POINT(name,                                                                                     \
              (Int n, const void* alpha, cudaDataType alphaType, void* x, cudaDataType xType, Int incx, \
               cudaDataType executionType),                                                             \
              require_scaling_types(alphaType, xType, executionType);                                   \
              scal(it, {alpha, alphaType}, vector("x", {x, xType}, n, incx)))
WITH_64(SCAL_EX, cublasScalEx)

#define AXPY(name, Int, T)                                                               \
  ENTRY_POINT(name, (Int n, const T* alpha, const T* x, Int incx, Same<T>* y, Int incy), \
              axpy(it, alpha, vector("x", x, n, incx), vector("y", y, n, incy)))
FOR_ALL(WITH_64, AXPY, axpy_v2)

#define AXPY_EX(name, Int)                                                                            \
  ENTRY_POINT(                                                                                        \
      name,                                                                                           \
      (Int n, const void* alpha, cudaDataType alphaType, const void* x, cudaDataType xType, Int incx, \
       void* y, cudaDataType yType, Int incy, cudaDataType executionType),                            \
      require_types(xType == yType);                                                                  \
      require_scaling_types(alphaType, xType, executionType);                                         \
      axpy(it, {alpha, alphaType}, vector("x", {x, xType}, n, incx), vector("y", {y, yType}, n, incy)))
WITH_64(AXPY_EX, cublasAxpyEx)

#define COPY(name, Int, T, swaps)                                                 \
  ENTRY_POINT(name, (Int n, Source<T, swaps> x, Int incx, Same<T> * y, Int incy), \
              copy(it, vector("x", x, n, incx), vector("y", y, n, incy), swaps))
FOR_ALL(WITH_64, COPY, copy_v2, false)
FOR_ALL(WITH_64, COPY, swap_v2, true)

#define COPY_EX(name, Int, swaps)                                                                          \
  ENTRY_POINT(                                                                                             \
      name,                                                                                                \
      (Int n, Source<void, swaps> x, cudaDataType xType, Int incx, void* y, cudaDataType yType, Int incy), \
      require_types(xType == yType && is_floating(xType));                                                 \
      copy(it, vector("x", {x, xType}, n, incx), vector("y", {y, yType}, n, incy), swaps))
WITH_64(COPY_EX, cublasCopyEx, false)
WITH_64(COPY_EX, cublasSwapEx, true)

}  // namespace opencudart::libraries::blas
