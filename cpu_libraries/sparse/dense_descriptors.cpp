// The descriptors of dense vectors and matrices.
#include "cpu_libraries/sparse/descriptors.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

namespace {

cusparseDnVecDescr dense_vector(int64_t size, const ValueArray& values) {
  check_sizes({size});
  return {size, values};
}

DenseMatrix dense_matrix(int64_t rows, int64_t columns, int64_t ld, const ValueArray& values,
                         cusparseOrder_t order) {
  check_sizes({rows, columns, ld});
  require(order == CUSPARSE_ORDER_COL || order == CUSPARSE_ORDER_ROW, invalid_value,
          "there is no such order");
  require(ld >= (order == CUSPARSE_ORDER_COL ? rows : columns), invalid_value, "ld, {}, is less than a line",
          ld);
  return {rows, columns, ld, values, order};
}

}  // namespace

extern "C" {

// Each function has a second form, for descriptors of constant data.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define DENSE(Const, Void)                                                                                  \
  cusparseStatus_t cusparseCreate##Const##DnVec(cusparse##Const##DnVecDescr_t* descr, int64_t size,         \
                                                Void* values, cudaDataType valueType) {                     \
    return enter([&] { create(descr, dense_vector(size, {values, valueType})); });                          \
  }                                                                                                         \
  cusparseStatus_t cusparse##Const##DnVecGet(cusparse##Const##DnVecDescr_t descr, int64_t* size,            \
                                             Void** values, cudaDataType* valueType) {                      \
    return enter([&] {                                                                                      \
      required(size) = required(descr).size;                                                                \
      give(values, descr->values.first);                                                                    \
      required(valueType) = descr->values.type;                                                             \
    });                                                                                                     \
  }                                                                                                         \
  cusparseStatus_t cusparse##Const##DnVecGetValues(cusparse##Const##DnVecDescr_t descr, Void** values) {    \
    return enter([&] { give(values, required(descr).values.first); });                                      \
  }                                                                                                         \
  cusparseStatus_t cusparseCreate##Const##DnMat(cusparse##Const##DnMatDescr_t* descr, int64_t rows,         \
                                                int64_t cols, int64_t ld, Void* values,                     \
                                                cudaDataType valueType, cusparseOrder_t order) {            \
    return enter([&] { create(descr, dense_matrix(rows, cols, ld, {values, valueType}, order)); });         \
  }                                                                                                         \
  cusparseStatus_t cusparse##Const##DnMatGet(cusparse##Const##DnMatDescr_t descr, int64_t* rows,            \
                                             int64_t* cols, int64_t* ld, Void** values, cudaDataType* type, \
                                             cusparseOrder_t* order) {                                      \
    return enter([&] {                                                                                      \
      required(rows) = required(descr).rows;                                                                \
      required(cols) = descr->columns;                                                                      \
      required(ld) = descr->ld;                                                                             \
      give(values, descr->values.first);                                                                    \
      required(type) = descr->values.type;                                                                  \
      required(order) = descr->order;                                                                       \
    });                                                                                                     \
  }                                                                                                         \
  cusparseStatus_t cusparse##Const##DnMatGetValues(cusparse##Const##DnMatDescr_t descr, Void** values) {    \
    return enter([&] { give(values, required(descr).values.first); });                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
DENSE(, void)
DENSE(Const, const void)

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t descr) {
  return enter([&] { delete descr; });
}

cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t descr, void* values) {
  return enter([&] { required(descr).values.first = values; });
}

cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t descr) {
  return enter([&] { delete descr; });
}

cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t descr, void* values) {
  return enter([&] { required(descr).values.first = values; });
}

cusparseStatus_t cusparseDnMatSetStridedBatch(cusparseDnMatDescr_t descr, int batchCount,
                                              int64_t batchStride) {
  return enter([&] {
    require(batchCount > 0, invalid_value, "the batch has {} matrices", batchCount);
    check_sizes({batchStride});
    required(descr).batch = batchCount;
    descr->values.stride = batchStride;
  });
}

cusparseStatus_t cusparseDnMatGetStridedBatch(cusparseConstDnMatDescr_t descr, int* batchCount,
                                              int64_t* batchStride) {
  return enter([&] {
    required(batchCount) = required(descr).batch;
    required(batchStride) = descr->values.stride;
  });
}

}  // extern "C"
