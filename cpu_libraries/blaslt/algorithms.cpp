// The search for an algorithm. We have one, which takes every product that we support and needs no workspace.
#include "cpu_libraries/blaslt/attributes.hpp"
#include "cpu_libraries/blaslt/matmul.hpp"

namespace opencudart::libraries::blas {
namespace {

constexpr int32_t only_id = 0;

struct Algorithm {
  using Opaque = cublasLtMatmulAlgo_t;

  int32_t id = only_id;
  uint32_t tile = CUBLASLT_MATMUL_TILE_UNDEFINED;
  int32_t splits = 1;
  uint32_t reduction_scheme = CUBLASLT_REDUCTION_SCHEME_NONE;
  uint32_t swizzling = 0;
  uint32_t custom_option = 0;
  uint32_t stages = CUBLASLT_MATMUL_STAGES_UNDEFINED;
  uint16_t inner_shape = CUBLASLT_MATMUL_INNER_SHAPE_UNDEFINED;
  uint16_t cluster_shape = CUBLASLT_CLUSTER_SHAPE_AUTO;
};

#define SETTING(name, member) ATTRIBUTE(CUBLASLT_ALGO_CONFIG_##name, Algorithm, member)
constexpr Attribute settings[] = {
    SETTING(ID, id),
    SETTING(TILE_ID, tile),
    SETTING(SPLITK_NUM, splits),
    SETTING(REDUCTION_SCHEME, reduction_scheme),
    SETTING(CTA_SWIZZLING, swizzling),
    SETTING(CUSTOM_OPTION, custom_option),
    SETTING(STAGES_ID, stages),
    SETTING(INNER_SHAPE_ID, inner_shape),
    SETTING(CLUSTER_SHAPE_ID, cluster_shape),
};

struct Capabilities {
  int32_t no = 0;
  int32_t yes = 1;
  uint32_t pointer_modes = CUBLASLT_POINTER_MODE_MASK_HOST | CUBLASLT_POINTER_MODE_MASK_DEVICE;
  uint32_t epilogues = 2 * CUBLASLT_EPILOGUE_BGRADB - 1;
  uint32_t alignment = sizeof(double);
  uint64_t implementation = CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA;
};

#define CAPABILITY(name, member) ATTRIBUTE(CUBLASLT_ALGO_CAP_##name, Capabilities, member)
constexpr Attribute capabilities[] = {
    CAPABILITY(SPLITK_SUPPORT, no),
    CAPABILITY(REDUCTION_SCHEME_MASK, no),
    CAPABILITY(CTA_SWIZZLING_SUPPORT, no),
    CAPABILITY(STRIDED_BATCH_SUPPORT, yes),
    CAPABILITY(OUT_OF_PLACE_RESULT_SUPPORT, yes),
    CAPABILITY(UPLO_SUPPORT, no),
    CAPABILITY(CUSTOM_OPTION_MAX, no),
    CAPABILITY(CUSTOM_MEMORY_ORDER, no),
    CAPABILITY(POINTER_MODE_MASK, pointer_modes),
    CAPABILITY(EPILOGUE_MASK, epilogues),
    CAPABILITY(LD_NEGATIVE, no),
    CAPABILITY(NUMERICAL_IMPL_FLAGS, implementation),
    CAPABILITY(MIN_ALIGNMENT_A_BYTES, alignment),
    CAPABILITY(MIN_ALIGNMENT_B_BYTES, alignment),
    CAPABILITY(MIN_ALIGNMENT_C_BYTES, alignment),
    CAPABILITY(MIN_ALIGNMENT_D_BYTES, alignment),
    CAPABILITY(POINTER_ARRAY_BATCH_SUPPORT, yes),
    CAPABILITY(FLOATING_POINT_EMULATION_SUPPORT, no),
    // These two are lists, and are empty.
    {CUBLASLT_ALGO_CAP_TILE_IDS, 0, 0},
    {CUBLASLT_ALGO_CAP_STAGES_IDS, 0, 0},
};

cublasLtMatmulHeuristicResult_t assess(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                       cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                       const Algorithm& algorithm) {
  require_handle(handle);
  [[maybe_unused]] const Matmul checked{unpack<MatmulDescriptor>("operationDesc", descriptor),
                                        {nullptr, a},
                                        {nullptr, b},
                                        {nullptr, c != nullptr ? c : d},
                                        {nullptr, d}};
  return {.algo = pack(algorithm), .workspaceSize = 0, .state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1};
}

void start_list(const void* list, int room, int* count) {
  require(list != nullptr && count != nullptr && room > 0, CUBLAS_STATUS_INVALID_VALUE,
          "there is no room for a result");
  *count = 0;
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t lightHandle,
                                              cublasLtMatmulDesc_t operationDesc,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t preference, int requestedAlgoCount,
                                              cublasLtMatmulHeuristicResult_t heuristicResultsArray[],
                                              int* returnAlgoCount) {
  return enter([&] {
    start_list(heuristicResultsArray, requestedAlgoCount, returnAlgoCount);
    require(preference != nullptr, CUBLAS_STATUS_INVALID_VALUE, "preference is null");
    heuristicResultsArray[0] = assess(lightHandle, operationDesc, Adesc, Bdesc, Cdesc, Ddesc, {});
    std::fill_n(heuristicResultsArray + 1, requestedAlgoCount - 1,
                cublasLtMatmulHeuristicResult_t{.state = CUBLAS_STATUS_NOT_SUPPORTED});
    *returnAlgoCount = 1;
  });
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc,
                                       cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                       cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                       const cublasLtMatmulAlgo_t* algo,
                                       cublasLtMatmulHeuristicResult_t* result) {
  return enter([&] {
    require(result != nullptr, CUBLAS_STATUS_INVALID_VALUE, "result is null");
    *result = assess(lightHandle, operationDesc, Adesc, Bdesc, Cdesc, Ddesc, unpack<Algorithm>("algo", algo));
  });
}

cublasStatus_t cublasLtMatmulAlgoGetIds(cublasLtHandle_t lightHandle, cublasComputeType_t computeType,
                                        cudaDataType scaleType, cudaDataType Atype, cudaDataType Btype,
                                        cudaDataType Ctype, cudaDataType Dtype, int requestedAlgoCount,
                                        int algoIdsArray[], int* returnAlgoCount) {
  return enter([&] {
    require_handle(lightHandle);
    start_list(algoIdsArray, requestedAlgoCount, returnAlgoCount);
    check_types({computeType, scaleType, Atype, Btype, Ctype, Dtype});
    algoIdsArray[0] = only_id;
    *returnAlgoCount = 1;
  });
}

cublasStatus_t cublasLtMatmulAlgoInit(cublasLtHandle_t lightHandle, cublasComputeType_t computeType,
                                      cudaDataType scaleType, cudaDataType Atype, cudaDataType Btype,
                                      cudaDataType Ctype, cudaDataType Dtype, int algoId,
                                      cublasLtMatmulAlgo_t* algo) {
  return enter([&] {
    require_handle(lightHandle);
    require(algo != nullptr && algoId >= 0, CUBLAS_STATUS_INVALID_VALUE, "algo is null, or algoId negative");
    check_types({computeType, scaleType, Atype, Btype, Ctype, Dtype});
    // Programs keep the number that was best on some GPU. Each stands for ours.
    *algo = pack(Algorithm{algoId});
  });
}

cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* algo,
                                                 cublasLtMatmulAlgoCapAttributes_t attr, void* buf,
                                                 size_t sizeInBytes, size_t* sizeWritten) {
  return enter([&] {
    static constexpr Capabilities ours;
    const bool is_list = attr == CUBLASLT_ALGO_CAP_TILE_IDS || attr == CUBLASLT_ALGO_CAP_STAGES_IDS;
    require(algo != nullptr, CUBLAS_STATUS_INVALID_VALUE, "algo is null");
    get_attribute(capabilities, &ours, attr, buf, is_list ? 0 : sizeInBytes, sizeWritten);
  });
}

cublasStatus_t cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t* algo,
                                                    cublasLtMatmulAlgoConfigAttributes_t attr,
                                                    const void* buf, size_t sizeInBytes) {
  return enter([&] {
    require(attr != CUBLASLT_ALGO_CONFIG_ID, CUBLAS_STATUS_INVALID_VALUE,
            "an algorithm's number cannot be set");
    set_attribute(settings, algo, attr, buf, sizeInBytes);
  });
}

cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t* algo,
                                                    cublasLtMatmulAlgoConfigAttributes_t attr, void* buf,
                                                    size_t sizeInBytes, size_t* sizeWritten) {
  return enter([&] { get_attribute(settings, algo, attr, buf, sizeInBytes, sizeWritten); });
}

}  // extern "C"

}  // namespace opencudart::libraries::blas
