// Batches of QR factorizations, and of least-squares problems.
#include "cpu_libraries/blas/core/dense.hpp"
#include "cpu_libraries/blas/routines/factorizations.hpp"

namespace opencudart::libraries::blas {
namespace {

// Makes the Householder reflector that clears a column below its first element, and gives its tau. As in
// LAPACK, the vector takes the cleared elements' place, and its own first element is an implied 1.
template <typename T>
T make_reflector(const View<T>& column) {
  const T head = column(0, 0);
  double tail = 0;
  for (int64_t i = 1; i < column.rows; ++i) tail = std::hypot(tail, std::abs(column(i, 0)));
  if (tail == 0 && std::imag(head) == 0) return 0;
  const auto beta = static_cast<RealOf<T>>(-std::copysign(std::hypot(tail, std::abs(head)), std::real(head)));
  for (int64_t i = 1; i < column.rows; ++i) column(i, 0) /= head - beta;
  column(0, 0) = beta;
  return (beta - head) / beta;
}

// Multiplies `target` by the reflector's adjoint.
template <typename T>
void reflect(const View<T>& reflector, T tau, const View<T>& target) {
  if (tau == T{}) return;
  for (int64_t j = 0; j < target.columns; ++j) {
    T weight = target(0, j);
    for (int64_t i = 1; i < target.rows; ++i) weight += conjugated(reflector(i, 0)) * target(i, j);
    weight *= conjugated(tau);
    target(0, j) -= weight;
    for (int64_t i = 1; i < target.rows; ++i) target(i, j) -= reflector(i, 0) * weight;
  }
}

// Calls `made(j, reflector, tau)` after each step.
template <typename T, typename Made>
void factor(const View<T>& a, const Made& made) {
  for (int64_t j = 0; j < std::min(a.rows, a.columns); ++j) {
    const View<T> reflector = a.part(j, j, a.rows - j, 1);
    const T tau = make_reflector(reflector);
    if (j + 1 < a.columns) reflect(reflector, tau, a.part(j, j + 1, a.rows - j, a.columns - j - 1));
    made(j, reflector, tau);
  }
}

void geqrf(const Handle& it, const Matrix& a, Pointer taus, int* info, int problems) {
  check_parameters(info, {{1, a.rows >= 0}, {2, a.columns >= 0}, {4, holds_rows(a)}, {7, problems >= 0}});
  if (a.rows == 0 || a.columns == 0 || problems == 0) return;
  launch_as(it.stream, a.first.type, [=]<typename T>(const Device& device) {
    for (int problem = 0; problem < problems; ++problem) {
      const Mapped<T> out{device, vector("Tau", taus, std::min(a.rows, a.columns), 1), Use::write, problem};
      factor<T>(Mapped<T>{device, a, Use::update, problem},
                [&](int64_t j, const View<T>& /*reflector*/, T tau) { out[j] = tau; });
    }
  });
}

void gels(const Handle& it, cublasOperation_t trans, const Matrix& a, const Matrix& c, int* info, int* infos,
          int problems) {
  check_parameters(info, {{1, a.rows >= 0},
                          {2, c.columns >= 0},
                          {3, a.columns >= 0},
                          {5, holds_rows(a)},
                          {7, holds_rows(c)},
                          {8, problems >= 0}});
  if (a.rows == 0 || a.columns == 0 || c.columns == 0 || problems == 0) return;
  require(trans == CUBLAS_OP_N, CUBLAS_STATUS_NOT_SUPPORTED, "A may not be transposed");
  require(a.rows >= a.columns, CUBLAS_STATUS_NOT_SUPPORTED, "there are fewer equations than unknowns");
  launch_as(it.stream, a.first.type, [=]<typename T>(const Device& device) {
    for (int problem = 0; problem < problems; ++problem) {
      const Mapped<T> qr{device, a, Use::update, problem};
      const Mapped<T> sides{device, c, Use::update, problem};
      factor<T>(qr, [&](int64_t j, const View<T>& reflector, T tau) {
        reflect(reflector, tau, sides.part(j, 0, c.rows - j, c.columns));
      });
      report_singularity<T>(device, qr, infos, problem);
      Dense<T>::trsm(1, CUBLAS_SIDE_LEFT, {CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT}, qr,
                     sides.part(0, 0, a.columns, c.columns));
    }
  });
}

}  // namespace

#define GEQRF(name, Int, T)                                                                                \
  ENTRY_POINT(name,                                                                                        \
              (Int m, Int n, Same<T>* const A[], Int lda, Same<T>* const Tau[], int* info, Int batchSize), \
              geqrf(it, {"A", A, m, n, lda}, Tau, info, batchSize))
FOR_ALL(ONLY_32, GEQRF, geqrfBatched)

#define GELS(name, Int, T)                                                                   \
  ENTRY_POINT(name,                                                                          \
              (cublasOperation_t trans, Int m, Int n, Int nrhs, Same<T>* const A[], Int lda, \
               Same<T>* const C[], Int ldc, int* info, int* devInfoArray, Int batchSize),    \
              gels(it, trans, {"A", A, m, n, lda}, {"C", C, m, nrhs, ldc}, info, devInfoArray, batchSize))
FOR_ALL(ONLY_32, GELS, gelsBatched)

}  // namespace opencudart::libraries::blas
