// Level 1: the routines that reduce vectors to a number.
#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {
namespace {

// A long sum in float would lose more than a GPU's tree of sums does.
template <typename T>
using Sum = std::conditional_t<is_complex<T>, DoubleComplex, double>;

// To the routines of one vector, an increment that is not positive means that it is empty.
Matrix forwards(Matrix x) {
  if (x.ld <= 0) x.columns = 0;
  return x;
}

void dot(const Handle& it, const Matrix& x, const Matrix& y, Pointer place, bool conjugates) {
  launch_as(it.stream, x.first.type,
            [=, result = Result{it, "result", place}]<typename T>(const Device& device) {
              const Mapped<T> left{device, x, Use::read};
              const Mapped<T> right{device, y, Use::read};
              Sum<T> sum{};
              for (int64_t i = 0; i < x.columns; ++i)
                sum += Sum<T>(conjugates ? conjugated(left[i]) : left[i]) * Sum<T>(right[i]);
              result.set(device, sum);
            });
  finish(it);
}

void asum(const Handle& it, const Matrix& x, Pointer place) {
  launch_as(it.stream, x.first.type,
            [x = forwards(x), result = Result{it, "result", place}]<typename T>(const Device& device) {
              const Mapped<T> values{device, x, Use::read};
              double sum = 0;
              for (int64_t i = 0; i < x.columns; ++i) sum += magnitude(values[i]);
              result.set(device, sum);
            });
  finish(it);
}

void nrm2(const Handle& it, const Matrix& x, Pointer place) {
  launch_as(it.stream, x.first.type,
            [x = forwards(x), result = Result{it, "result", place}]<typename T>(const Device& device) {
              // No square overflows or vanishes in the wider type.
              using Wide = std::conditional_t<std::is_same_v<RealOf<T>, float>, double, long double>;
              const Mapped<T> values{device, x, Use::read};
              Wide sum = 0;
              for (int64_t i = 0; i < x.columns; ++i) {
                const Wide real = std::real(values[i]);
                const Wide imaginary = std::imag(values[i]);
                sum += real * real + imaginary * imaginary;
              }
              result.set(device, static_cast<double>(std::sqrt(sum)));
            });
  finish(it);
}

enum class Extreme { largest, smallest };

// It gives the first of equals, and counts from 1.
void find(const Handle& it, Extreme extreme, const Matrix& x, void* place, size_t index_size) {
  launch_as(it.stream, x.first.type,
            [=, x = forwards(x),
             result = Result{it, "result", {place, CUDA_R_32I}}]<typename T>(const Device& device) {
              const Mapped<T> values{device, x, Use::read};
              int64_t best = 0;
              for (int64_t i = 1; i < x.columns; ++i) {
                const auto candidate = magnitude(values[i]);
                const auto holder = magnitude(values[best]);
                if (extreme == Extreme::largest ? candidate > holder : candidate < holder) best = i;
              }
              const int64_t index = x.columns > 0 ? best + 1 : 0;
              static_assert(std::endian::native == std::endian::little);
              std::memcpy(result.bytes(device, Use::write, index_size), &index, index_size);
            });
  finish(it);
}

void require_asum_types(cudaDataType x, cudaDataType result, cudaDataType execution) {
  require_types(is_floating(x) && execution == working_type(x) && result == real_type(execution));
}

void require_nrm2_types(cudaDataType x, cudaDataType result, cudaDataType execution) {
  require_types(is_floating(x) && execution == real_type(working_type(x)) && result == real_type(x));
}

}  // namespace

#define DOT(name, Int, T, conjugates)                                                     \
  ENTRY_POINT(name, (Int n, const T* x, Int incx, const T* y, Int incy, Same<T>* result), \
              dot(it, vector("x", x, n, incx), vector("y", y, n, incy), result, conjugates))
FOR_REAL(WITH_64, DOT, dot_v2, false)
FOR_COMPLEX(WITH_64, DOT, dotu_v2, false)
FOR_COMPLEX(WITH_64, DOT, dotc_v2, true)

#define DOT_EX(name, Int, conjugates)                                                                 \
  ENTRY_POINT(name,                                                                                   \
              (Int n, const void* x, cudaDataType xType, Int incx, const void* y, cudaDataType yType, \
               Int incy, void* result, cudaDataType resultType, cudaDataType executionType),          \
              require_types(is_floating(xType) && yType == xType && resultType == xType &&            \
                            executionType == working_type(xType));                                    \
              dot(it, vector("x", {x, xType}, n, incx), vector("y", {y, yType}, n, incy),             \
                  {result, resultType}, conjugates))
WITH_64(DOT_EX, cublasDotEx, false)
WITH_64(DOT_EX, cublasDotcEx, true)

#define NORM(name, Int, T, routine)                                 \
  ENTRY_POINT(name, (Int n, const T* x, Int incx, Real<T>* result), \
              routine(it, vector("x", x, n, incx), result))
FOR_REAL(WITH_64, NORM, asum_v2, asum)
WITH_64(NORM, cublasScasum_v2, cuComplex, asum)
WITH_64(NORM, cublasDzasum_v2, cuDoubleComplex, asum)
FOR_REAL(WITH_64, NORM, nrm2_v2, nrm2)
WITH_64(NORM, cublasScnrm2_v2, cuComplex, nrm2)
WITH_64(NORM, cublasDznrm2_v2, cuDoubleComplex, nrm2)

#define NORM_EX(name, Int, routine)                                                                       \
  ENTRY_POINT(name,                                                                                       \
              (Int n, const void* x, cudaDataType xType, Int incx, void* result, cudaDataType resultType, \
               cudaDataType executionType),                                                               \
              require_##routine##_types(xType, resultType, executionType);                                \
              routine(it, vector("x", {x, xType}, n, incx), {result, resultType}))
WITH_64(NORM_EX, cublasAsumEx, asum)
WITH_64(NORM_EX, cublasNrm2Ex, nrm2)

#define FIND(name, Int, T, extreme)                                   \
  ENTRY_POINT(name, (Int n, const T* x, Int incx, Same<Int>* result), \
              find(it, Extreme::extreme, vector("x", x, n, incx), result, sizeof(Int)))
WITH_64(FIND, cublasIsamax_v2, float, largest)
WITH_64(FIND, cublasIdamax_v2, double, largest)
WITH_64(FIND, cublasIcamax_v2, cuComplex, largest)
WITH_64(FIND, cublasIzamax_v2, cuDoubleComplex, largest)
WITH_64(FIND, cublasIsamin_v2, float, smallest)
WITH_64(FIND, cublasIdamin_v2, double, smallest)
WITH_64(FIND, cublasIcamin_v2, cuComplex, smallest)
WITH_64(FIND, cublasIzamin_v2, cuDoubleComplex, smallest)

#define FIND_EX(name, Int, extreme)                                                          \
  ENTRY_POINT(name, (Int n, const void* x, cudaDataType xType, Int incx, Same<Int>* result), \
              require_types(is_floating(xType));                                             \
              find(it, Extreme::extreme, vector("x", {x, xType}, n, incx), result, sizeof(Int)))
WITH_64(FIND_EX, cublasIamaxEx, largest)
WITH_64(FIND_EX, cublasIaminEx, smallest)

}  // namespace opencudart::libraries::blas
