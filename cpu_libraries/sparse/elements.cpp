#include "cpu_libraries/sparse/elements.hpp"

namespace opencudart::libraries::sparse {
void check_readable(const IndexArray& indices, const ValueArray& values) {
  require(size_of(indices.type) != 0, not_supported, "an index has neither 32 nor 64 bits");
  if (size_of(values.type) == 0 || values.type == CUDA_C_8I)
    unsupported(fmt::format("data type {}", static_cast<int>(values.type)));
}

void check_types(cudaDataType compute, std::initializer_list<SparseMatrix> sparse,
                 std::initializer_list<DenseMatrix> dense) {
  if (!is_working_type(compute))
    unsupported(fmt::format("computing in data type {}", static_cast<int>(compute)));
  const auto check_type = [compute](cudaDataType type) {
    const bool is_half = type == CUDA_R_16F || type == CUDA_R_16BF;
    require(compute == (is_half ? CUDA_R_32F : type), not_supported,
            "data type {} is not computed with in data type {}", static_cast<int>(type),
            static_cast<int>(compute));
  };
  for (const SparseMatrix& a : sparse) {
    check_readable(a.inner, a.values);
    check_type(a.values.type);
  }
  for (const DenseMatrix& a : dense) check_type(a.values.type);
}

bool conjugates(cusparseOperation_t operation, cudaDataType compute) {
  if (operation != CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE) return false;
  require(has_two_parts(compute), invalid_value, "a real matrix is conjugated");
  return true;
}

DenseElements::DenseElements(const Device& device, const char* name, Use use, const DenseMatrix& a)
    : Elements{device,
               name,
               use,
               a.values,
               a.order == CUSPARSE_ORDER_COL ? a.rows : a.columns,
               a.order == CUSPARSE_ORDER_COL ? a.columns : a.rows,
               a.ld},
      rows_(a.rows),
      row_step_(a.order == CUSPARSE_ORDER_COL ? 1 : a.ld),
      column_step_(a.order == CUSPARSE_ORDER_COL ? a.ld : 1) {}

}  // namespace opencudart::libraries::sparse
