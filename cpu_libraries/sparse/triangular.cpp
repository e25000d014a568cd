// SpSV and SpSM: systems whose matrix is a triangle of a sparse one.
#include "cpu_libraries/sparse/elements.hpp"
#include "cpu_libraries/sparse/pattern.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

// Substitution needs no analysis, so these hold nothing.
struct cusparseSpSVDescr {};
struct cusparseSpSMDescr {};

namespace {

// Solves A C = alpha B. B is read before C is written, so they may be the same memory.
struct Spsm {
  cudaDataType compute;
  SparseMatrix a;
  bool conjugates_a;
  DenseMatrix b;
  bool conjugates_b;
  DenseMatrix c;
  Scalar alpha;

  template <typename T>
  void solve(const Device& device) const {
    const int64_t width = c.columns;
    const T by = alpha.get<T>(device);
    std::vector<T> x =
        DenseElements{device, "the right-hand side", Use::read, b}.panel<T>(0, width, conjugates_b);
    for (T& value : x) value *= by;
    const DenseElements result{device, "the result", Use::write, c};
    const Elements values{device, "A's values", Use::read, a.values, a.nnz};
    const Rows rows{device, a};
    const bool is_lower = a.fill == CUSPARSE_FILL_MODE_LOWER;
    for (int64_t step = 0; step < a.rows; ++step) {
      const int64_t i = is_lower ? step : a.rows - 1 - step;
      T diagonal{};
      for (int64_t at = rows.offsets[i]; at < rows.offsets[i + 1]; ++at) {
        const int64_t k = rows.columns[at];
        const T value = values.get<T>(rows.positions[at], conjugates_a);
        if (k == i) {
          diagonal += value;
        } else if ((k < i) == is_lower) {
          for (int64_t j = 0; j < width; ++j) x[i * width + j] -= value * x[k * width + j];
        }
      }
      for (int64_t j = 0; j < width; ++j) {
        if (a.diagonal == CUSPARSE_DIAG_TYPE_NON_UNIT) x[i * width + j] /= diagonal;
        result.set(result.position(i, j), x[i * width + j]);
      }
    }
  }
};

Spsm spsm(cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b, const void* alpha,
          const SparseMatrix& a, const DenseMatrix& b, const DenseMatrix& c, cudaDataType compute) {
  require(a.rows == a.columns, invalid_value, "A is {} by {}", a.rows, a.columns);
  check_product(a, applied(op_b, b), c);
  require(c.batch == 1, not_supported, "the operands are batches");
  check_types(compute, {a}, {b, c});
  return {compute,
          applied(op_a, a),
          conjugates(op_a, compute),
          applied(op_b, b),
          conjugates(op_b, compute),
          c,
          scalar("alpha", handle, alpha, compute)};
}

}  // namespace

extern "C" {

// A system's three steps take the same arguments but for the last. All check them, and the last one computes.
#define SYSTEM(Name, problem, ...)                                                          \
  cusparseStatus_t cusparse##Name##_createDescr(cusparse##Name##Descr_t* descr) {           \
    return enter([&] { create(descr, {}); });                                               \
  }                                                                                         \
  cusparseStatus_t cusparse##Name##_destroyDescr(cusparse##Name##Descr_t descr) {           \
    return enter([&] { delete descr; });                                                    \
  }                                                                                         \
  BUFFER_SIZE_OF(Name, problem, __VA_ARGS__)                                                \
  cusparseStatus_t cusparse##Name##_analysis(cusparseHandle_t handle, __VA_ARGS__, void*) { \
    return enter([&] { problem; });                                                         \
  }                                                                                         \
  cusparseStatus_t cusparse##Name##_solve(cusparseHandle_t handle, __VA_ARGS__) {           \
    return enter([&] { submit(handle, problem); });                                         \
  }

SYSTEM(SpSV,
       spsm(handle, opA, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, required(matA), as_column(vecX),
            as_column(vecY), computeType),
       cusparseOperation_t opA, const void* alpha, cusparseConstSpMatDescr_t matA,
       cusparseConstDnVecDescr_t vecX, cusparseDnVecDescr_t vecY, cudaDataType computeType, cusparseSpSVAlg_t,
       cusparseSpSVDescr_t)

SYSTEM(SpSM, spsm(handle, opA, opB, alpha, required(matA), required(matB), required(matC), computeType),
       cusparseOperation_t opA, cusparseOperation_t opB, const void* alpha, cusparseConstSpMatDescr_t matA,
       cusparseConstDnMatDescr_t matB, cusparseDnMatDescr_t matC, cudaDataType computeType, cusparseSpSMAlg_t,
       cusparseSpSMDescr_t)

}  // extern "C"
