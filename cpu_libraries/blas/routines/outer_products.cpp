// Level 2: updates of rank 1 and 2.
#include "cpu_libraries/blas/routines/structured.hpp"

namespace opencudart::libraries::blas {
namespace {

using enum Symmetry;

struct Update {
  Symmetry symmetry;
  bool conjugates_y;
  bool adds_mirror_image;
};

constexpr Update rank_1(Symmetry symmetry) { return {symmetry, symmetry == hermitian, false}; }
constexpr Update rank_2(Symmetry symmetry) { return {symmetry, symmetry == hermitian, true}; }

// A += alpha x y', and for rank 2 its mirror image too.
void update(const Handle& it, Update kind, Pointer alpha_place, const Matrix& x, const Matrix& y,
            const Structured& a) {
  require_valid(a);
  require_increment(x);
  require_increment(y);
  if (x.columns == 0 || y.columns == 0) return;
  launch_as(it.stream, x.first.type,
            [=, alpha = it.factor("alpha", alpha_place)]<typename T>(const Device& device) {
              const T by = alpha.get<T>(device);
              if (by == T{}) return;
              const Mapped<T> left{device, x, Use::read};
              const Mapped<T> right{device, y, Use::read};
              for (int64_t j = 0; j < y.columns; ++j) {
                const Column<T> column = a.column<T>(device, Use::update, j);
                const T weight = by * (kind.conjugates_y ? conjugated(right[j]) : right[j]);
                for (int64_t i = column.begin; i < column.end; ++i) column[i] += left[i] * weight;
                if (kind.adds_mirror_image) {
                  const T mirror_weight = mirrored(kind.symmetry, by * left[j]);
                  for (int64_t i = column.begin; i < column.end; ++i) column[i] += right[i] * mirror_weight;
                }
                if (kind.symmetry == hermitian) column[j] = on_diagonal(hermitian, column[j]);
              }
            });
}

}  // namespace

#define GER(name, Int, T, conjugates)                                                                        \
  ENTRY_POINT(                                                                                               \
      name, (Int m, Int n, const T* alpha, const T* x, Int incx, const T* y, Int incy, Same<T>* A, Int lda), \
      update(it, {none, conjugates, false}, alpha, vector("x", x, m, incx), vector("y", y, n, incy),         \
             general({"A", A, m, n, lda})))
FOR_REAL(WITH_64, GER, ger_v2, false)
FOR_COMPLEX(WITH_64, GER, geru_v2, false)
FOR_COMPLEX(WITH_64, GER, gerc_v2, true)

#define SYR(name, Int, T, Factor, symmetry)                                                              \
  ENTRY_POINT(                                                                                           \
      name,                                                                                              \
      (cublasFillMode_t uplo, Int n, const Factor<T>* alpha, const T* x, Int incx, Same<T>* A, Int lda), \
      update(it, rank_1(symmetry), alpha, vector("x", x, n, incx), vector("x", x, n, incx),              \
             triangle("A", uplo, n, A, lda)))
FOR_ALL(WITH_64, SYR, syr_v2, Same, symmetric)
FOR_COMPLEX(WITH_64, SYR, her_v2, Real, hermitian)

#define SPR(name, Int, T, symmetry)                                                                          \
  ENTRY_POINT(name, (cublasFillMode_t uplo, Int n, const Real<T>* alpha, const T* x, Int incx, Same<T>* AP), \
              update(it, rank_1(symmetry), alpha, vector("x", x, n, incx), vector("x", x, n, incx),          \
                     packed_triangle("AP", uplo, n, AP)))
FOR_REAL(WITH_64, SPR, spr_v2, symmetric)
FOR_COMPLEX(WITH_64, SPR, hpr_v2, hermitian)

#define SYR2(name, Int, T, symmetry)                                                                     \
  ENTRY_POINT(name,                                                                                      \
              (cublasFillMode_t uplo, Int n, const T* alpha, const T* x, Int incx, const T* y, Int incy, \
               Same<T>* A, Int lda),                                                                     \
              update(it, rank_2(symmetry), alpha, vector("x", x, n, incx), vector("y", y, n, incy),      \
                     triangle("A", uplo, n, A, lda)))
FOR_ALL(WITH_64, SYR2, syr2_v2, symmetric)
FOR_COMPLEX(WITH_64, SYR2, her2_v2, hermitian)

#define SPR2(name, Int, T, symmetry)                                                                     \
  ENTRY_POINT(name,                                                                                      \
              (cublasFillMode_t uplo, Int n, const T* alpha, const T* x, Int incx, const T* y, Int incy, \
               Same<T>* AP),                                                                             \
              update(it, rank_2(symmetry), alpha, vector("x", x, n, incx), vector("y", y, n, incy),      \
                     packed_triangle("AP", uplo, n, AP)))
FOR_REAL(WITH_64, SPR2, spr2_v2, symmetric)
FOR_COMPLEX(WITH_64, SPR2, hpr2_v2, hermitian)

}  // namespace opencudart::libraries::blas
