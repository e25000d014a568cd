#include "cpu_libraries/sparse/descriptors.hpp"

#include "cpu_libraries/sparse/elements.hpp"

namespace opencudart::libraries::sparse {
namespace {

// A wild stride gives a wild address, which is reported when it is located.
template <typename Array>
void advance(Array& array, int index) {
  array.first = reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(array.first) +
                                              size_of(array.type) * array.stride * index);
}

}  // namespace

void check_sizes(std::initializer_list<int64_t> sizes) {
  for (const int64_t size : sizes)
    require(size >= 0 && size < INT64_MAX, invalid_value, "a size is {}", size);
}

void check_fits(const IndexArray& indices, int64_t largest) {
  require(indices.type >= CUSPARSE_INDEX_16U && indices.type <= CUSPARSE_INDEX_64I, invalid_value,
          "there is no such type of index");
  require(indices.type == CUSPARSE_INDEX_64I || largest <= INT32_MAX, invalid_value,
          "{} does not fit in an index", largest);
}

SparseMatrix transposed(SparseMatrix a) {
  std::swap(a.rows, a.columns);
  if (a.format == CUSPARSE_FORMAT_COO) {
    std::swap(a.outer, a.inner);
  } else {
    a.format = a.format == CUSPARSE_FORMAT_CSR ? CUSPARSE_FORMAT_CSC : CUSPARSE_FORMAT_CSR;
  }
  a.fill = a.fill == CUSPARSE_FILL_MODE_LOWER ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
  return a;
}

DenseMatrix transposed(DenseMatrix a) {
  std::swap(a.rows, a.columns);
  a.order = a.order == CUSPARSE_ORDER_COL ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
  return a;
}

SparseMatrix member(SparseMatrix a, int index) {
  if (a.batch == 1) return a;
  advance(a.outer, index);
  advance(a.inner, index);
  advance(a.values, index);
  return a;
}

DenseMatrix member(DenseMatrix a, int index) {
  if (a.batch > 1) advance(a.values, index);
  return a;
}

DenseMatrix as_column(cusparseConstDnVecDescr_t vector) {
  const auto& [size, values] = required(vector);
  return {size, 1, size, values, CUSPARSE_ORDER_COL};
}

SparseMatrix legacy_csr(int rows, int columns, int nnz, const int* offsets, const int* indices,
                        cusparseIndexBase_t base, ValueArray values) {
  check_sizes({rows, columns, nnz});
  return {CUSPARSE_FORMAT_CSR, rows,      columns, nnz,
          {offsets},           {indices}, values,  named(base, CUSPARSE_INDEX_BASE_ONE)};
}

cusparseIndexBase_t base_of_general(const cusparseMatDescr* descriptor) {
  require(required(descriptor).kind == CUSPARSE_MATRIX_TYPE_GENERAL,
          CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED, "the matrix's type is not general");
  return descriptor->base;
}

}  // namespace opencudart::libraries::sparse
