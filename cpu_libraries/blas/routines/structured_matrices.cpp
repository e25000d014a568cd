// Level 3: the routines with a symmetric, Hermitian or triangular matrix.
#include "cpu_libraries/blas/core/dense.hpp"
#include "cpu_libraries/blas/routines/structured.hpp"

namespace opencudart::libraries::blas {
namespace {

using enum Symmetry;

int64_t order(cublasSideMode_t side, int64_t m, int64_t n) { return side == CUBLAS_SIDE_LEFT ? m : n; }

void symm(const Handle& it, Symmetry symmetry, cublasSideMode_t side, Pointer alpha_place,
          const Structured& a, const Matrix& b, Pointer beta_place, const Matrix& c) {
  require_all_valid(side, a, b, c);
  if (c.rows == 0 || c.columns == 0) return;
  require_32_bits({c.columns, b.ld, c.ld});
  launch_as(it.stream, c.first.type,
            [=, alpha = it.factor("alpha", alpha_place),
             beta = it.factor("beta", beta_place)]<typename T>(const Device& device) {
              const T by = alpha.get<T>(device);
              const T keep = beta.get<T>(device);
              const Mapped<T> out{device, c, output_use(keep)};
              if (by == T{}) return scale(keep, out);
              const Scratch<T> whole = a.expanded<T>(device, symmetry);
              const Mapped<T> other{device, b, Use::read};
              View<T> left = whole;
              View<T> right = other;
              if (side == CUBLAS_SIDE_RIGHT) std::swap(left, right);
              Dense<T>::gemm(by, CUBLAS_OP_N, left, CUBLAS_OP_N, right, keep, out);
            });
}

struct RankUpdate {
  Symmetry symmetry;
  bool adds_mirror_image;
  cublasOperation_t trans;  // The symmetry alone says whether a transpose is conjugated.
};

// Sets `sums` to its block of alpha op(A) op(B)', which starts at `row` and `column`, and its mirror image's.
template <typename T>
void rank_block(RankUpdate kind, T alpha, const View<T>& a, const View<T>& b, int64_t row, int64_t column,
                const View<T>& sums) {
  const bool is_plain = kind.trans == CUBLAS_OP_N;
  const cublasOperation_t flip = kind.symmetry == hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
  const auto lines = [&](const View<T>& whole, int64_t first, int64_t count) {
    return is_plain ? whole.part(first, 0, count, whole.columns) : whole.part(0, first, whole.rows, count);
  };
  const auto add = [&](T by, const View<T>& left, const View<T>& right, T keep) {
    Dense<T>::gemm(by, is_plain ? CUBLAS_OP_N : flip, lines(left, row, sums.rows),
                   is_plain ? flip : CUBLAS_OP_N, lines(right, column, sums.columns), keep, sums);
  };
  add(alpha, a, b, 0);
  if (kind.adds_mirror_image) add(mirrored(kind.symmetry, alpha), b, a, 1);
}

// It goes by panels of columns, so that little of the other triangle is computed.
void rank_k(const Handle& it, RankUpdate kind, int64_t k, Pointer alpha_place, Pointer a_place, int64_t lda,
            Pointer b_place, int64_t ldb, Pointer beta_place, const Structured& c) {
  constexpr int64_t panel_width = 256;
  const int64_t n = c.matrix.rows;
  const Matrix a = operand_of(kind.trans, {"A", a_place, n, k, lda});
  const Matrix b = operand_of(kind.trans, {"B", b_place, n, k, ldb});
  require_all_valid(kind.trans, c, a, b);
  if (n == 0) return;
  require_32_bits({n, k, lda, ldb});
  launch_as(it.stream, a_place.type,
            [=, alpha = it.factor("alpha", alpha_place),
             beta = it.factor("beta", beta_place)]<typename T>(const Device& device) {
              const T by = alpha.get<T>(device);
              const T keep = beta.get<T>(device);
              const bool has_product = by != T{} && k != 0;
              // Otherwise a Hermitian diagonal loses its imaginary parts, even if nothing is added.
              if ((alpha.is_known_zero() || k == 0) && keep == T{1}) return;
              const Mapped<T> left{device, has_product ? a : Matrix{}, Use::read};
              const Mapped<T> right{device, has_product ? b : Matrix{}, Use::read};
              const Scratch<T> sums{n, std::min(n, panel_width)};
              for (int64_t first = 0; first < n; first += panel_width) {
                const int64_t end = std::min(n, first + panel_width);
                const int64_t top = c.stored_run(first).begin;
                if (has_product)
                  rank_block<T>(kind, by, left, right, top, first,
                                sums.part(top, 0, c.stored_run(end - 1).end - top, end - first));
                for (int64_t j = first; j < end; ++j) {
                  const Column<T> column = c.column<T>(device, output_use(keep), j);
                  if (keep != T{}) column[j] = on_diagonal(kind.symmetry, column[j]);
                  for (int64_t i = column.begin; i < column.end; ++i)
                    column[i] = scaled(keep, column[i]) + sums(i, j - first);
                  column[j] = on_diagonal(kind.symmetry, column[j]);
                }
              }
            });
}

enum class Action { multiply, solve };

// C may be B, as it always is for a solution.
void triangular(const Handle& it, Action action, cublasSideMode_t side, cublasOperation_t trans,
                Pointer alpha_place, const Structured& a, const Matrix& b, const Matrix& c,
                int64_t problems = 1) {
  require_all_valid(side, trans, a, b, c);
  require_count("batchCount", problems);
  if (c.rows == 0 || c.columns == 0 || problems == 0) return;
  require_32_bits({c.columns, c.ld});
  launch_as(it.stream, c.first.type,
            [=, alpha = it.factor("alpha", alpha_place)]<typename T>(const Device& device) {
              const T by = alpha.get<T>(device);
              for (int64_t problem = 0; problem < problems; ++problem) {
                const Mapped<T> in{device, by == T{} ? Matrix{} : b, Use::read, problem};
                const Mapped<T> out{device, c, Use::write, problem};
                if (by == T{}) {
                  scale(by, out);
                  continue;
                }
                const Scratch<T> whole = a.expanded<T>(device, none, problem);
                if (in.data != out.data || in.ld != out.ld)
                  for_each_element(out, [&](int64_t i, int64_t j) { out(i, j) = in(i, j); });
                (action == Action::solve ? Dense<T>::trsm : Dense<T>::trmm)(by, side, {a.uplo, trans, a.diag},
                                                                            whole, out);
              }
            });
}

}  // namespace

#define SYMM(name, Int, T, symmetry)                                                                   \
  ENTRY_POINT(name,                                                                                    \
              (cublasSideMode_t side, cublasFillMode_t uplo, Int m, Int n, const T* alpha, const T* A, \
               Int lda, const T* B, Int ldb, const T* beta, Same<T>* C, Int ldc),                      \
              symm(it, symmetry, side, alpha, triangle("A", uplo, order(side, m, n), A, lda),          \
                   {"B", B, m, n, ldb}, beta, {"C", C, m, n, ldc}))
FOR_ALL(WITH_64, SYMM, symm_v2, symmetric)
FOR_COMPLEX(WITH_64, SYMM, hemm_v2, hermitian)

#define SYRK(name, Int, T, Factor, symmetry)                                                             \
  ENTRY_POINT(                                                                                           \
      name,                                                                                              \
      (cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k, const Factor<T>* alpha, const T* A, \
       Int lda, const Factor<T>* beta, Same<T>* C, Int ldc),                                             \
      rank_k(it, {symmetry, false, trans}, k, alpha, A, lda, A, lda, beta, triangle("C", uplo, n, C, ldc)))
FOR_ALL(WITH_64, SYRK, syrk_v2, Same, symmetric)
FOR_COMPLEX(WITH_64, SYRK, herk_v2, Real, hermitian)

// NVIDIA's takes only these types, whatever Ctype says.
#define SYRK_EX(name, Int, Factor, symmetry)                                                             \
  ENTRY_POINT(                                                                                           \
      name,                                                                                              \
      (cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k, const Factor* alpha, const void* A, \
       cudaDataType Atype, Int lda, const Factor* beta, void* C, cudaDataType /*Ctype*/, Int ldc),       \
      require_types(Atype == CUDA_C_32F);                                                                \
      rank_k(it, {symmetry, false, trans}, k, alpha, {A, Atype}, lda, {A, Atype}, lda, beta,             \
             triangle("C", uplo, n, {C, CUDA_C_32F}, ldc)))
WITH_64(SYRK_EX, cublasCsyrkEx, cuComplex, symmetric)
WITH_64(SYRK_EX, cublasCsyrk3mEx, cuComplex, symmetric)
WITH_64(SYRK_EX, cublasCherkEx, float, hermitian)
WITH_64(SYRK_EX, cublasCherk3mEx, float, hermitian)

#define SYR2K(name, Int, T, Factor, symmetry, adds_mirror_image)                                         \
  ENTRY_POINT(name,                                                                                      \
              (cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k, const T* alpha, const T* A, \
               Int lda, const T* B, Int ldb, const Factor<T>* beta, Same<T>* C, Int ldc),                \
              rank_k(it, {symmetry, adds_mirror_image, trans}, k, alpha, A, lda, B, ldb, beta,           \
                     triangle("C", uplo, n, C, ldc)))
FOR_ALL(WITH_64, SYR2K, syr2k_v2, Same, symmetric, true)
FOR_COMPLEX(WITH_64, SYR2K, her2k_v2, Real, hermitian, true)
FOR_ALL(WITH_64, SYR2K, syrkx, Same, symmetric, false)
FOR_COMPLEX(WITH_64, SYR2K, herkx, Real, hermitian, false)

#define OPTIONS cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag
#define TRIANGLE triangle("A", uplo, order(side, m, n), A, lda).with(diag)

#define TRMM(name, Int, T)                                                                                  \
  ENTRY_POINT(name,                                                                                         \
              (OPTIONS, Int m, Int n, const T* alpha, const T* A, Int lda, const T* B, Int ldb, Same<T>* C, \
               Int ldc),                                                                                    \
              triangular(it, Action::multiply, side, trans, alpha, TRIANGLE, {"B", B, m, n, ldb},           \
                         {"C", C, m, n, ldc}))
FOR_ALL(WITH_64, TRMM, trmm_v2)

#define TRSM(name, Int, T)                                                                             \
  ENTRY_POINT(name, (OPTIONS, Int m, Int n, const T* alpha, const T* A, Int lda, Same<T>* B, Int ldb), \
              const Matrix b{"B", B, m, n, ldb};                                                       \
              triangular(it, Action::solve, side, trans, alpha, TRIANGLE, b, b))
FOR_ALL(WITH_64, TRSM, trsm_v2)

#define TRSM_BATCHED(name, Int, T)                                                                     \
  ENTRY_POINT(name,                                                                                    \
              (OPTIONS, Int m, Int n, const T* alpha, const T* const A[], Int lda, Same<T>* const B[], \
               Int ldb, Int batchCount),                                                               \
              const Matrix b{"B", B, m, n, ldb};                                                       \
              triangular(it, Action::solve, side, trans, alpha, TRIANGLE, b, b, batchCount))
FOR_ALL(WITH_64, TRSM_BATCHED, trsmBatched)

}  // namespace opencudart::libraries::blas
