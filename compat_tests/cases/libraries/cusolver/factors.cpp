// The LU, Cholesky, LDL and QR factorisations, and what uses them.
#include "compat_tests/cases/libraries/cusolver/solver.hpp"

using namespace matrices;
using compat::observe;
using compat::words;

namespace {

// No two candidates for a pivot are equal.
Matrix irregular(Type type, int rows, int columns, corpus::Random& random) {
  return generate(rows, columns, [&](int, int) {
    const double real = random.between(-4000, 4000) / 1024.0;
    return Number{real, type.is_complex ? real / 2 : 0};
  });
}

Matrix definite(Type type, int size, corpus::Random& random) {
  const Matrix root = whole_matrix(type, size, size, random);
  return root * adjoint(root) + diagonal(Numbers(size, 20));
}

cusolverStatus_t getrf(Solver& s, bool is_wide, const Stored& a, Pointer pivots, Pointer info) {
  const cudaDataType code = a.type.code;
  if (is_wide) {
    PREPARE(
        cusolverDnXgetrf_bufferSize(s.handle, s.params, a.rows, a.columns, code, a, a.ld, code, SIZES(s)));
    return cusolverDnXgetrf(s.handle, s.params, a.rows, a.columns, code, a, a.ld, pivots, code, BUFFERS(s),
                            info);
  }
  PREPARE(call(a.type, FAMILY(getrf_bufferSize), s.handle, a.rows, a.columns, a, a.ld, &s.lwork));
  return call(a.type, FAMILY(getrf), s.handle, a.rows, a.columns, a, a.ld, s.work(), pivots, info);
}

cusolverStatus_t potrf(Solver& s, bool is_wide, cublasFillMode_t uplo, const Stored& a, Pointer info) {
  const cudaDataType code = a.type.code;
  if (is_wide) {
    PREPARE(cusolverDnXpotrf_bufferSize(s.handle, s.params, uplo, a.rows, code, a, a.ld, code, SIZES(s)));
    return cusolverDnXpotrf(s.handle, s.params, uplo, a.rows, code, a, a.ld, code, BUFFERS(s), info);
  }
  PREPARE(call(a.type, FAMILY(potrf_bufferSize), s.handle, uplo, a.rows, a, a.ld, &s.lwork));
  return call(a.type, FAMILY(potrf), s.handle, uplo, a.rows, a, a.ld, s.work(), s.lwork, info);
}

Matrix product_of_lu(const Matrix& lu, const std::vector<int>& pivots) {
  const int k = std::min(lu.rows, lu.columns);
  Matrix a =
      with_diagonal(triangle(part(lu, lu.rows, k), false), 1) * triangle(part(lu, k, lu.columns), true);
  for (int i = static_cast<int>(pivots.size()) - 1; i >= 0; --i)
    for (int j = 0; j < a.columns; ++j) std::swap(a(i, j), a(pivots[i] - 1, j));
  return a;
}

std::string other_triangle(const Matrix& a, bool is_upper) {
  return triangle(a, is_upper, Stored::filler).values == a.values ? "other triangle kept"
                                                                  : "other triangle changed";
}

}  // namespace

COMPAT_CASE("lu/the factors multiply to the matrix") {
  Solver s;
  corpus::Random random{"lu"};
  for (const Type type : types)
    for (const bool is_wide : {false, true})
      for (const auto& [m, n] : {std::pair{6, 6}, {7, 4}, {4, 7}, {1, 1}}) {
        const Matrix a = irregular(type, m, n, random);
        const Stored lu{type, a};
        const Integers pivots = unset(std::min(m, n), is_wide), info = unset();
        PREPARE(getrf(s, is_wide, lu, pivots, info));
        observe(words(type.name, is_wide, m, n),
                words(info.text(), pivots.text(), closeness(type, product_of_lu(lu.read(), pivots.read()), a),
                      lu.padding()));
      }
}

COMPAT_CASE("lu/systems are solved with each operation, with and without pivots") {
  Solver s;
  corpus::Random random{"getrs"};
  for (const Type type : types)
    for (const bool is_wide : {false, true})
      for (const bool has_pivots : {true, false}) {
        const int n = has_pivots ? 6 : 70;
        const Matrix noise = whole_matrix(type, n, n, random);
        const Matrix a = has_pivots ? noise : with_diagonal(noise, 200);
        const Stored lu{type, a};
        const Pointer pivots = has_pivots ? Pointer{unset(n, is_wide)} : Pointer{0};
        PREPARE(getrf(s, is_wide, lu, pivots, unset()));
        for (const cublasOperation_t op : {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}) {
          const Matrix b = whole_matrix(type, n, 3, random);
          const Stored x{type, b};
          const Integers info = unset();
          const auto status =
              is_wide ? cusolverDnXgetrs(s.handle, s.params, op, n, 3, type.code, lu, lu.ld, pivots,
                                         type.code, x, x.ld, info)
                      : call(type, FAMILY(getrs), s.handle, op, n, 3, lu, lu.ld, pivots, x, x.ld, info);
          observe(words(type.name, is_wide, has_pivots, op),
                  words(status, info.text(), closeness(type, applied(op, a) * x.read(), b), x.padding()));
        }
      }
}

COMPAT_CASE("lu/info is the first zero pivot") {
  Solver s;
  for (const Type type : types)
    for (const bool is_wide : {false, true}) {
      const Matrix singular{3, 3, {1, 2, 4, 2, 4, 8, 1, 1, 8}};
      const Stored lu{type, singular};
      const Integers pivots = unset(3, is_wide), info = unset();
      const auto status = getrf(s, is_wide, lu, pivots, info);
      observe(words(type.name, is_wide), words(status, info.text(), pivots.text(), lu.digest()));
      PREPARE(getrf(s, is_wide, Stored{type, singular}, Pointer{0}, info));
      observe("without pivots", info.text());
    }
}

COMPAT_CASE("cholesky/one triangle is factored, solved with and inverted") {
  Solver s;
  corpus::Random random{"potrf"};
  for (const Type type : types)
    for (const bool is_wide : {false, true})
      for (const cublasFillMode_t uplo : {lower, upper}) {
        const bool is_upper = uplo == upper;
        const Matrix a = definite(type, 6, random), b = whole_matrix(type, 6, 2, random);
        const Stored f{type, triangle(a, is_upper, Stored::filler)}, x{type, b};
        Integers info = unset();
        PREPARE(potrf(s, is_wide, uplo, f, info));
        const Matrix l = is_upper ? adjoint(triangle(f.read(), true)) : triangle(f.read(), false);
        observe(words(type.name, is_wide, uplo), words(info.text(), closeness(type, l * adjoint(l), a),
                                                       other_triangle(f.read(), is_upper), f.padding()));
        info = unset();
        PREPARE(is_wide ? cusolverDnXpotrs(s.handle, s.params, uplo, 6, 2, type.code, f, f.ld, type.code, x,
                                           x.ld, info)
                        : call(type, FAMILY(potrs), s.handle, uplo, 6, 2, f, f.ld, x, x.ld, info));
        observe("potrs", words(info.text(), closeness(type, a * x.read(), b), x.padding()));
        info = unset();
        PREPARE(call(type, FAMILY(potri_bufferSize), s.handle, uplo, 6, f, f.ld, &s.lwork));
        PREPARE(call(type, FAMILY(potri), s.handle, uplo, 6, f, f.ld, s.work(), s.lwork, info));
        const Matrix one_side = triangle(f.read(), is_upper);
        observe("potri",
                words(info.text(),
                      closeness(type, a * (one_side + with_diagonal(adjoint(one_side), 0)), identity(6))));
      }
}

COMPAT_CASE("cholesky/info is the first minor that is not positive") {
  Solver s;
  for (const Type type : types)
    for (const double third : {-1.0, 0.0, std::nan("")})
      for (const bool is_wide : {false, true}) {
        const Integers info = unset();
        const auto status = potrf(s, is_wide, lower, Stored{type, diagonal({4, 9, third, -1})}, info);
        observe(words(type.name, third, is_wide), words(status, info.text()));
      }
}

COMPAT_CASE("cholesky/a batch has an info for each matrix") {
  Solver s;
  corpus::Random random{"batch"};
  for (const Type type : types)
    for (const cublasFillMode_t uplo : {lower, upper}) {
      const Matrix a = definite(type, 4, random), b = whole_matrix(type, 4, 1, random);
      const Stored first{type, a}, second{type, a + a}, bad{type, diagonal({1, -1, 1, 1})};
      const Stored x{type, b}, y{type, b};
      const library::Operand<uintptr_t> as{{first.address, second.address, bad.address}};
      const library::Operand<uintptr_t> bs{std::vector<uintptr_t>{x.address, y.address}};
      const Integers infos = unset(3), info = unset(2);
      PREPARE(call(type, FAMILY(potrfBatched), s.handle, uplo, 4, Pointer{as.address()}, first.ld, infos, 3));
      PREPARE(call(type, FAMILY(potrsBatched), s.handle, uplo, 4, 1, Pointer{as.address()}, first.ld,
                   Pointer{bs.address()}, x.ld, info, 2));
      observe(words(type.name, uplo), words(infos.text(), info.text(), closeness(type, a * x.read(), b),
                                            closeness(type, (a + a) * y.read(), b)));
    }
}

COMPAT_CASE("triangular/a triangle is inverted in place") {
  Solver s;
  corpus::Random random{"trtri"};
  for (const Type type : types)
    for (const cublasFillMode_t uplo : {lower, upper})
      for (const cublasDiagType_t diag : {CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT}) {
        const Matrix a = triangle(with_diagonal(whole_matrix(type, 5, 5, random), 2), uplo == upper);
        const Stored inverse{type, a};
        const Integers info = unset();
        PREPARE(
            cusolverDnXtrtri_bufferSize(s.handle, uplo, diag, 5, type.code, inverse, inverse.ld, SIZES(s)));
        PREPARE(cusolverDnXtrtri(s.handle, uplo, diag, 5, type.code, inverse, inverse.ld, BUFFERS(s), info));
        const Matrix product = diag == CUBLAS_DIAG_UNIT
                                   ? with_diagonal(a, 1) * with_diagonal(inverse.read(), 1)
                                   : a * inverse.read();
        observe(words(type.name, uplo, diag), words(info.text(), closeness(type, product, identity(5))));
      }
}

COMPAT_CASE("ldl/a symmetric indefinite system is solved") {
  Solver s;
  corpus::Random random{"sytrf"};
  for (const Type type : types)
    for (const cublasFillMode_t uplo : {lower, upper}) {
      const Matrix one_side = irregular(type, 6, 6, random), b = whole_matrix(type, 6, 2, random);
      const Matrix a = with_diagonal(one_side + transposed(one_side), 0.125);
      const Stored f{type, a}, x{type, b};
      const Integers pivots = unset(6), info = unset();
      PREPARE(call(type, FAMILY(sytrf_bufferSize), s.handle, 6, f, f.ld, &s.lwork));
      PREPARE(call(type, FAMILY(sytrf), s.handle, uplo, 6, f, f.ld, pivots, s.work(), s.lwork, info));
      observe(words(type.name, uplo), words(info.text(), pivots.text()));
      const Integers wide{pivots.read(), true};
      PREPARE(cusolverDnXsytrs_bufferSize(s.handle, uplo, 6, 2, type.code, f, f.ld, wide, type.code, x, x.ld,
                                          SIZES(s)));
      PREPARE(cusolverDnXsytrs(s.handle, uplo, 6, 2, type.code, f, f.ld, wide, type.code, x, x.ld, BUFFERS(s),
                               info));
      observe("sytrs", words(info.text(), closeness(type, a * x.read(), b)));
    }
}

COMPAT_CASE("qr/the reflectors make Q, or are applied from either side") {
  Solver s;
  corpus::Random random{"qr"};
  for (const Type type : types)
    for (const auto& [m, n, is_wide] : {std::tuple{7, 4, false}, {5, 5, true}, {4, 6, false}}) {
      const int k = std::min(m, n);
      const Matrix a = irregular(type, m, n, random);
      const Stored f{type, a}, tau{type, k};
      const Integers info = unset();
      if (is_wide) {
        PREPARE(cusolverDnXgeqrf_bufferSize(s.handle, s.params, m, n, type.code, f, f.ld, type.code, tau,
                                            type.code, SIZES(s)));
        PREPARE(cusolverDnXgeqrf(s.handle, s.params, m, n, type.code, f, f.ld, type.code, tau, type.code,
                                 BUFFERS(s), info));
      } else {
        PREPARE(call(type, FAMILY(geqrf_bufferSize), s.handle, m, n, f, f.ld, &s.lwork));
        PREPARE(call(type, FAMILY(geqrf), s.handle, m, n, f, f.ld, tau, s.work(), s.lwork, info));
      }
      const Stored q{type, side_by_side(part(f.read(), m, k), Matrix{m, m - k})};
      const Integers q_info = unset();
      PREPARE(call(type, FAMILIES(orgqr_bufferSize, ungqr_bufferSize), s.handle, m, m, k, q, q.ld, tau,
                   &s.lwork));
      PREPARE(call(type, FAMILIES(orgqr, ungqr), s.handle, m, m, k, q, q.ld, tau, s.work(), s.lwork, q_info));
      observe(words(type.name, m, n),
              words(info.text(), q_info.text(), closeness(type, q.read() * triangle(f.read(), true), a),
                    orthonormality(type, q.read()), f.padding(), tau.padding(), q.padding()));
      for (const cublasSideMode_t side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT})
        for (const cublasOperation_t op : {CUBLAS_OP_N, type.is_complex ? CUBLAS_OP_C : CUBLAS_OP_T}) {
          const bool is_left = side == CUBLAS_SIDE_LEFT;
          const Matrix b = whole_matrix(type, is_left ? m : 3, is_left ? 3 : m, random);
          const Stored c{type, b};
          PREPARE(call(type, FAMILIES(ormqr_bufferSize, unmqr_bufferSize), s.handle, side, op, c.rows,
                       c.columns, k, f, f.ld, tau, c, c.ld, &s.lwork));
          PREPARE(call(type, FAMILIES(ormqr, unmqr), s.handle, side, op, c.rows, c.columns, k, f, f.ld, tau,
                       c, c.ld, s.work(), s.lwork, info));
          const Matrix factor = applied(op, q.read());
          observe(words("side", side, "operation", op),
                  closeness(type, c.read(), is_left ? factor * b : b * factor));
        }
    }
}

COMPAT_CASE("streams/a captured factorisation runs at each launch") {
  Solver s;
  CUstream stream = fixture::new_stream();
  PREPARE(cusolverDnSetStream(s.handle, stream));
  const Stored a{f64, diagonal({16, 256})};
  const Integers info = unset();
  PREPARE(potrf(s, false, lower, Stored{f64, identity(2)}, info));
  const Pointer work = s.work();
  CUgraphExec graph =
      captured(stream, [&] { OBSERVE(cusolverDnDpotrf(s.handle, lower, 2, a, a.ld, work, s.lwork, info)); });
  for (const double first : {16, 4, 2}) {
    OBSERVE(closeness(f64, a.read(), diagonal({first, first * first})));
    PREPARE(cuGraphLaunch(graph, stream));
  }
}
