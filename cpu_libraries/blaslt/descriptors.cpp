#include "cpu_libraries/blaslt/descriptors.hpp"

#include "cpu_libraries/blaslt/attributes.hpp"

namespace opencudart::libraries::blas {
namespace {

#define LAYOUT(name, member) ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_##name, Layout, member)
constexpr Attribute layout_attributes[] = {
    LAYOUT(TYPE, type),
    LAYOUT(ORDER, order),
    LAYOUT(ROWS, rows),
    LAYOUT(COLS, columns),
    LAYOUT(LD, ld),
    LAYOUT(BATCH_COUNT, batch_count),
    LAYOUT(STRIDED_BATCH_OFFSET, batch_stride),
    LAYOUT(PLANE_OFFSET, plane_offset),
    LAYOUT(BATCH_MODE, batch_mode),
};

#define MATMUL(name, member) ATTRIBUTE(CUBLASLT_MATMUL_DESC_##name, MatmulDescriptor, member)
constexpr Attribute matmul_attributes[] = {
    MATMUL(COMPUTE_TYPE, compute_type),
    MATMUL(SCALE_TYPE, scale_type),
    MATMUL(POINTER_MODE, pointer_mode),
    MATMUL(TRANSA, transa),
    MATMUL(TRANSB, transb),
    MATMUL(TRANSC, transc),
    MATMUL(FILL_MODE, fill_mode),
    MATMUL(EPILOGUE, epilogue),
    MATMUL(BIAS_POINTER, bias),
    MATMUL(BIAS_BATCH_STRIDE, bias_stride),
    MATMUL(BIAS_DATA_TYPE, bias_type),
    MATMUL(EPILOGUE_AUX_POINTER, aux),
    MATMUL(EPILOGUE_AUX_LD, aux_ld),
    MATMUL(EPILOGUE_AUX_BATCH_STRIDE, aux_stride),
    MATMUL(EPILOGUE_AUX_DATA_TYPE, aux_type),
    MATMUL(ALPHA_VECTOR_BATCH_STRIDE, alpha_stride),
    MATMUL(A_SCALE_POINTER, scaling.a),
    MATMUL(B_SCALE_POINTER, scaling.b),
    MATMUL(C_SCALE_POINTER, scaling.c),
    MATMUL(D_SCALE_POINTER, scaling.d),
    MATMUL(EPILOGUE_AUX_SCALE_POINTER, scaling.aux),
    MATMUL(D_OUT_SCALE_POINTER, scaling.d_out),
    MATMUL(AMAX_D_POINTER, scaling.d_amax),
    MATMUL(EPILOGUE_AUX_AMAX_POINTER, scaling.aux_amax),
    MATMUL(A_SCALE_MODE, scaling.a_mode),
    MATMUL(B_SCALE_MODE, scaling.b_mode),
    MATMUL(C_SCALE_MODE, scaling.c_mode),
    MATMUL(D_SCALE_MODE, scaling.d_mode),
    MATMUL(EPILOGUE_AUX_SCALE_MODE, scaling.aux_mode),
    MATMUL(D_OUT_SCALE_MODE, scaling.d_out_mode),
    MATMUL(SM_COUNT_TARGET, sm_count_target),
    MATMUL(FAST_ACCUM, fast_accumulation),
    MATMUL(EMULATION_DESCRIPTOR, emulation),
    ATTRIBUTE(16, MatmulDescriptor, unnamed),  // NVIDIA's keeps it, though the header has no name for it.
};

#define TRANSFORM(name, member) ATTRIBUTE(CUBLASLT_MATRIX_TRANSFORM_DESC_##name, TransformDescriptor, member)
constexpr Attribute transform_attributes[] = {
    TRANSFORM(SCALE_TYPE, scale_type),
    TRANSFORM(POINTER_MODE, pointer_mode),
    TRANSFORM(TRANSA, transa),
    TRANSFORM(TRANSB, transb),
};

#define PREFERENCE(name, member) ATTRIBUTE(CUBLASLT_MATMUL_PREF_##name, Preference, member)
constexpr Attribute preference_attributes[] = {
    PREFERENCE(SEARCH_MODE, search_mode),
    PREFERENCE(MAX_WORKSPACE_BYTES, workspace_size),
    PREFERENCE(REDUCTION_SCHEME_MASK, reduction_schemes),
    PREFERENCE(MIN_ALIGNMENT_A_BYTES, a_alignment),
    PREFERENCE(MIN_ALIGNMENT_B_BYTES, b_alignment),
    PREFERENCE(MIN_ALIGNMENT_C_BYTES, c_alignment),
    PREFERENCE(MIN_ALIGNMENT_D_BYTES, d_alignment),
    PREFERENCE(MAX_WAVES_COUNT, waves),
    PREFERENCE(IMPL_MASK, implementations),
};

template <typename Contents>
void create(typename Contents::Opaque** place, const Contents& contents) {
  require(place != nullptr, CUBLAS_STATUS_INVALID_VALUE, "the descriptor's pointer is null");
  *place = new Contents::Opaque{pack(contents)};
}

template <typename Contents>
void initialize(typename Contents::Opaque* opaque, size_t size, const Contents& contents) {
  require(opaque != nullptr, CUBLAS_STATUS_INVALID_VALUE, "the descriptor is null");
  require(size >= sizeof contents, CUBLAS_STATUS_ALLOC_FAILED, "{} bytes are too few", size);
  std::memcpy(opaque, &contents, sizeof contents);
}

}  // namespace

// The five functions of a kind of descriptor. The last arguments are the parameters that `contents` is made
// from.
#define DESCRIPTOR(Kind, Name, table, contents, ...)                                                  \
  extern "C" cublasStatus_t cublasLt##Kind##Create(cublasLt##Kind##_t* descriptor __VA_OPT__(, )      \
                                                       __VA_ARGS__) {                                 \
    return enter([&] { create(descriptor, contents); });                                              \
  }                                                                                                   \
  extern "C" cublasStatus_t cublasLt##Kind##Init_internal(cublasLt##Kind##_t descriptor,              \
                                                          size_t size __VA_OPT__(, ) __VA_ARGS__) {   \
    return enter([&] { initialize(descriptor, size, contents); });                                    \
  }                                                                                                   \
  extern "C" cublasStatus_t cublasLt##Kind##Destroy(cublasLt##Kind##_t descriptor) {                  \
    return enter([&] { delete descriptor; });                                                         \
  }                                                                                                   \
  extern "C" cublasStatus_t cublasLt##Kind##SetAttribute(cublasLt##Kind##_t descriptor, Name attr,    \
                                                         const void* buf, size_t sizeInBytes) {       \
    return enter([&] { set_attribute(table, descriptor, attr, buf, sizeInBytes); });                  \
  }                                                                                                   \
  extern "C" cublasStatus_t cublasLt##Kind##GetAttribute(                                             \
      cublasLt##Kind##_t descriptor, Name attr, void* buf, size_t sizeInBytes, size_t* sizeWritten) { \
    return enter([&] { get_attribute(table, descriptor, attr, buf, sizeInBytes, sizeWritten); });     \
  }

DESCRIPTOR(MatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_attributes, (Layout{type, rows, cols, ld}),
           cudaDataType type, uint64_t rows, uint64_t cols, int64_t ld)
DESCRIPTOR(MatmulDesc, cublasLtMatmulDescAttributes_t, matmul_attributes,
           (MatmulDescriptor{computeType, scaleType}), cublasComputeType_t computeType,
           cudaDataType scaleType)
DESCRIPTOR(MatrixTransformDesc, cublasLtMatrixTransformDescAttributes_t, transform_attributes,
           TransformDescriptor{scaleType}, cudaDataType scaleType)
DESCRIPTOR(MatmulPreference, cublasLtMatmulPreferenceAttributes_t, preference_attributes, Preference{})

}  // namespace opencudart::libraries::blas
