// Eigenvalues and singular values. Vectors are not unique, so they are checked by their residuals.
#include "compat_tests/cases/libraries/cusolver/solver.hpp"

using namespace matrices;
using compat::observe;
using compat::words;

namespace {

Matrix hermitian(Type type, int size, corpus::Random& random) {
  const Matrix one_side = whole_matrix(type, size, size, random);
  return one_side + adjoint(one_side);
}

const char* order_of(const Numbers& values) {
  if (std::ranges::is_sorted(values, {}, [](Number value) { return value.real(); })) return "ascending";
  return std::ranges::is_sorted(values, {}, [](Number value) { return -value.real(); }) ? "descending"
                                                                                        : "unsorted";
}

std::string eigenpairs(Type type, const Matrix& a, const Matrix& v, const Numbers& w) {
  return words(closeness(type, a * v, v * diagonal(w)), orthonormality(type, v), order_of(w));
}

std::string triplets(Type type, const Matrix& a, const Matrix& u, const Numbers& s, const Matrix& v) {
  const int k = static_cast<int>(s.size());
  return words(closeness(type, part(u, u.rows, k) * diagonal(s) * adjoint(part(v, v.rows, k)), a),
               orthonormality(type, u), orthonormality(type, v), order_of(s));
}

cusolverStatus_t solve_hermitian(Solver& s, std::string_view form, cusolverEigMode_t job,
                                 cublasFillMode_t uplo, const Stored& a, const Stored& w, Pointer info) {
  const Type type = a.type;
  const int n = a.rows, batch = a.columns / n;
  if (form == "syevd") {
    PREPARE(call(type, FAMILIES(syevd_bufferSize, heevd_bufferSize), s.handle, job, uplo, n, a, a.ld, w,
                 &s.lwork));
    return call(type, FAMILIES(syevd, heevd), s.handle, job, uplo, n, a, a.ld, w, s.work(), s.lwork, info);
  }
  if (form == "syevj") {
    PREPARE(call(type, FAMILIES(syevj_bufferSize, heevj_bufferSize), s.handle, job, uplo, n, a, a.ld, w,
                 &s.lwork, s.syevj));
    return call(type, FAMILIES(syevj, heevj), s.handle, job, uplo, n, a, a.ld, w, s.work(), s.lwork, info,
                s.syevj);
  }
  if (form == "syevjBatched") {
    PREPARE(call(type, FAMILIES(syevjBatched_bufferSize, heevjBatched_bufferSize), s.handle, job, uplo, n, a,
                 a.ld, w, &s.lwork, s.syevj, batch));
    return call(type, FAMILIES(syevjBatched, heevjBatched), s.handle, job, uplo, n, a, a.ld, w, s.work(),
                s.lwork, info, s.syevj, batch);
  }
  if (form == "Xsyevd") {
    PREPARE(cusolverDnXsyevd_bufferSize(s.handle, s.params, job, uplo, n, type.code, a, a.ld, type.real_code,
                                        w, type.code, SIZES(s)));
    return cusolverDnXsyevd(s.handle, s.params, job, uplo, n, type.code, a, a.ld, type.real_code, w,
                            type.code, BUFFERS(s), info);
  }
  PREPARE(cusolverDnXsyevBatched_bufferSize(s.handle, s.params, job, uplo, n, type.code, a, a.ld,
                                            type.real_code, w, type.code, SIZES(s), batch));
  return cusolverDnXsyevBatched(s.handle, s.params, job, uplo, n, type.code, a, a.ld, type.real_code, w,
                                type.code, BUFFERS(s), info, batch);
}

}  // namespace

COMPAT_CASE("eigenvalues/a Hermitian matrix is read from one triangle") {
  Solver s;
  corpus::Random random{"syevd"};
  constexpr int n = 6;
  for (const std::string_view form : {"syevd", "syevj", "Xsyevd", "syevjBatched", "XsyevBatched"})
    for (const Type type : types)
      for (const cublasFillMode_t uplo : {lower, upper}) {
        const int batch = form.ends_with("Batched") ? 2 : 1;
        const Matrix a = hermitian(type, n, random);
        Matrix all = triangle(a, uplo == upper, 9);
        if (batch == 2) all = side_by_side(triangle(a + a, uplo == upper), all);
        const Stored v{type, all}, w{type.real(), n * batch}, alone{type.real(), n * batch};
        const Integers info = unset(batch);
        PREPARE(solve_hermitian(s, form, vectors, uplo, v, w, info));
        PREPARE(solve_hermitian(s, form, no_vectors, uplo, Stored{type, all}, alone, unset(batch)));
        const Numbers values = w.read().values;
        observe(words(form, type.name, uplo),
                words(info.text(),
                      eigenpairs(type, a, part(v.read(), n, n, (batch - 1) * n),
                                 {values.end() - n, values.end()}),
                      closeness(type, alone.read(), w.read()), v.padding(), w.padding()));
      }
}

COMPAT_CASE("eigenvalues/a general matrix has right eigenvectors") {
  Solver s;
  corpus::Random random{"geev"};
  constexpr int n = 5;
  for (const auto& [type, of_w] :
       {std::pair{f32, f32}, {f32, c32}, {f64, f64}, {f64, c64}, {c32, c32}, {c64, c64}}) {
    Matrix a = whole_matrix(type, n, n, random);
    a(0, 1) = 20;
    a(1, 0) = -20;
    const Stored copy{type, a}, w{of_w, of_w.is_complex ? n : 2 * n}, vr{type, n, n};
    const Integers info = unset();
    PREPARE(cusolverDnXgeev_bufferSize(s.handle, s.params, no_vectors, vectors, n, type.code, copy, copy.ld,
                                       of_w.code, w, type.code, nullptr, n, type.code, vr, vr.ld, type.code,
                                       SIZES(s)));
    PREPARE(cusolverDnXgeev(s.handle, s.params, no_vectors, vectors, n, type.code, copy, copy.ld, of_w.code,
                            w, type.code, nullptr, n, type.code, vr, vr.ld, type.code, BUFFERS(s), info));
    Numbers values = w.read().values;
    for (int i = 0; i < n && !of_w.is_complex; ++i) values[i].imag(values[n + i].real());
    values.resize(n);
    // A real matrix's conjugate pair shares two columns.
    const Matrix packed = vr.read();
    const Matrix v = generate(n, n, [&](int i, int j) {
      if (type.is_complex || values[j].imag() == 0) return packed(i, j);
      return values[j].imag() > 0 ? Number{packed(i, j).real(), packed(i, j + 1).real()}
                                  : Number{packed(i, j - 1).real(), -packed(i, j).real()};
    });
    const Matrix lengths = triangle(triangle(adjoint(v) * v, true), false);
    observe(words(type.name, of_w.name),
            words(info.text(), closeness(type, a * v, v * diagonal(values)),
                  closeness(type, lengths, identity(n)), w.padding(), vr.padding()));
  }
}

COMPAT_CASE("svd/gesvd gives all vectors, some or none") {
  Solver s;
  corpus::Random random{"gesvd"};
  constexpr int m = 6, n = 4;
  for (const Type type : types)
    for (const bool is_wide : {false, true}) {
      const Matrix a = whole_matrix(type, m, n, random);
      Matrix first{n, 1};
      for (const std::string_view jobs : {"AA", "SS", "OS", "SO", "NN"}) {
        const auto jobu = static_cast<signed char>(jobs[0]), jobvt = static_cast<signed char>(jobs[1]);
        const Stored copy{type, a}, values{type.real(), n}, u{type, m, jobu == 'A' ? m : n}, vt{type, n, n};
        const Integers info = unset();
        cusolverStatus_t status{};
        if (is_wide) {
          status = cusolverDnXgesvd_bufferSize(s.handle, s.params, jobu, jobvt, m, n, type.code, copy,
                                               copy.ld, type.real_code, values, type.code, u, u.ld, type.code,
                                               vt, vt.ld, type.code, SIZES(s));
          if (status == CUSOLVER_STATUS_SUCCESS)
            status = cusolverDnXgesvd(s.handle, s.params, jobu, jobvt, m, n, type.code, copy, copy.ld,
                                      type.real_code, values, type.code, u, u.ld, type.code, vt, vt.ld,
                                      type.code, BUFFERS(s), info);
        } else {
          PREPARE(call(type, FAMILY(gesvd_bufferSize), s.handle, m, n, &s.lwork));
          status = call(type, FAMILY(gesvd), s.handle, jobu, jobvt, m, n, copy, copy.ld, values, u, u.ld, vt,
                        vt.ld, s.work(), s.lwork, nullptr, info);
        }
        if (jobs == "AA") first = values.read();
        const Matrix v = adjoint(jobvt == 'O' ? part(copy.read(), n, n) : vt.read());
        observe(words(type.name, is_wide, jobs),
                status != CUSOLVER_STATUS_SUCCESS ? words(status)
                : jobs == "NN"
                    ? words(info.text(), closeness(type, values.read(), first))
                    : words(info.text(),
                            triplets(type, a, (jobu == 'O' ? copy : u).read(), values.read().values, v),
                            u.padding(), vt.padding()));
      }
    }
}

COMPAT_CASE("svd/gesvdj and gesvdp give V and not its adjoint") {
  Solver s;
  corpus::Random random{"gesvdj"};
  for (const Type type : types)
    for (const auto& [m, n, is_polar] : {std::tuple{6, 4, false}, {3, 5, false}, {6, 4, true}})
      for (const int econ : {0, 1}) {
        const int k = std::min(m, n);
        const Matrix a = whole_matrix(type, m, n, random);
        const Stored copy{type, a}, values{type.real(), k}, u{type, m, econ != 0 ? k : m},
            v{type, n, econ != 0 ? k : n};
        const Integers info = unset();
        double error = 0;
        if (is_polar) {
          PREPARE(cusolverDnXgesvdp_bufferSize(s.handle, s.params, vectors, econ, m, n, type.code, copy,
                                               copy.ld, type.real_code, values, type.code, u, u.ld, type.code,
                                               v, v.ld, type.code, SIZES(s)));
          PREPARE(cusolverDnXgesvdp(s.handle, s.params, vectors, econ, m, n, type.code, copy, copy.ld,
                                    type.real_code, values, type.code, u, u.ld, type.code, v, v.ld, type.code,
                                    BUFFERS(s), info, &error));
        } else {
          PREPARE(call(type, FAMILY(gesvdj_bufferSize), s.handle, vectors, econ, m, n, copy, copy.ld, values,
                       u, u.ld, v, v.ld, &s.lwork, s.gesvdj));
          PREPARE(call(type, FAMILY(gesvdj), s.handle, vectors, econ, m, n, copy, copy.ld, values, u, u.ld, v,
                       v.ld, s.work(), s.lwork, info, s.gesvdj));
          PREPARE(cusolverDnXgesvdjGetResidual(s.handle, s.gesvdj, &error));
        }
        // NVIDIA's gesvdp uses the padding of U and V, which the manual does not promise to keep.
        observe(words(type.name, m, n, is_polar, econ),
                words(info.text(), triplets(type, a, u.read(), values.read().values, v.read()), error < 1e-3,
                      is_polar ? "gesvdp" : words(u.padding(), v.padding())));
      }
}

COMPAT_CASE("svd/the matrices of a batch follow each other") {
  Solver s;
  corpus::Random random{"batches"};
  constexpr int m = 5, n = 3;
  for (const Type type : types) {
    const Matrix a = whole_matrix(type, m, n, random);
    const Stored both{type, side_by_side(whole_matrix(type, m, n, random), a)};
    const Stored copy{type, both.read()}, values{type.real(), n, 2, 0}, u{type, m, 2 * m}, v{type, n, 2 * n};
    Integers info = unset(2);
    PREPARE(call(type, FAMILY(gesvdjBatched_bufferSize), s.handle, vectors, m, n, copy, copy.ld, values, u,
                 u.ld, v, v.ld, &s.lwork, s.gesvdj, 2));
    PREPARE(call(type, FAMILY(gesvdjBatched), s.handle, vectors, m, n, copy, copy.ld, values, u, u.ld, v,
                 v.ld, s.work(), s.lwork, info, s.gesvdj, 2));
    const Matrix all = part(values.read(), n, 1, 1);
    observe(
        words("gesvdjBatched", type.name),
        words(info.text(), triplets(type, a, part(u.read(), m, m, m), all.values, part(v.read(), n, n, n))));
    for (const int rank : {3, 2}) {
      const Stored some{type.real(), n, 2}, left{type, m, 2 * n}, right{type, n, 2 * n};
      std::array<double, 2> norms{-1, -1};
      info = unset(2);
      PREPARE(call(type, FAMILY(gesvdaStridedBatched_bufferSize), s.handle, vectors, rank, m, n, both,
                   both.ld, both.ld * n, some, some.ld, left, left.ld, left.ld * n, right, right.ld,
                   right.ld * n, &s.lwork, 2));
      PREPARE(call(type, FAMILY(gesvdaStridedBatched), s.handle, vectors, rank, m, n, both, both.ld,
                   both.ld * n, some, some.ld, left, left.ld, left.ld * n, right, right.ld, right.ld * n,
                   s.work(), s.lwork, info, norms.data(), 2));
      const Matrix leading = part(some.read(), rank, 1, 1);
      observe(words("gesvda of rank", rank),
              words(info.text(), closeness(type, leading, part(all, rank, 1)),
                    closeness(type, a * part(right.read(), n, rank, n),
                              part(left.read(), m, rank, n) * diagonal(leading.values)),
                    fmt::format("residual {:.2f}", norms[1])));
    }
  }
}
