// What no recording of a GPU can pin: that bad operands are reported, and never reach LAPACK.
#include <cusolverDn.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "cpu_driver/api/tests/fresh_process.hpp"

namespace {

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
constexpr cusolverEigMode_t vectors = CUSOLVER_EIG_MODE_VECTOR;

// The memory is managed, so that a test can read it.
template <typename T = double>
T* on_device(const std::vector<T>& values) {
  CUdeviceptr block = 0;
  MUST(cuMemAllocManaged(&block, values.size() * sizeof(T), CU_MEM_ATTACH_GLOBAL));
  std::ranges::copy(values, reinterpret_cast<T*>(block));
  return reinterpret_cast<T*>(block);
}

double* zeros(size_t count) { return on_device(std::vector<double>(count)); }

// What a call prints, its status, and then its info or the context's fault.
std::string outcome_of(const std::function<cusolverStatus_t(cusolverDnHandle_t, int*)>& call) {
  return fresh::output_of({}, [&] {
    cusolverDnHandle_t handle = nullptr;
    cusolverDnCreate(&handle);
    int* const info = on_device<int>({-1});
    const cusolverStatus_t status = call(handle, info);
    const bool has_faulted = cuCtxSynchronize() != CUDA_SUCCESS;
    std::cout << "status " << status << ", " << (has_faulted ? "fault" : "info " + std::to_string(*info));
    cusolverDnDestroy(handle);
  });
}

bool is_fault(const std::string& outcome, const char* report) {
  return outcome.find(report) != std::string::npos && outcome.ends_with("status 0, fault");
}

}  // namespace

TEST_CASE("the last column needs no padding, and a matrix that is one element short is reported") {
  const auto factor = [](size_t elements) {
    return outcome_of([=](cusolverDnHandle_t handle, int* info) {
      return cusolverDnDpotrf(handle, lower, 2, zeros(elements), 3, nullptr, 0, info);
    });
  };
  CHECK(factor(5) == "status 0, info 1");
  CHECK(is_fault(factor(4), "bytes of A"));
}

TEST_CASE("a pivot that is not a row is reported") {
  for (const int pivot : {0, 3, -1}) {
    const std::string outcome = outcome_of([=](cusolverDnHandle_t handle, int* info) {
      return cusolverDnDgetrs(handle, CUBLAS_OP_N, 2, 1, zeros(4), 2, on_device<int>({1, pivot}), zeros(2), 2,
                              info);
    });
    CHECK(is_fault(outcome, "ipiv[1]"));
  }
}

TEST_CASE("half of a symmetric factorisation's pair of pivots is reported") {
  const std::string outcome = outcome_of([](cusolverDnHandle_t handle, int* info) {
    return cusolverDnXsytrs(handle, lower, 2, 1, CUDA_R_64F, zeros(4), 2, on_device<int64_t>({1, -2}),
                            CUDA_R_64F, zeros(2), 2, nullptr, 0, nullptr, 0, info);
  });
  CHECK(is_fault(outcome, "ipiv[1] is negative"));
}

TEST_CASE("sizes that LAPACK's 32 bits cannot hold are refused") {
  const std::string too_wide = outcome_of([](cusolverDnHandle_t handle, int* info) {
    return cusolverDnXgetrf(handle, nullptr, 1, (int64_t{1} << 32) + 1, CUDA_R_64F, zeros(1), 1, nullptr,
                            CUDA_R_64F, nullptr, 0, nullptr, 0, info);
  });
  const std::string too_much_work = outcome_of([](cusolverDnHandle_t handle, int* info) {
    return cusolverDnDsyevd(handle, vectors, lower, 40000, zeros(1), 40000, zeros(1), nullptr, 0, info);
  });
  CHECK(too_wide.ends_with("status 9, info -1"));
  CHECK(too_much_work.ends_with("status 9, info -1"));
}

TEST_CASE("a matrix that is not finite does not converge, and LAPACK prints nothing") {
  for (const double bad : {std::nan(""), HUGE_VAL}) {
    const std::vector<double> a{1, bad, bad, 2};
    CHECK(outcome_of([&](cusolverDnHandle_t handle, int* info) {
            return cusolverDnDsyevd(handle, vectors, lower, 2, on_device(a), 2, zeros(2), nullptr, 0, info);
          }) == "status 0, info 1");
    CHECK(outcome_of([&](cusolverDnHandle_t handle, int* info) {
            return cusolverDnDgesvd(handle, 'N', 'N', 2, 2, on_device(a), 2, zeros(2), nullptr, 1, nullptr, 1,
                                    nullptr, 0, nullptr, info);
          }) == "status 0, info 1");
    CHECK(outcome_of([&](cusolverDnHandle_t handle, int* info) {
            return cusolverDnXgeev(handle, nullptr, CUSOLVER_EIG_MODE_NOVECTOR, vectors, 2, CUDA_R_64F,
                                   on_device(a), 2, CUDA_R_64F, zeros(4), CUDA_R_64F, nullptr, 1, CUDA_R_64F,
                                   zeros(4), 2, CUDA_R_64F, nullptr, 0, nullptr, 0, info);
          }) == "status 0, info 1");
  }
}

TEST_CASE("LAPACK accepts every empty shape") {
  const std::string outcome = outcome_of([](cusolverDnHandle_t handle, int* info) {
    double* const a = zeros(4);
    for (const auto& [m, n] : {std::pair{0, 0}, {0, 2}, {2, 0}}) {
      cusolverDnDgetrf(handle, m, n, a, 2, nullptr, on_device<int>({0}), info);
      cusolverDnDgeqrf(handle, m, n, a, 2, a, nullptr, 0, info);
      cusolverDnDorgqr(handle, m, n, 0, a, 2, a, nullptr, 0, info);
      cusolverDnDgesvdj(handle, vectors, 0, m, n, a, 2, a, zeros(4), 2, zeros(4), 2, nullptr, 0, info,
                        nullptr);
      for (const cublasSideMode_t side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT})
        cusolverDnDormqr(handle, side, CUBLAS_OP_N, m, n, 0, a, 2, a, a, 2, nullptr, 0, info);
    }
    cusolverDnDsytrf(handle, lower, 0, a, 1, nullptr, nullptr, 0, info);
    cusolverDnXgeev(handle, nullptr, CUSOLVER_EIG_MODE_NOVECTOR, vectors, 0, CUDA_R_64F, a, 1, CUDA_R_64F, a,
                    CUDA_R_64F, nullptr, 1, CUDA_R_64F, a, 1, CUDA_R_64F, nullptr, 0, nullptr, 0, info);
    return cusolverDnDpotri(handle, lower, 0, a, 1, nullptr, 0, info);
  });
  CHECK(outcome == "status 0, info 0");
}
