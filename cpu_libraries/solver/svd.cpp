// The singular value decomposition. Every form is LAPACK's divide and conquer, on a copy of the matrix.
#include "cpu_libraries/solver/lapack.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::solver;

namespace {

// The shapes of the results say how many values and vectors are wanted.
struct Svd {
  cudaDataType type;
  Matrix matrix;
  Matrix values;
  int* info;
  Matrix left{};
  Matrix right{};
  bool is_right_adjoint = false;
  int count = 1;
  double* residuals = nullptr;  // On the host: the norm of A V - U S for each matrix.

  // How many must be computed, on the side that has more.
  [[nodiscard]] int vectors() const {
    return std::max({left.columns, is_right_adjoint ? right.rows : right.columns,
                     residuals != nullptr ? values.rows : 0});
  }

  template <typename T>
  void solve(const Device& device) const {
    using Real = RealOf<T>;
    const int m = matrix.rows;
    const int n = matrix.columns;
    const int k = std::min(m, n);
    const char job = vectors() > k ? 'A' : vectors() > 0 ? 'S' : 'N';
    const auto made = [&](int all) { return job == 'A' ? all : job == 'S' ? k : 0; };
    const Scratch<Real> s{k, 1};
    const Scratch<T> u{m, made(m)};
    const Scratch<T> vt{made(n), n};
    for (int index = 0; index < count; ++index) {
      const View<T> a = matrix.on<T>(device, Use::read, index);
      report(device, info, decompose<T>(job, Scratch<T>{a}, s, u, vt), index);
      values.on<Real>(device, Use::write, index).assign(s);
      left.on<T>(device, Use::write, index).assign(u);
      right.on<T>(device, Use::write, index).assign([&](int i, int j) {
        return is_right_adjoint ? vt(i, j) : conjugated(vt(j, i));
      });
      if (residuals != nullptr) residuals[index] = residual<T>(a, s, u, vt);
    }
  }

  template <typename T>
  [[nodiscard]] double residual(const View<T>& a, const View<RealOf<T>>& s, const View<T>& u,
                                const View<T>& vt) const {
    double squares = 0;
    for (int j = 0; j < values.rows; ++j)
      for (int i = 0; i < a.rows; ++i) {
        T difference = u(i, j) * s(j, 0);
        for (int l = 0; l < a.columns; ++l) difference -= a(i, l) * conjugated(vt(j, l));
        squares += std::norm(difference);
      }
    return std::sqrt(squares);
  }

  template <typename T>
  static int decompose(char job, const View<T>& a, const View<RealOf<T>>& s, const View<T>& u,
                       const View<T>& vt) {
    if (s.rows == 0) {
      for (const View<T>& basis : {u, vt}) basis.assign([](int i, int j) { return T(i == j ? 1 : 0); });
      return 0;
    }
    if (!is_finite(a)) {
      fill_with_nan(s);
      fill_with_nan(u);
      fill_with_nan(vt);
      return not_converged;
    }
    const size_t k = s.rows;
    std::vector<int> iwork(8 * k);
    const auto with = [&](auto... rwork) {
      return with_workspace<T>([&](T* work, int size) {
        return lapack(ROUTINE_FOR(T, gesdd), job, a.rows, a.columns, a.data, a.ld, s.data, u.data, u.ld,
                      vt.data, vt.ld, work, size, rwork..., iwork.data());
      });
    };
    if constexpr (is_complex<T>) {
      const size_t longer = std::max(a.rows, a.columns);
      return with(
          std::vector<RealOf<T>>(k * (job == 'N' ? 7 : std::max(5 * k + 7, 2 * (longer + k) + 1))).data());
    } else {
      return with();
    }
  }
};

// Where the vectors of one side go.
struct Vectors {
  const void* first;
  Size ld;
};

Svd checked(const Svd& problem) {
  const double k = std::min(problem.matrix.rows, problem.matrix.columns);
  const double longer = std::max(problem.matrix.rows, problem.matrix.columns);
  const double vectors = problem.vectors();
  check_workspace(block_workspace * std::max(k, vectors) +
                  (vectors > 0 ? k * std::max(5 * k, 2 * (longer + k)) : 0));
  return problem;
}

Svd gesvd(cudaDataType type, signed char jobu, signed char jobvt, const Matrix& a, const void* s, Vectors u,
          Vectors vt, int* info) {
  const int m = a.rows;
  const int n = a.columns;
  require_of("the shape", m >= n, "has fewer rows than columns");
  require_of("jobvt", jobu != 'O' || jobvt != 'O', "and jobu cannot both replace A");
  const auto place = [&](signed char job, const char* job_name, const char* name, Vectors given,
                         int rows) -> Matrix {
    if (job == 'N') return {};
    if (job == 'O') return {"A", a.first, rows, n, a.ld};
    require_of(job_name, job == 'A' || job == 'S', "is not A, S, O or N");
    return {name, given.first, rows, job == 'A' ? rows : n, given.ld};
  };
  return checked({type, a, vector("S", s, n), info, place(jobu, "jobu", "U", u, m),
                  place(jobvt, "jobvt", "VT", vt, n), true});
}

Svd gesvdj(cudaDataType type, cusolverEigMode_t jobz, int econ, const Matrix& a, const void* s, Vectors u,
           Vectors v, int count, int* info) {
  const int k = std::min(a.rows, a.columns);
  Svd problem{type, a, vector("S", s, k), info};
  problem.count = Size(count, "batchSize").checked();
  if (wants_vectors(jobz)) {
    problem.left = {"U", u.first, a.rows, econ != 0 ? k : a.rows, u.ld};
    problem.right = {"V", v.first, a.columns, econ != 0 ? k : a.columns, v.ld};
  }
  return checked(problem);
}

Svd gesvdj_batched(cudaDataType type, cusolverEigMode_t jobz, const Matrix& a, const void* s, Vectors u,
                   Vectors v, int count, int* info) {
  require_of("m", a.rows <= 32, "is more than 32");
  require_of("n", a.columns <= 32, "is more than 32");
  return gesvdj(type, jobz, 0, a, s, u, v, count, info);
}

// The strides are A's, S's, U's and V's.
Svd gesvda(Svd problem, int rank, const std::array<long long, 4>& strides) {
  require_of("rank", rank >= 1 && rank <= problem.matrix.columns, "is not from 1 to n");
  require_of("m", problem.matrix.rows >= problem.matrix.columns, "is less than n");
  problem.values.rows = rank;
  for (Matrix* vectors : {&problem.left, &problem.right}) vectors->columns = std::min(vectors->columns, rank);
  auto stride = strides.begin();
  for (Matrix* operand : {&problem.matrix, &problem.values, &problem.left, &problem.right})
    operand->stride = *stride++;
  return problem;
}

void submit_with_residuals(cusolverDnHandle_t handle, Svd problem, double* residuals) {
  problem.residuals = residuals;
  submit(handle, checked(problem));
  if (residuals != nullptr) wait_for(handle->stream);
}

cudaDataType svd_type(cudaDataType a, cudaDataType s, std::initializer_list<cudaDataType> others) {
  check_real_type(a, s);
  return common_type(a, others);
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define SVD(X, T, type, Real, ...)                                                                           \
  cusolverStatus_t cusolverDn##X##gesvd_bufferSize(cusolverDnHandle_t handle, int, int, int* lwork) {        \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##gesvd(cusolverDnHandle_t handle, signed char jobu, signed char jobvt,      \
                                        int m, int n, T* A, int lda, Real* S, T* U, int ldu, T* VT,          \
                                        int ldvt, T*, int, Real*, int* info) {                               \
    return enter_problem(handle, info, "jobu jobvt m n A lda S U ldu VT ldvt", [&] {                         \
      submit(handle,                                                                                         \
             gesvd(type, jobu, jobvt, MATRIX(A, m, n, lda), S, {U, SIZE(ldu)}, {VT, SIZE(ldvt)}, info));     \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##gesvdj_bufferSize(cusolverDnHandle_t handle, cusolverEigMode_t, int, int,  \
                                                    int, const T*, int, const Real*, const T*, int,          \
                                                    const T*, int, int* lwork, gesvdjInfo_t) {               \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##gesvdj(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int econ, int m, \
                                         int n, T* A, int lda, Real* S, T* U, int ldu, T* V, int ldv, T*,    \
                                         int, int* info, gesvdjInfo_t) {                                     \
    return enter_problem(handle, info, "jobz econ m n A lda S U ldu V ldv", [&] {                            \
      submit(handle,                                                                                         \
             gesvdj(type, jobz, econ, MATRIX(A, m, n, lda), S, {U, SIZE(ldu)}, {V, SIZE(ldv)}, 1, info));    \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##gesvdjBatched_bufferSize(                                                  \
      cusolverDnHandle_t handle, cusolverEigMode_t, int, int, const T*, int, const Real*, const T*, int,     \
      const T*, int, int* lwork, gesvdjInfo_t, int) {                                                        \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##gesvdjBatched(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int m,    \
                                                int n, T* A, int lda, Real* S, T* U, int ldu, T* V, int ldv, \
                                                T*, int, int* info, gesvdjInfo_t, int batchSize) {           \
    return enter_problem(handle, info, "jobz m n A lda S U ldu V ldv", [&] {                                 \
      submit(handle, gesvdj_batched(type, jobz, MATRIX(A, m, n, lda), S, {U, SIZE(ldu)}, {V, SIZE(ldv)},     \
                                    batchSize, info));                                                       \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##gesvdaStridedBatched_bufferSize(                                           \
      cusolverDnHandle_t handle, cusolverEigMode_t, int, int, int, const T*, int, long long, const Real*,    \
      long long, const T*, int, long long, const T*, int, long long, int* lwork, int) {                      \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##gesvdaStridedBatched(                                                      \
      cusolverDnHandle_t handle, cusolverEigMode_t jobz, int rank, int m, int n, const T* A, int lda,        \
      long long strideA, Real* S, long long strideS, T* U, int ldu, long long strideU, T* V, int ldv,        \
      long long strideV, T*, int, int* info, double* h_R_nrmF, int batchSize) {                              \
    return enter_problem(handle, info, "jobz rank m n A lda strideA S strideS U ldu strideU V ldv", [&] {    \
      const Svd whole =                                                                                      \
          gesvdj(type, jobz, 1, MATRIX(A, m, n, lda), S, {U, SIZE(ldu)}, {V, SIZE(ldv)}, batchSize, info);   \
      submit_with_residuals(handle, gesvda(whole, rank, {strideA, strideS, strideU, strideV}), h_R_nrmF);    \
    });                                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(SVD)

cusolverStatus_t cusolverDnXgesvd_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t, signed char,
                                             signed char, int64_t, int64_t, cudaDataType, const void*,
                                             int64_t, cudaDataType, const void*, cudaDataType, const void*,
                                             int64_t, cudaDataType, const void*, int64_t, cudaDataType,
                                             size_t* on_device, size_t* on_host) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

cusolverStatus_t cusolverDnXgesvd(cusolverDnHandle_t handle, cusolverDnParams_t, signed char jobu,
                                  signed char jobvt, int64_t m, int64_t n, cudaDataType dataTypeA, void* A,
                                  int64_t lda, cudaDataType dataTypeS, void* S, cudaDataType dataTypeU,
                                  void* U, int64_t ldu, cudaDataType dataTypeVT, void* VT, int64_t ldvt,
                                  cudaDataType computeType, void*, size_t, void*, size_t, int* info) {
  return enter_problem(
      handle, info, "params jobu jobvt m n dataTypeA A lda dataTypeS S dataTypeU U ldu dataTypeVT VT ldvt",
      [&] {
        const cudaDataType type = svd_type(dataTypeA, dataTypeS, {dataTypeU, dataTypeVT, computeType});
        submit(handle,
               gesvd(type, jobu, jobvt, MATRIX(A, m, n, lda), S, {U, SIZE(ldu)}, {VT, SIZE(ldvt)}, info));
      });
}

cusolverStatus_t cusolverDnXgesvdp_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t,
                                              cusolverEigMode_t, int, int64_t, int64_t, cudaDataType,
                                              const void*, int64_t, cudaDataType, const void*, cudaDataType,
                                              const void*, int64_t, cudaDataType, const void*, int64_t,
                                              cudaDataType, size_t* on_device, size_t* on_host) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

cusolverStatus_t cusolverDnXgesvdp(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t jobz,
                                   int econ, int64_t m, int64_t n, cudaDataType dataTypeA, void* A,
                                   int64_t lda, cudaDataType dataTypeS, void* S, cudaDataType dataTypeU,
                                   void* U, int64_t ldu, cudaDataType dataTypeV, void* V, int64_t ldv,
                                   cudaDataType computeType, void*, size_t, void*, size_t, int* info,
                                   double* h_err_sigma) {
  return enter_problem(
      handle, info, "params jobz econ m n dataTypeA A lda dataTypeS S dataTypeU U ldu dataTypeV V ldv", [&] {
        const cudaDataType type = svd_type(dataTypeA, dataTypeS, {dataTypeU, dataTypeV, computeType});
        submit(handle,
               gesvdj(type, jobz, econ, MATRIX(A, m, n, lda), S, {U, SIZE(ldu)}, {V, SIZE(ldv)}, 1, info));
        // This is how much A was perturbed for the polar decomposition, which is not used.
        if (h_err_sigma != nullptr) *h_err_sigma = 0;
      });
}

}  // extern "C"
