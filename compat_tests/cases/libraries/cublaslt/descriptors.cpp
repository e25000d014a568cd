// The attributes of each kind of descriptor: their sizes, first values and checks.
#include <cublasLt.h>

#include "compat_tests/cases/libraries/support/library_case.hpp"

namespace {

template <typename Descriptor, typename Name>
void observe_attributes(Descriptor descriptor, int count,
                        cublasStatus_t (*get)(Descriptor, Name, void*, size_t, size_t*),
                        cublasStatus_t (*set)(Descriptor, Name, const void*, size_t)) {
  for (int number = 0; number < count; ++number) {
    const auto name = static_cast<Name>(number);
    size_t size = 0;
    const cublasStatus_t status = get(descriptor, name, nullptr, 0, &size);
    std::string line = compat::words(status, "size", size);
    if (status == CUBLAS_STATUS_SUCCESS && size <= 8) {
      uint64_t value[2]{};
      line += compat::words(", get", get(descriptor, name, value, size, nullptr));
      line += compat::words(", is", value[0], ", set", set(descriptor, name, value, size));
      line += compat::words(", set wider", set(descriptor, name, value, 2 * size));
      line += compat::words(", set null", set(descriptor, name, nullptr, size));
      line += compat::words(", get wider", get(descriptor, name, value, 2 * size, nullptr));
      line += compat::words(", get nothing", get(descriptor, name, nullptr, 0, nullptr));
    }
    compat::observe(compat::words("attribute", number), line);
  }
}

}  // namespace

COMPAT_CASE("descriptors/a layout") {
  cublasLtMatrixLayout_t layout = nullptr;
  OBSERVE(cublasLtMatrixLayoutCreate(&layout, CUDA_R_16F, 3, 4, 5));
  observe_attributes(layout, 9, cublasLtMatrixLayoutGetAttribute, cublasLtMatrixLayoutSetAttribute);
  OBSERVE(cublasLtMatrixLayoutDestroy(layout));
  OBSERVE(cublasLtMatrixLayoutCreate(&layout, CUDA_R_16F, 3, 4, 1));
  OBSERVE(cublasLtMatrixLayoutDestroy(nullptr));
  cublasLtMatrixLayoutOpaque_t on_stack;
  OBSERVE(cublasLtMatrixLayoutInit(&on_stack, CUDA_R_32F, 0, 0, 0));
  OBSERVE(cublasLtMatrixLayoutInit_internal(&on_stack, 8, CUDA_R_32F, 1, 1, 1));
}

COMPAT_CASE("descriptors/a product") {
  cublasLtMatmulDesc_t product = nullptr;
  OBSERVE(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  observe_attributes(product, 39, cublasLtMatmulDescGetAttribute, cublasLtMatmulDescSetAttribute);
  const int bad = 999;
  for (const auto name :
       {CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_MATMUL_DESC_POINTER_MODE})
    OBSERVE(cublasLtMatmulDescSetAttribute(product, name, &bad, sizeof bad));
  OBSERVE(cublasLtMatmulDescDestroy(product));
  OBSERVE(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_64F, CUDA_R_16F));
}

COMPAT_CASE("descriptors/a preference and a transform") {
  cublasLtMatmulPreference_t preference = nullptr;
  OBSERVE(cublasLtMatmulPreferenceCreate(&preference));
  observe_attributes(preference, 13, cublasLtMatmulPreferenceGetAttribute,
                     cublasLtMatmulPreferenceSetAttribute);
  OBSERVE(cublasLtMatmulPreferenceDestroy(preference));
  cublasLtMatrixTransformDesc_t transform = nullptr;
  OBSERVE(cublasLtMatrixTransformDescCreate(&transform, CUDA_R_64F));
  observe_attributes(transform, 5, cublasLtMatrixTransformDescGetAttribute,
                     cublasLtMatrixTransformDescSetAttribute);
  OBSERVE(cublasLtMatrixTransformDescDestroy(transform));
  OBSERVE(cublasLtGetVersion() / 10000);
  OBSERVE(cublasLtGetStatusName(CUBLAS_STATUS_INVALID_VALUE));
  OBSERVE(cublasLtGetStatusString(CUBLAS_STATUS_NOT_SUPPORTED));
}
