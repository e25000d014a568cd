#include "cpu_libraries/blaslt/layouts.hpp"

#include "cpu_libraries/blas/core/dense.hpp"

namespace opencudart::libraries::blas {

cudaDataType known_type(int type) {
  require(type >= 0 && type <= CUDA_R_4F_E2M1, CUBLAS_STATUS_INVALID_VALUE, "{} is not a type", type);
  if (type >= CUDA_R_8F_E4M3) unsupported("a floating-point type of 8 bits or fewer");
  const auto named = static_cast<cudaDataType>(type);
  require(size_of(named) != 0, CUBLAS_STATUS_NOT_SUPPORTED, "cuBLASLt does not take type {}", type);
  return named;
}

Operand::Operand(const char* name, const void* first, const Layout& layout, int operation)
    : stored{name,
             {first, known_type(layout.type), layout.batch_stride},
             static_cast<int64_t>(layout.rows),
             static_cast<int64_t>(layout.columns),
             layout.ld},
      is_transposed((operation == CUBLAS_OP_T || operation == CUBLAS_OP_C) !=
                    (layout.order == CUBLASLT_ORDER_ROW)),
      is_conjugated(has_two_parts(type()) && operation >= CUBLAS_OP_C) {
  require(operation >= CUBLAS_OP_N && operation <= CUBLAS_OP_CONJG, CUBLAS_STATUS_INVALID_VALUE,
          "{} is not an operation", operation);
  require(layout.order >= CUBLASLT_ORDER_COL && layout.order <= CUBLASLT_ORDER_COL32_2R_4R4,
          CUBLAS_STATUS_INVALID_VALUE, "{} is not an order", layout.order);
  if (layout.order > CUBLASLT_ORDER_ROW) unsupported("a tiled order");
  if (layout.plane_offset != 0) unsupported("a planar complex matrix");
  if (layout.ld < 0) unsupported("a negative leading dimension");
  if (layout.order == CUBLASLT_ORDER_ROW) std::swap(stored.rows, stored.columns);
  require(stored.rows >= 0 && stored.columns >= 0 && stored.ld >= stored.rows, CUBLAS_STATUS_INVALID_VALUE,
          "{} is {} by {}, with a leading dimension of {}", name, layout.rows, layout.columns, layout.ld);
  require(layout.batch_count >= 0, CUBLAS_STATUS_INVALID_VALUE, "{} has a batch of {}", name,
          layout.batch_count);
  require_32_bits({stored.columns, stored.ld});
  stored.first.is_list = layout.batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY;
}

}  // namespace opencudart::libraries::blas
