// Eigenvalues and right eigenvectors of a general matrix.
#include "cpu_libraries/solver/lapack.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::solver;

namespace {

struct Geev {
  cudaDataType type;
  Matrix matrix;
  // A real W has the real parts and then the imaginary parts.
  bool has_parts_apart;
  Matrix values;
  Matrix vectors;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    using Real = RealOf<T>;
    const View<T> a = matrix.on<T>(device, Use::update);
    const View<T> v = vectors.on<T>(device, Use::write);
    const int n = a.rows;
    const Scratch<std::complex<Real>> w{n, 1};
    if (is_finite(a)) {
      report(device, info, decompose(a, w, v));
    } else {
      fill_with_nan(w);
      fill_with_nan(v);
      report(device, info, not_converged);
    }
    if (!has_parts_apart) return values.on<std::complex<Real>>(device, Use::write).assign(w);
    values.on<Real>(device, Use::write).assign([&](int i, int) {
      return i < n ? w(i, 0).real() : w(i - n, 0).imag();
    });
  }

  template <typename T>
  static int decompose(const View<T>& a, const View<std::complex<RealOf<T>>>& w, const View<T>& v) {
    const char job = v.columns > 0 ? 'V' : 'N';
    T* const no_vectors = nullptr;
    const Scratch<RealOf<T>> reals{a.rows, 2};
    if constexpr (is_complex<T>) {
      return with_workspace<T>([&](T* work, int size) {
        return lapack(ROUTINE_FOR(T, geev), 'N', job, a.rows, a.data, a.ld, w.data, no_vectors, 1, v.data,
                      v.ld, work, size, reals.data);
      });
    } else {
      const int failed = with_workspace<T>([&](T* work, int size) {
        return lapack(ROUTINE_FOR(T, geev), 'N', job, a.rows, a.data, a.ld, reals.data, reals.data + a.rows,
                      no_vectors, 1, v.data, v.ld, work, size);
      });
      w.assign([&](int i, int) { return std::complex{reals(i, 0), reals(i, 1)}; });
      return failed;
    }
  }
};

Geev geev(cusolverEigMode_t jobvl, cusolverEigMode_t jobvr, cudaDataType type, const Matrix& a,
          cudaDataType type_of_w, const void* w, cudaDataType type_of_vr, const void* vr, int64_t ldvr,
          int* info) {
  if (wants_vectors(jobvl)) unsupported("a left eigenvector");
  const bool has_vectors = wants_vectors(jobvr);
  if (has_vectors) common_type(type, {type_of_vr});
  const cudaDataType real = real_type(type);
  const bool has_parts_apart = type == real && type_of_w == real;
  require(has_parts_apart || type_of_w == (real == CUDA_R_32F ? CUDA_C_32F : CUDA_C_64F), invalid_value,
          "W's type does not suit A's");
  const int64_t n = a.rows;
  return {type,
          a,
          has_parts_apart,
          vector("W", w, has_parts_apart ? 2 * n : n),
          has_vectors ? Matrix{"VR", vr, n, n, SIZE(ldvr)} : Matrix{},
          info};
}

}  // namespace

extern "C" {

cusolverStatus_t cusolverDnXgeev_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t,
                                            cusolverEigMode_t, int64_t, cudaDataType, const void*, int64_t,
                                            cudaDataType, const void*, cudaDataType, const void*, int64_t,
                                            cudaDataType, const void*, int64_t, cudaDataType,
                                            size_t* on_device, size_t* on_host) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

cusolverStatus_t cusolverDnXgeev(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t jobvl,
                                 cusolverEigMode_t jobvr, int64_t n, cudaDataType dataTypeA, void* A,
                                 int64_t lda, cudaDataType dataTypeW, void* W, cudaDataType, void*, int64_t,
                                 cudaDataType dataTypeVR, void* VR, int64_t ldvr, cudaDataType computeType,
                                 void*, size_t, void*, size_t, int* info) {
  return enter_problem(
      handle, info, "params jobvl jobvr n dataTypeA A lda dataTypeW W dataTypeVL VL ldvl dataTypeVR VR ldvr",
      [&] {
        submit(handle, geev(jobvl, jobvr, common_type(dataTypeA, {computeType}), MATRIX(A, n, n, lda),
                            dataTypeW, W, dataTypeVR, VR, ldvr, info));
      });
}

}  // extern "C"
