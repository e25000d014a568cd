// The descriptors of CSR, CSC and COO matrices.
#include "cpu_libraries/sparse/descriptors.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

namespace {

constexpr cusparseFormat_t csr = CUSPARSE_FORMAT_CSR;
constexpr cusparseFormat_t csc = CUSPARSE_FORMAT_CSC;
constexpr cusparseFormat_t coo = CUSPARSE_FORMAT_COO;

SparseMatrix checked_matrix(const SparseMatrix& a) {
  check_sizes({a.rows, a.columns, a.nnz});
  named(a.base, CUSPARSE_INDEX_BASE_ONE);
  require(a.nnz <= __int128_t{a.rows} * a.columns, invalid_value, "{} by {} cannot have {} elements", a.rows,
          a.columns, a.nnz);
  check_fits(a.outer, a.nnz);
  check_fits(a.inner, std::max(a.rows, a.columns));
  require(a.outer.type == a.inner.type, not_supported, "the types of the offsets and the indices differ");
  return a;
}

template <typename Matrix>
Matrix& in_format(cusparseFormat_t format, Matrix* descriptor) {
  require(required(descriptor).format == format, invalid_value, "the matrix has another format");
  return *descriptor;
}

template <typename Void>
void describe(const SparseMatrix& a, int64_t* rows, int64_t* columns, int64_t* nnz, Void** outer,
              Void** inner, Void** values, cusparseIndexType_t* outer_type, cusparseIndexType_t* inner_type,
              cusparseIndexBase_t* base, cudaDataType* type) {
  required(rows) = a.rows;
  required(columns) = a.columns;
  required(nnz) = a.nnz;
  give(outer, a.outer.first);
  give(inner, a.inner.first);
  give(values, a.values.first);
  required(outer_type) = a.outer.type;
  required(inner_type) = a.inner.type;
  required(base) = a.base;
  required(type) = a.values.type;
}

void set_pointers(SparseMatrix& a, const void* outer, const void* inner, const void* values) {
  a.outer.first = outer;
  a.inner.first = inner;
  a.values.first = values;
}

void set_batch(SparseMatrix& a, int count, int64_t outer_stride, int64_t stride) {
  require(count > 0, invalid_value, "the batch has {} matrices", count);
  check_sizes({outer_stride, stride});
  a.batch = count;
  a.outer.stride = outer_stride;
  a.inner.stride = a.values.stride = stride;
}

// Whether the attribute is the fill mode, and not the kind of diagonal.
bool is_fill_mode(cusparseSpMatAttribute_t attribute, size_t size) {
  require(size == sizeof(int), invalid_value, "an attribute has 4 bytes, not {}", size);
  return named(attribute, CUSPARSE_SPMAT_DIAG_TYPE) == CUSPARSE_SPMAT_FILL_MODE;
}

}  // namespace

extern "C" {

// Each function has a second form, for descriptors of constant data.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define COMPRESSED(Const, Void, Format, format)                                                          \
  cusparseStatus_t cusparseCreate##Const##Format(                                                        \
      cusparse##Const##SpMatDescr_t* descr, int64_t rows, int64_t cols, int64_t nnz, Void* offsets,      \
      Void* indices, Void* values, cusparseIndexType_t offsetsType, cusparseIndexType_t indicesType,     \
      cusparseIndexBase_t idxBase, cudaDataType valueType) {                                             \
    return enter([&] {                                                                                   \
      create(descr, checked_matrix({format,                                                              \
                                    rows,                                                                \
                                    cols,                                                                \
                                    nnz,                                                                 \
                                    {offsets, offsetsType},                                              \
                                    {indices, indicesType},                                              \
                                    {values, valueType},                                                 \
                                    idxBase}));                                                          \
    });                                                                                                  \
  }                                                                                                      \
  cusparseStatus_t cusparse##Const##Format##Get(                                                         \
      cusparse##Const##SpMatDescr_t descr, int64_t* rows, int64_t* cols, int64_t* nnz, Void** offsets,   \
      Void** indices, Void** values, cusparseIndexType_t* offsetsType, cusparseIndexType_t* indicesType, \
      cusparseIndexBase_t* idxBase, cudaDataType* valueType) {                                           \
    return enter([&] {                                                                                   \
      describe(in_format(format, descr), rows, cols, nnz, offsets, indices, values, offsetsType,         \
               indicesType, idxBase, valueType);                                                         \
    });                                                                                                  \
  }

#define SPARSE(Const, Void)                                                                                 \
  COMPRESSED(Const, Void, Csr, csr)                                                                         \
  COMPRESSED(Const, Void, Csc, csc)                                                                         \
  cusparseStatus_t cusparseCreate##Const##Coo(cusparse##Const##SpMatDescr_t* descr, int64_t rows,           \
                                              int64_t cols, int64_t nnz, Void* rowInd, Void* colInd,        \
                                              Void* values, cusparseIndexType_t idxType,                    \
                                              cusparseIndexBase_t idxBase, cudaDataType valueType) {        \
    return enter([&] {                                                                                      \
      create(                                                                                               \
          descr,                                                                                            \
          checked_matrix(                                                                                   \
              {coo, rows, cols, nnz, {rowInd, idxType}, {colInd, idxType}, {values, valueType}, idxBase})); \
    });                                                                                                     \
  }                                                                                                         \
  cusparseStatus_t cusparse##Const##CooGet(cusparse##Const##SpMatDescr_t descr, int64_t* rows,              \
                                           int64_t* cols, int64_t* nnz, Void** rowInd, Void** colInd,       \
                                           Void** values, cusparseIndexType_t* idxType,                     \
                                           cusparseIndexBase_t* idxBase, cudaDataType* valueType) {         \
    return enter([&] {                                                                                      \
      describe(in_format(coo, descr), rows, cols, nnz, rowInd, colInd, values, idxType, idxType, idxBase,   \
               valueType);                                                                                  \
    });                                                                                                     \
  }                                                                                                         \
  cusparseStatus_t cusparse##Const##SpMatGetValues(cusparse##Const##SpMatDescr_t descr, Void** values) {    \
    return enter([&] { give(values, required(descr).values.first); });                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
SPARSE(, void)
SPARSE(Const, const void)

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t descr) {
  return enter([&] { delete descr; });
}

cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr_t descr, void* offsets, void* colInd,
                                        void* values) {
  return enter([&] { set_pointers(in_format(csr, descr), offsets, colInd, values); });
}

cusparseStatus_t cusparseCscSetPointers(cusparseSpMatDescr_t descr, void* offsets, void* rowInd,
                                        void* values) {
  return enter([&] { set_pointers(in_format(csc, descr), offsets, rowInd, values); });
}

cusparseStatus_t cusparseCooSetPointers(cusparseSpMatDescr_t descr, void* rowInd, void* colInd,
                                        void* values) {
  return enter([&] { set_pointers(in_format(coo, descr), rowInd, colInd, values); });
}

cusparseStatus_t cusparseSpMatSetValues(cusparseSpMatDescr_t descr, void* values) {
  return enter([&] { required(descr).values.first = values; });
}

cusparseStatus_t cusparseSpMatGetFormat(cusparseConstSpMatDescr_t descr, cusparseFormat_t* format) {
  return enter([&] { required(format) = required(descr).format; });
}

cusparseStatus_t cusparseSpMatGetIndexBase(cusparseConstSpMatDescr_t descr, cusparseIndexBase_t* idxBase) {
  return enter([&] { required(idxBase) = required(descr).base; });
}

cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t descr, int64_t* rows, int64_t* cols,
                                      int64_t* nnz) {
  return enter([&] {
    required(rows) = required(descr).rows;
    required(cols) = descr->columns;
    required(nnz) = descr->nnz;
  });
}

cusparseStatus_t cusparseSpMatGetStridedBatch(cusparseConstSpMatDescr_t descr, int* batchCount) {
  return enter([&] { required(batchCount) = required(descr).batch; });
}

cusparseStatus_t cusparseCooSetStridedBatch(cusparseSpMatDescr_t descr, int batchCount, int64_t batchStride) {
  return enter([&] { set_batch(in_format(coo, descr), batchCount, batchStride, batchStride); });
}

cusparseStatus_t cusparseCsrSetStridedBatch(cusparseSpMatDescr_t descr, int batchCount,
                                            int64_t offsetsBatchStride, int64_t columnsValuesBatchStride) {
  return enter(
      [&] { set_batch(in_format(csr, descr), batchCount, offsetsBatchStride, columnsValuesBatchStride); });
}

cusparseStatus_t cusparseSpMatGetAttribute(cusparseConstSpMatDescr_t descr,
                                           cusparseSpMatAttribute_t attribute, void* data, size_t dataSize) {
  return enter([&] {
    if (is_fill_mode(attribute, dataSize)) {
      required(static_cast<cusparseFillMode_t*>(data)) = required(descr).fill;
    } else {
      required(static_cast<cusparseDiagType_t*>(data)) = required(descr).diagonal;
    }
  });
}

cusparseStatus_t cusparseSpMatSetAttribute(cusparseSpMatDescr_t descr, cusparseSpMatAttribute_t attribute,
                                           void* data, size_t dataSize) {
  return enter([&] {
    if (is_fill_mode(attribute, dataSize)) {
      required(descr).fill =
          named(required(static_cast<cusparseFillMode_t*>(data)), CUSPARSE_FILL_MODE_UPPER);
    } else {
      required(descr).diagonal =
          named(required(static_cast<cusparseDiagType_t*>(data)), CUSPARSE_DIAG_TYPE_UNIT);
    }
  });
}

}  // extern "C"
