// SpMV, SpMM and SDDMM: the products that have dense operands. Every algorithm is the same one here.
#include "cpu_libraries/sparse/elements.hpp"
#include "cpu_libraries/sparse/pattern.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

namespace {

// C = alpha A B + beta C, where A is sparse. A vector is a matrix of one column.
struct Spmm {
  // How many columns share one pass over A.
  static constexpr int64_t panel_width = 32;

  cudaDataType compute;
  SparseMatrix a;
  bool conjugates_a;
  DenseMatrix b;
  bool conjugates_b;
  DenseMatrix c;
  Scalar alpha;
  Scalar beta;

  template <typename T>
  void solve(const Device& device) const {
    const T by = alpha.get<T>(device);
    const T kept = beta.get<T>(device);
    for (int index = 0; index < c.batch; ++index) {
      const DenseElements right{device, "the dense factor", Use::read, member(b, index)};
      const DenseElements result{device, "the result", output_use(kept), member(c, index)};
      for (int64_t first = 0; first < c.columns; first += panel_width) {
        const int64_t width = std::min(panel_width, c.columns - first);
        const std::vector<T> sums =
            multiply(device, member(a, index), right.panel<T>(first, width, conjugates_b), width);
        for (int64_t i = 0; i < c.rows; ++i)
          for (int64_t j = 0; j < width; ++j)
            result.blend(result.position(i, first + j), by, sums[i * width + j], kept);
      }
    }
  }

  template <typename T>
  [[nodiscard]] std::vector<T> multiply(const Device& device, const SparseMatrix& left,
                                        const std::vector<T>& panel, int64_t width) const {
    const Elements values{device, "A's values", Use::read, left.values, left.nnz};
    std::vector<T> sums(left.rows * width);
    for_each_element(device, left, [&](int64_t i, int64_t k, int64_t at) {
      const T value = values.get<T>(at, conjugates_a);
      for (int64_t j = 0; j < width; ++j) sums[i * width + j] += value * panel[k * width + j];
    });
    return sums;
  }
};

// A sparse matrix may also be real where the rest are complex, or float where they are double.
bool is_narrower(cudaDataType type, cudaDataType compute) {
  if (type == CUDA_R_32F) return compute == CUDA_R_64F || compute == CUDA_C_32F;
  return type == CUDA_R_64F && compute == CUDA_C_64F;
}

Spmm spmm(cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b, const void* alpha,
          const SparseMatrix& a, const DenseMatrix& b, const void* beta, const DenseMatrix& c,
          cudaDataType compute) {
  check_product(applied(op_a, a), applied(op_b, b), c);
  require(a.batch == c.batch && b.batch == c.batch, invalid_value, "the operands' batches differ");
  check_types(is_narrower(a.values.type, compute) ? a.values.type : compute, {a});
  check_types(compute, {}, {b, c});
  return {compute,
          applied(op_a, a),
          conjugates(op_a, compute),
          applied(op_b, b),
          conjugates(op_b, compute),
          c,
          scalar("alpha", handle, alpha, compute),
          scalar("beta", handle, beta, compute)};
}

Spmm spmv(cusparseHandle_t handle, cusparseOperation_t op, const void* alpha, cusparseConstSpMatDescr_t a,
          cusparseConstDnVecDescr_t x, const void* beta, cusparseConstDnVecDescr_t y, cudaDataType compute) {
  return spmm(handle, op, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, required(a), as_column(x), beta,
              as_column(y), compute);
}

// C = alpha A B + beta C, only where the sparse C has elements.
struct Sddmm {
  cudaDataType compute;
  DenseMatrix a;
  bool conjugates_a;
  DenseMatrix b;
  bool conjugates_b;
  SparseMatrix c;
  Scalar alpha;
  Scalar beta;

  template <typename T>
  void solve(const Device& device) const {
    const T by = alpha.get<T>(device);
    const T kept = beta.get<T>(device);
    const int64_t depth = a.columns;
    for (int index = 0; index < c.batch; ++index) {
      const std::vector<T> rows =
          DenseElements{device, "A", Use::read, member(a, index)}.panel<T>(0, depth, conjugates_a);
      const std::vector<T> columns =
          DenseElements{device, "B", Use::read, transposed(member(b, index))}.panel<T>(0, depth,
                                                                                       conjugates_b);
      const SparseMatrix result = member(c, index);
      const Elements values{device, "C's values", output_use(kept), result.values, result.nnz};
      for_each_element(device, result, [&](int64_t i, int64_t j, int64_t at) {
        T sum{};
        for (int64_t k = 0; k < depth; ++k) sum += rows[i * depth + k] * columns[j * depth + k];
        values.blend(at, by, sum, kept);
      });
    }
  }
};

Sddmm sddmm(cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b, const void* alpha,
            const DenseMatrix& a, const DenseMatrix& b, const void* beta, const SparseMatrix& c,
            cudaDataType compute) {
  check_product(applied(op_a, a), applied(op_b, b), c);
  check_types(compute, {c}, {a, b});
  return {compute,
          applied(op_a, a),
          conjugates(op_a, compute),
          applied(op_b, b),
          conjugates(op_b, compute),
          c,
          scalar("alpha", handle, alpha, compute),
          scalar("beta", handle, beta, compute)};
}

}  // namespace

extern "C" {

// A product's three functions take the same arguments but for the last. All check them, and the last one
// computes.
#define PRODUCT(Name, problem, ...)                                                           \
  BUFFER_SIZE_OF(Name, problem, __VA_ARGS__)                                                  \
  cusparseStatus_t cusparse##Name##_preprocess(cusparseHandle_t handle, __VA_ARGS__, void*) { \
    return enter([&] { problem; });                                                           \
  }                                                                                           \
  cusparseStatus_t cusparse##Name(cusparseHandle_t handle, __VA_ARGS__, void*) {              \
    return enter([&] { submit(handle, problem); });                                           \
  }

PRODUCT(SpMV, spmv(handle, opA, alpha, matA, vecX, beta, vecY, computeType), cusparseOperation_t opA,
        const void* alpha, cusparseConstSpMatDescr_t matA, cusparseConstDnVecDescr_t vecX, const void* beta,
        cusparseDnVecDescr_t vecY, cudaDataType computeType, cusparseSpMVAlg_t)

PRODUCT(SpMM,
        spmm(handle, opA, opB, alpha, required(matA), required(matB), beta, required(matC), computeType),
        cusparseOperation_t opA, cusparseOperation_t opB, const void* alpha, cusparseConstSpMatDescr_t matA,
        cusparseConstDnMatDescr_t matB, const void* beta, cusparseDnMatDescr_t matC, cudaDataType computeType,
        cusparseSpMMAlg_t)

PRODUCT(SDDMM,
        sddmm(handle, opA, opB, alpha, required(matA), required(matB), beta, required(matC), computeType),
        cusparseOperation_t opA, cusparseOperation_t opB, const void* alpha, cusparseConstDnMatDescr_t matA,
        cusparseConstDnMatDescr_t matB, const void* beta, cusparseSpMatDescr_t matC, cudaDataType computeType,
        cusparseSDDMMAlg_t)

}  // extern "C"
