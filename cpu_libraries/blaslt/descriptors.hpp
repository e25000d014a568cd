// What cuBLASLt's descriptors hold. A program may keep one on its stack and copy it, so each is plain data
// that fits the header's opaque type.
#pragma once

#include <cublasLt.h>

#include <cstring>

#include "cpu_libraries/common/call.hpp"

namespace opencudart::libraries::blas {

// The setters check only a value's size, so an enumeration is an integer here until a product checks it.
struct Layout {
  using Opaque = cublasLtMatrixLayoutOpaque_t;

  int32_t type;
  uint64_t rows;
  uint64_t columns;
  int64_t ld;
  int64_t batch_stride = 0;
  int64_t plane_offset = 0;
  int32_t order = CUBLASLT_ORDER_COL;
  int32_t batch_count = 1;
  int32_t batch_mode = CUBLASLT_BATCH_MODE_STRIDED;
};

inline constexpr int32_t default_type = -1;

struct MatmulDescriptor {
  using Opaque = cublasLtMatmulDescOpaque_t;

  int32_t compute_type;
  int32_t scale_type;
  int32_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  int32_t transa = CUBLAS_OP_N;
  int32_t transb = CUBLAS_OP_N;
  int32_t transc = CUBLAS_OP_N;
  int32_t fill_mode = CUBLAS_FILL_MODE_FULL;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  void* bias = nullptr;
  int64_t bias_stride = 0;
  void* aux = nullptr;
  int64_t aux_ld = 0;
  int64_t aux_stride = 0;
  int64_t alpha_stride = 0;
  int32_t bias_type = default_type;
  int32_t aux_type = default_type;

  // These are for types of 8 bits and fewer.
  struct Scaling {
    void *a, *b, *c, *d, *aux, *d_out, *d_amax, *aux_amax;
    int32_t a_mode, b_mode, c_mode, d_mode, aux_mode, d_out_mode;

    bool operator==(const Scaling&) const = default;
  } scaling{};

  // These choose among a GPU's kernels.
  int32_t sm_count_target = 0;
  int32_t unnamed = 0;
  int8_t fast_accumulation = 0;
  void* emulation = nullptr;
};

struct TransformDescriptor {
  using Opaque = cublasLtMatrixTransformDescOpaque_t;

  int32_t scale_type;
  int32_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  int32_t transa = CUBLAS_OP_N;
  int32_t transb = CUBLAS_OP_N;
};

// Our one algorithm meets every preference.
struct Preference {
  using Opaque = cublasLtMatmulPreferenceOpaque_t;

  uint32_t search_mode = CUBLASLT_SEARCH_BEST_FIT;
  uint32_t reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK;
  uint64_t workspace_size = 0;
  uint32_t a_alignment = 256;
  uint32_t b_alignment = 256;
  uint32_t c_alignment = 256;
  uint32_t d_alignment = 256;
  float waves = 0;
  uint64_t implementations = UINT64_MAX;
};

template <typename Contents>
Contents unpack(const char* name, const typename Contents::Opaque* opaque) {
  require(opaque != nullptr, CUBLAS_STATUS_INVALID_VALUE, "{} is null", name);
  Contents contents{};
  std::memcpy(static_cast<void*>(&contents), opaque, sizeof contents);
  return contents;
}

template <typename Contents>
typename Contents::Opaque pack(const Contents& contents) {
  typename Contents::Opaque opaque{};
  static_assert(sizeof contents <= sizeof opaque && std::is_trivially_copyable_v<Contents>);
  std::memcpy(&opaque, &contents, sizeof contents);
  return opaque;
}

// A handle holds nothing. Programs may pass one of cuBLAS's in its place.
inline void require_handle(cublasLtHandle_t handle) {
  require(handle != nullptr, CUBLAS_STATUS_NOT_INITIALIZED, "the handle is null");
}

}  // namespace opencudart::libraries::blas
