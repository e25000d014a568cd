// Conversions among the sparse formats, and to and from dense matrices.
#include <numeric>

#include "cpu_libraries/sparse/elements.hpp"
#include "cpu_libraries/sparse/pattern.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

namespace {

void check_alike(const SparseMatrix& a, const DenseMatrix& b) {
  require(a.rows == b.rows && a.columns == b.columns, invalid_value, "the matrices' shapes differ");
  require(a.values.type == b.values.type, not_supported, "the matrices' types differ");
  require(a.batch == 1 && b.batch == 1, not_supported, "an operand is a batch");
  check_readable(a.inner, a.values);
}

// Where a dense matrix is not zero, by rows or, for CSC, by columns.
struct Nonzeros : Pattern {
  DenseElements elements;

  Nonzeros(const Device& device, const DenseMatrix& a, bool by_columns)
      : Nonzeros{device, by_columns ? transposed(a) : a} {}
  Nonzeros(const Device& device, const DenseMatrix& a) : elements(device, "A", Use::read, a) {
    for (int64_t i = 0; i < a.rows; ++i) {
      for (int64_t j = 0; j < a.columns; ++j)
        if (!elements.is_zero(elements.position(i, j))) columns.push_back(j);
      offsets.push_back(std::ssize(columns));
    }
  }
};

void count_nonzeros(cusparseHandle_t handle, cusparseDirection_t direction, const DenseMatrix& a,
                    int* per_line, int* total) {
  check_sizes({a.rows, a.columns});
  require(a.ld >= a.rows, invalid_value, "lda, {}, is less than m", a.ld);
  const bool by_columns = named(direction, CUSPARSE_DIRECTION_COLUMN) == CUSPARSE_DIRECTION_COLUMN;
  const cusparseContext& it = required(handle);
  launch_count(it.stream, total, it.has_scalars_on_device, [=](const Device& device) {
    const Nonzeros found{device, a, by_columns};
    int64_t line = 0;
    for (int& count : device.array("nnzPerRowCol", Use::write, per_line, by_columns ? a.columns : a.rows))
      count = static_cast<int>(found.row(line++).size());
    return std::ssize(found.columns);
  });
}

}  // namespace

extern "C" {

cusparseStatus_t cusparseSparseToDense_bufferSize(cusparseHandle_t handle, cusparseConstSpMatDescr_t matA,
                                                  cusparseDnMatDescr_t matB, cusparseSparseToDenseAlg_t,
                                                  size_t* bufferSize) {
  return enter([&] {
    check_alike(required(matA), required(matB));
    size_buffer(handle, bufferSize);
  });
}

cusparseStatus_t cusparseSparseToDense(cusparseHandle_t handle, cusparseConstSpMatDescr_t matA,
                                       cusparseDnMatDescr_t matB, cusparseSparseToDenseAlg_t, void*) {
  return enter([&] {
    check_alike(required(matA), required(matB));
    const bool is_turned = matB->order == CUSPARSE_ORDER_COL;
    launch(required(handle).stream, [a = is_turned ? transposed(*matA) : *matA,
                                     b = is_turned ? transposed(*matB) : *matB](const Device& device) {
      const Elements values{device, "A's values", Use::read, a.values, a.nnz};
      const DenseElements result{device, "B", Use::write, b};
      for (int64_t i = 0; i < b.rows && b.columns > 0; ++i) result.clear(result.position(i, 0), b.columns);
      for_each_element(device, a, [&](int64_t i, int64_t j, int64_t at) {
        result.copy(result.position(i, j), values, at);
      });
    });
  });
}

cusparseStatus_t cusparseDenseToSparse_bufferSize(cusparseHandle_t handle, cusparseConstDnMatDescr_t matA,
                                                  cusparseSpMatDescr_t matB, cusparseDenseToSparseAlg_t,
                                                  size_t* bufferSize) {
  return enter([&] {
    check_alike(required(matB), required(matA));
    size_buffer(handle, bufferSize);
  });
}

cusparseStatus_t cusparseDenseToSparse_analysis(cusparseHandle_t handle, cusparseConstDnMatDescr_t matA,
                                                cusparseSpMatDescr_t matB, cusparseDenseToSparseAlg_t,
                                                void*) {
  return enter([&] {
    check_alike(required(matB), required(matA));
    launch_count(required(handle).stream, &matB->nnz, false, [a = *matA, b = *matB](const Device& device) {
      const Nonzeros found{device, a, b.format == CUSPARSE_FORMAT_CSC};
      if (b.format != CUSPARSE_FORMAT_COO && b.outer.first != nullptr) found.store_offsets(device, b);
      return std::ssize(found.columns);
    });
  });
}

cusparseStatus_t cusparseDenseToSparse_convert(cusparseHandle_t handle, cusparseConstDnMatDescr_t matA,
                                               cusparseSpMatDescr_t matB, cusparseDenseToSparseAlg_t, void*) {
  return enter([&] {
    check_alike(required(matB), required(matA));
    launch(required(handle).stream, [a = *matA, b = *matB](const Device& device) {
      const Nonzeros found{device, a, b.format == CUSPARSE_FORMAT_CSC};
      found.store(device, b);
      const Elements values{device, "B's values", Use::write, b.values, std::ssize(found.columns)};
      int64_t at = 0;
      for (int64_t i = 0; i + 1 < std::ssize(found.offsets); ++i)
        for (const int64_t j : found.row(i)) values.copy(at++, found.elements, found.elements.position(i, j));
    });
  });
}

#define NNZ(X, T, type)                                                                                 \
  cusparseStatus_t cusparse##X##nnz(cusparseHandle_t handle, cusparseDirection_t dirA, int m, int n,    \
                                    cusparseMatDescr_t descrA, const T* A, int lda, int* nnzPerRowCol,  \
                                    int* nnzTotal) {                                                    \
    return enter([&] {                                                                                  \
      base_of_general(descrA);                                                                          \
      count_nonzeros(handle, dirA, {m, n, lda, {A, type}, CUSPARSE_ORDER_COL}, nnzPerRowCol, nnzTotal); \
    });                                                                                                 \
  }
FOR_EACH_TYPE(NNZ)

cusparseStatus_t cusparseCsr2cscEx2_bufferSize(cusparseHandle_t handle, int m, int n, int nnz, const void*,
                                               const int*, const int*, void*, int*, int*, cudaDataType,
                                               cusparseAction_t, cusparseIndexBase_t, cusparseCsr2CscAlg_t,
                                               size_t* bufferSize) {
  return enter([&] {
    check_sizes({m, n, nnz});
    size_buffer(handle, bufferSize);
  });
}

cusparseStatus_t cusparseCsr2cscEx2(cusparseHandle_t handle, int m, int n, int nnz, const void* csrVal,
                                    const int* csrRowPtr, const int* csrColInd, void* cscVal, int* cscColPtr,
                                    int* cscRowInd, cudaDataType valType, cusparseAction_t copyValues,
                                    cusparseIndexBase_t idxBase, cusparseCsr2CscAlg_t, void*) {
  return enter([&] {
    const bool has_values = named(copyValues, CUSPARSE_ACTION_NUMERIC) == CUSPARSE_ACTION_NUMERIC;

    const SparseMatrix from = legacy_csr(m, n, nnz, csrRowPtr, csrColInd, idxBase, {csrVal, valType});
    const SparseMatrix to = legacy_csr(n, m, nnz, cscColPtr, cscRowInd, idxBase, {cscVal, valType});
    if (has_values) check_readable(from.inner, from.values);
    launch(required(handle).stream, [=](const Device& device) {
      const Rows columns{device, transposed(from)};
      columns.store(device, to);
      if (!has_values) return;
      const Elements source{device, "csrVal", Use::read, from.values, nnz};
      const Elements result{device, "cscVal", Use::write, to.values, nnz};
      for (int64_t at = 0; at < std::ssize(columns.positions); ++at)
        result.copy(at, source, columns.positions[at]);
    });
  });
}

cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int* cooRowInd, int nnz, int m,
                                  int* csrRowPtr, cusparseIndexBase_t idxBase) {
  return enter([&] {
    launch(required(handle).stream,
           [=, to = legacy_csr(m, 0, nnz, csrRowPtr, nullptr, idxBase)](const Device& device) {
             const Indices rows{device, "cooRowInd", Use::read, {cooRowInd}, nnz, idxBase};
             Pattern counted{std::vector<int64_t>(to.rows + 1)};
             for (int at = 0; at < nnz; ++at) ++counted.offsets[rows.get(at, m) + 1];
             std::partial_sum(counted.offsets.begin(), counted.offsets.end(), counted.offsets.begin());
             counted.store_offsets(device, to);
           });
  });
}

cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int* csrRowPtr, int nnz, int m,
                                  int* cooRowInd, cusparseIndexBase_t idxBase) {
  return enter([&] {
    launch(required(handle).stream,
           [=, from = legacy_csr(m, 0, nnz, csrRowPtr, nullptr, idxBase)](const Device& device) {
             const Indices rows{device, "cooRowInd", Use::write, {cooRowInd}, nnz, idxBase};
             for_each_line(device, from, [&](int64_t row, int64_t begin, int64_t end) {
               for (int64_t at = begin; at < end; ++at) rows.set(at, row);
             });
           });
  });
}

}  // extern "C"
