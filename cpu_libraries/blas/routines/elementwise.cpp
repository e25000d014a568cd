// Sums, transpositions, scaled rows and columns, and changes of storage.
#include "cpu_libraries/blas/routines/structured.hpp"

namespace opencudart::libraries::blas {
namespace {

// Tiles keep a transposed operand in the cache.
template <typename Body>
void for_each_by_tiles(int64_t rows, int64_t columns, const Body& body) {
  constexpr int64_t side = 32;
  for (int64_t left = 0; left < columns; left += side) {
    for (int64_t top = 0; top < rows; top += side) {
      for (int64_t j = left; j < std::min(left + side, columns); ++j) {
        for (int64_t i = top; i < std::min(top + side, rows); ++i) body(i, j);
      }
    }
  }
}

struct Term {
  Pointer factor;
  cublasOperation_t trans;
  Matrix matrix;
};

void geam(const Handle& it, Term a, Term b, const Matrix& c) {
  for (Term* const term : {&a, &b}) {
    term->matrix = operand_of(term->trans, term->matrix);
    require_all_valid(term->trans, term->matrix, c);
    require(term->matrix.first.address != c.first.address ||
                (term->trans == CUBLAS_OP_N && term->matrix.ld == c.ld),
            CUBLAS_STATUS_INVALID_VALUE, "C is {} with another layout", term->matrix.name);
  }
  if (c.rows == 0 || c.columns == 0) return;
  launch_as(it.stream, c.first.type,
            [=, alpha = it.factor("alpha", a.factor),
             beta = it.factor("beta", b.factor)]<typename T>(const Device& device) {
              const T by_a = alpha.get<T>(device);
              const T by_b = beta.get<T>(device);
              const Mapped<T> first{device, by_a == T{} ? Matrix{} : a.matrix, Use::read};
              const Mapped<T> second{device, by_b == T{} ? Matrix{} : b.matrix, Use::read};
              const Mapped<T> out{device, c, Use::write};
              for_each_by_tiles(c.rows, c.columns, [&](int64_t i, int64_t j) {
                T sum = by_a == T{} ? T{} : scaled(by_a, element_of(a.trans, first, i, j));
                if (by_b != T{}) sum += scaled(by_b, element_of(b.trans, second, i, j));
                out(i, j) = sum;
              });
            });
}

void dgmm(const Handle& it, cublasSideMode_t side, const Matrix& a, Pointer x, int64_t incx,
          const Matrix& c) {
  require_all_valid(side, a, c);
  if (c.rows == 0 || c.columns == 0) return;
  launch_as(it.stream, x.type, [=]<typename T>(const Device& device) {
    const bool scales_rows = side == CUBLAS_SIDE_LEFT;
    const Mapped<T> diagonal{device, vector("x", x, scales_rows ? c.rows : c.columns, incx), Use::read};
    const Mapped<T> in{device, a, Use::read};
    const Mapped<T> out{device, c, Use::write};
    for_each_element(out,
                     [&](int64_t i, int64_t j) { out(i, j) = in(i, j) * diagonal[scales_rows ? i : j]; });
  });
}

void copy_triangle(const Handle& it, const Structured& from, const Structured& to) {
  require_all_valid(from, to);
  if (from.matrix.rows == 0) return;
  launch_as(it.stream, from.matrix.first.type, [=]<typename T>(const Device& device) {
    for (int64_t j = 0; j < from.matrix.columns; ++j) {
      const Column<T> column = from.column<T>(device, Use::read, j);
      std::copy_n(column.data, column.end - column.begin, to.column<T>(device, Use::write, j).data);
    }
  });
}

}  // namespace

#define GEAM(name, Int, T)                                                                                   \
  ENTRY_POINT(name,                                                                                          \
              (cublasOperation_t transa, cublasOperation_t transb, Int m, Int n, const T* alpha, const T* A, \
               Int lda, const T* beta, const T* B, Int ldb, Same<T>* C, Int ldc),                            \
              geam(it, {alpha, transa, {"A", A, m, n, lda}}, {beta, transb, {"B", B, m, n, ldb}},            \
                   {"C", C, m, n, ldc}))
FOR_ALL(WITH_64, GEAM, geam)

#define DGMM(name, Int, T)                                                                                   \
  ENTRY_POINT(                                                                                               \
      name,                                                                                                  \
      (cublasSideMode_t mode, Int m, Int n, const T* A, Int lda, const T* x, Int incx, Same<T>* C, Int ldc), \
      dgmm(it, mode, {"A", A, m, n, lda}, x, incx, {"C", C, m, n, ldc}))
FOR_ALL(WITH_64, DGMM, dgmm)

#define TPTTR(name, Int, T)                                                           \
  ENTRY_POINT(name, (cublasFillMode_t uplo, Int n, const T* AP, Same<T>* A, Int lda), \
              copy_triangle(it, packed_triangle("AP", uplo, n, AP), triangle("A", uplo, n, A, lda)))
FOR_ALL(ONLY_32, TPTTR, tpttr)

#define TRTTP(name, Int, T)                                                           \
  ENTRY_POINT(name, (cublasFillMode_t uplo, Int n, const T* A, Int lda, Same<T>* AP), \
              copy_triangle(it, triangle("A", uplo, n, A, lda), packed_triangle("AP", uplo, n, AP)))
FOR_ALL(ONLY_32, TRTTP, trttp)

}  // namespace opencudart::libraries::blas
