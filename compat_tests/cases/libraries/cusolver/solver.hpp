// What the cases of cuSOLVER share.
#pragma once

#include <cusolverDn.h>

#include "compat_tests/cases/libraries/cusolver/matrix.hpp"

// The four functions of a family, for `call`.
#define FAMILY(name) FAMILIES(name, name)
#define FAMILIES(real, complex) \
  cusolverDnS##real, cusolverDnD##real, cusolverDnC##complex, cusolverDnZ##complex

namespace matrices {

inline constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
inline constexpr cublasFillMode_t upper = CUBLAS_FILL_MODE_UPPER;
inline constexpr cusolverEigMode_t vectors = CUSOLVER_EIG_MODE_VECTOR;
inline constexpr cusolverEigMode_t no_vectors = CUSOLVER_EIG_MODE_NOVECTOR;

// A handle and its companions. A function's _bufferSize form fills in the sizes.
struct Solver {
  cusolverDnHandle_t handle = nullptr;
  cusolverDnParams_t params = nullptr;
  syevjInfo_t syevj = nullptr;
  gesvdjInfo_t gesvdj = nullptr;
  int lwork = 0;
  size_t device_bytes = 0;
  size_t host_bytes = 0;
  std::vector<char> host_buffer;

  Solver() {
    corpus::use_device();
    PREPARE(cusolverDnCreate(&handle));
    PREPARE(cusolverDnCreateParams(&params));
    PREPARE(cusolverDnCreateSyevjInfo(&syevj));
    PREPARE(cusolverDnCreateGesvdjInfo(&gesvdj));
  }

  [[nodiscard]] Pointer work() const { return workspace(lwork * sizeof(Number)); }
  [[nodiscard]] Pointer device_work() const { return workspace(device_bytes); }
  void* host_work() {
    host_buffer.resize(std::max(host_buffer.size(), host_bytes + 1));
    return host_buffer.data();
  }
};

#define SIZES(solver) &(solver).device_bytes, &(solver).host_bytes
#define BUFFERS(solver) \
  (solver).device_work(), (solver).device_bytes, (solver).host_work(), (solver).host_bytes

inline std::string orthonormality(Type type, const Matrix& q) {
  return closeness(type, adjoint(q) * q, identity(q.columns));
}

}  // namespace matrices
