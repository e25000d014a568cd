// What no recording can show: faults, our limits, and what we promise beyond NVIDIA's.
#include <cublasXt.h>
#include <cublas_v2.h>

#include <cmath>

#include "cpu_libraries/blas/tests/isolated_test.hpp"

namespace {

struct Blas {
  cublasHandle_t handle = nullptr;

  Blas() { REQUIRE(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS); }
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas() { cublasDestroy(handle); }
};

constexpr float one = 1;
constexpr float zero = 0;
constexpr cublasOperation_t plain = CUBLAS_OP_N;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

}  // namespace

ISOLATED_TEST(Blas, "an operand may end with its last element, and one more is a fault",
              "writes 32 bytes of C") {
  const float* const a = device_array<float>(9, 1);
  float* const c = device_array<float>(7);
  CHECK(cublasSgemm(handle, plain, plain, 3, 2, 3, &one, a, 3, a, 3, &zero, c, 4) == CUBLAS_STATUS_SUCCESS);
  CHECK(cuCtxSynchronize() == CUDA_SUCCESS);
  CHECK(cublasSgemm(handle, plain, plain, 3, 2, 3, &one, a, 3, a, 3, &zero, c, 5) == CUBLAS_STATUS_SUCCESS);
  CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
}

ISOLATED_TEST(Blas, "a packed triangle that is too short is a fault", "of AP") {
  float* const x = device_array<float>(3, 1);
  CHECK(cublasSspr(handle, lower, 3, &one, x, 1, device_array<float>(6)) == CUBLAS_STATUS_SUCCESS);
  CHECK(cuCtxSynchronize() == CUDA_SUCCESS);
  CHECK(cublasSspr(handle, lower, 3, &one, x, 1, device_array<float>(5)) == CUBLAS_STATUS_SUCCESS);
  CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
}

ISOLATED_TEST(Blas, "a result for the host reports a fault at once", "of x") {
  float result = 0;
  CHECK(cublasSnrm2(handle, 4, device_array<float>(4), 2, &result) == CUBLAS_STATUS_EXECUTION_FAILED);
}

ISOLATED_TEST(Blas, "a pivot outside the matrix is a fault", "a pivot is 3") {
  float* const* const list = device_array(1, device_array<float>(4, 1));
  int info = 0;
  CHECK(cublasSgetrsBatched(handle, plain, 2, 1, list, 2, device_array(2, 3), list, 2, &info, 1) ==
        CUBLAS_STATUS_SUCCESS);
  CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
}

ISOLATED_TEST(Blas, "a zero alpha on the device keeps NaNs out", "") {
  const float* const a = device_array<float>(1, NAN);
  const float* const nothing = device_array<float>(1);
  float* const c = device_array<float>(2, NAN);
  REQUIRE(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE) == CUBLAS_STATUS_SUCCESS);
  CHECK(cublasSgemm(handle, plain, plain, 1, 1, 1, nothing, a, 1, a, 1, nothing, c, 1) ==
        CUBLAS_STATUS_SUCCESS);
  CHECK(cublasSsyrk(handle, lower, plain, 1, 1, nothing, a, 1, nothing, c + 1, 1) == CUBLAS_STATUS_SUCCESS);
  REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
  CHECK(std::count(c, c + 2, 0.F) == 2);
}

ISOLATED_TEST(Blas, "a rank update that takes several panels writes its triangle and no more", "") {
  constexpr size_t n = 300;
  float* const a = device_array<float>(n);
  for (size_t i = 0; i < n; ++i) a[i] = static_cast<float>(i);
  for (const cublasFillMode_t uplo : {lower, CUBLAS_FILL_MODE_UPPER}) {
    float* const c = device_array<float>(n * n, -1);
    CHECK(cublasSsyrk(handle, uplo, plain, n, 1, &one, a, n, &zero, c, n) == CUBLAS_STATUS_SUCCESS);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
    int wrong = 0;
    for (size_t j = 0; j < n; ++j) {
      for (size_t i = 0; i < n; ++i)
        wrong += c[i + j * n] != ((uplo == lower ? i >= j : i <= j) ? a[i] * a[j] : -1);
    }
    CHECK(wrong == 0);
  }
}

ISOLATED_TEST(Blas, "every finite half survives the conversion to float and back", "") {
  constexpr int count = 0x7c00;
  auto* const x = device_array<uint16_t>(count);
  for (int bits = 0; bits < count; ++bits) x[bits] = bits;
  const float minus_one = -1;
  CHECK(cublasScalEx(handle, count, &minus_one, CUDA_R_32F, x, CUDA_R_16F, 1, CUDA_R_32F) ==
        CUBLAS_STATUS_SUCCESS);
  REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
  int wrong = 0;
  for (int bits = 0; bits < count; ++bits) wrong += x[bits] != (bits | 0x8000);
  CHECK(wrong == 0);
}

ISOLATED_TEST(Blas, "a norm neither overflows nor vanishes on the way", "") {
  for (const double size : {1e300, 1e-300}) {
    double norm = 0;
    CHECK(cublasDnrm2(handle, 4, device_array(4, size), 1, &norm) == CUBLAS_STATUS_SUCCESS);
    CHECK(norm / size == doctest::Approx(2));
  }
}

ISOLATED_TEST(Blas, "what we cannot do is refused", "is not supported on the CPU") {
  constexpr int64_t huge = (int64_t{1} << 32) + 1;
  float* const x = device_array<float>(1);
  cublasXtHandle_t several_gpus = nullptr;
  CHECK(cublasSgemm_64(handle, plain, plain, 1, huge, 1, &one, x, 1, x, 1, &one, x, 1) ==
        CUBLAS_STATUS_NOT_SUPPORTED);
  CHECK(cublasXtCreate(&several_gpus) == CUBLAS_STATUS_NOT_SUPPORTED);
}
