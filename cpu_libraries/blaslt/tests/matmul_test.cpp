// What no recording can show: faults, our one algorithm, and what we refuse.
#include <cublasLt.h>

#include <array>

#include "cpu_libraries/blas/tests/isolated_test.hpp"

namespace {

struct Product {
  cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDescOpaque_t operation{};
  cublasLtMatrixLayoutOpaque_t square{};

  Product() {
    REQUIRE(cublasLtCreate(&handle) == CUBLAS_STATUS_SUCCESS);
    REQUIRE(cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F) == CUBLAS_STATUS_SUCCESS);
    REQUIRE(cublasLtMatrixLayoutInit(&square, CUDA_R_32F, 4, 4, 4) == CUBLAS_STATUS_SUCCESS);
  }
  Product(const Product&) = delete;
  Product& operator=(const Product&) = delete;
  ~Product() { cublasLtDestroy(handle); }

  template <typename Value>
  void set(cublasLtMatmulDescAttributes_t name, Value value) {
    REQUIRE(cublasLtMatmulDescSetAttribute(&operation, name, &value, sizeof(Value)) == CUBLAS_STATUS_SUCCESS);
  }

  cublasStatus_t run() {
    const float one = 1;
    float* const x = device_array<float>(16, 1);
    return cublasLtMatmul(handle, &operation, &one, x, &square, x, &square, &one, x, &square,
                          device_array<float>(16), &square, nullptr, nullptr, 0, nullptr);
  }
};

}  // namespace

ISOLATED_TEST(Product, "a bias that is too short is a fault", "of the bias") {
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
  set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, device_array<float>(3));
  CHECK(run() == CUBLAS_STATUS_SUCCESS);
  CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
}

ISOLATED_TEST(Product, "a scale is refused, and never ignored", "not supported on the CPU") {
  set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, device_array<float>(1, 2));
  CHECK(run() == CUBLAS_STATUS_NOT_SUPPORTED);
}

ISOLATED_TEST(Product, "FP8 is refused", "not supported on the CPU") {
  REQUIRE(cublasLtMatrixLayoutInit(&square, CUDA_R_8F_E4M3, 4, 4, 4) == CUBLAS_STATUS_SUCCESS);
  CHECK(run() == CUBLAS_STATUS_NOT_SUPPORTED);
}

ISOLATED_TEST(Product, "the one algorithm is listed, configured and checked", "") {
  constexpr cudaDataType type = CUDA_R_32F;
  std::array<int, 4> ids{};
  int count = 0;
  cublasLtMatmulAlgo_t algorithm{};
  cublasLtMatmulHeuristicResult_t result{.workspaceSize = 1};
  size_t tile_bytes = 1;
  int splits = 0;
  CHECK(cublasLtMatmulAlgoGetIds(handle, CUBLAS_COMPUTE_32F, type, type, type, type, type, ids.size(),
                                 ids.data(), &count) == CUBLAS_STATUS_SUCCESS);
  CHECK(count == 1);
  CHECK(cublasLtMatmulAlgoInit(handle, CUBLAS_COMPUTE_32F, type, type, type, type, type, ids[0],
                               &algorithm) == CUBLAS_STATUS_SUCCESS);
  CHECK(cublasLtMatmulAlgoCapGetAttribute(&algorithm, CUBLASLT_ALGO_CAP_TILE_IDS, nullptr, 0, &tile_bytes) ==
        CUBLAS_STATUS_SUCCESS);
  CHECK(tile_bytes == 0);
  CHECK(cublasLtMatmulAlgoConfigGetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, &splits,
                                             sizeof splits, nullptr) == CUBLAS_STATUS_SUCCESS);
  CHECK(splits == 1);
  CHECK(cublasLtMatmulAlgoCheck(handle, &operation, &square, &square, &square, &square, &algorithm,
                                &result) == CUBLAS_STATUS_SUCCESS);
  CHECK(result.workspaceSize == 0);
}
