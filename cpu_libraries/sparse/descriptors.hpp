// What is behind cuSPARSE's handles and descriptors. They are plain values, so that work can keep copies.
#pragma once

#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

#include "cpu_libraries/common/work.hpp"

struct cusparseContext {
  CUstream stream = nullptr;
  bool has_scalars_on_device = false;
};

struct cusparseMatDescr {
  cusparseMatrixType_t kind = CUSPARSE_MATRIX_TYPE_GENERAL;
  cusparseFillMode_t fill = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
};

namespace opencudart::libraries::sparse {

// Arrays on the device. The stride, in elements, leads to the next matrix of a batch.
struct IndexArray {
  const void* first;
  cusparseIndexType_t type = CUSPARSE_INDEX_32I;
  int64_t stride = 0;
};

struct ValueArray {
  const void* first;
  cudaDataType type;
  int64_t stride = 0;
};

}  // namespace opencudart::libraries::sparse

struct cusparseDnVecDescr {
  int64_t size;
  opencudart::libraries::sparse::ValueArray values;
};

struct cusparseSpVecDescr {
  int64_t size;
  int64_t nnz;
  opencudart::libraries::sparse::IndexArray indices;
  opencudart::libraries::sparse::ValueArray values;
  cusparseIndexBase_t base;
};

struct cusparseDnMatDescr {
  int64_t rows;
  int64_t columns;
  int64_t ld;
  opencudart::libraries::sparse::ValueArray values;
  cusparseOrder_t order;
  int batch = 1;
};

struct cusparseSpMatDescr {
  cusparseFormat_t format;
  int64_t rows;
  int64_t columns;
  int64_t nnz;
  opencudart::libraries::sparse::IndexArray outer;  // The offsets, or COO's rows.
  opencudart::libraries::sparse::IndexArray inner;  // The columns, or CSC's rows.
  opencudart::libraries::sparse::ValueArray values;
  cusparseIndexBase_t base;
  int batch = 1;
  cusparseFillMode_t fill = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
};

namespace opencudart::libraries::sparse {

using DenseMatrix = cusparseDnMatDescr;
using SparseMatrix = cusparseSpMatDescr;

inline constexpr int invalid_value = CUSPARSE_STATUS_INVALID_VALUE;
inline constexpr int not_supported = CUSPARSE_STATUS_NOT_SUPPORTED;

// Follows a pointer to the host's memory: a handle, a descriptor or the place for a result.
template <typename Descriptor>
void create(Descriptor** place, const std::remove_const_t<Descriptor>& value) {
  Descriptor*& made = required(place);
  made = new Descriptor{value};
}

// Gives a descriptor's pointer back, as constant as the getter's caller has it.
template <typename Void>
void give(Void** place, const void* pointer) {
  required(place) = const_cast<Void*>(pointer);
}

// Refuses a value outside an enumeration that counts from 0 to `last`.
template <typename Enum>
Enum named(Enum value, Enum last) {
  require(static_cast<unsigned>(value) <= static_cast<unsigned>(last), invalid_value,
          "{} is not in its enumeration", static_cast<int>(value));
  return value;
}

void check_sizes(std::initializer_list<int64_t> sizes);

void check_fits(const IndexArray& indices, int64_t largest);

// Answers a _bufferSize call. The work allocates its own memory. It still asks for a little, since programs
// take a null buffer for a failed allocation, and SpGEMM takes one for a question.
inline void size_buffer(cusparseHandle_t handle, size_t* bytes) {
  required(handle);
  required(bytes) = 16;
}

// The same arrays, described as the transpose.
SparseMatrix transposed(SparseMatrix a);
DenseMatrix transposed(DenseMatrix a);

// Conjugation is left to whoever reads the values.
template <typename Matrix>
Matrix applied(cusparseOperation_t operation, const Matrix& a) {
  return named(operation, CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE) == CUSPARSE_OPERATION_NON_TRANSPOSE
             ? a
             : transposed(a);
}

// One matrix of a batch. A single matrix stands for all of them.
SparseMatrix member(SparseMatrix a, int index);
DenseMatrix member(DenseMatrix a, int index);

// Refuses unless the shapes and batches suit C = A B.
template <typename A, typename B, typename C>
void check_product(const A& a, const B& b, const C& c) {
  require(a.rows == c.rows && a.columns == b.rows && b.columns == c.columns, invalid_value,
          "{} by {} times {} by {} is not {} by {}", a.rows, a.columns, b.rows, b.columns, c.rows, c.columns);
  for (const int batch : {a.batch, b.batch})
    require(batch == 1 || batch == c.batch, invalid_value, "the batches have {} and {} matrices", batch,
            c.batch);
}

DenseMatrix as_column(cusparseConstDnVecDescr_t vector);

// The arguments of a legacy function, as a descriptor.
SparseMatrix legacy_csr(int rows, int columns, int nnz, const int* offsets, const int* indices,
                        cusparseIndexBase_t base, ValueArray values = {nullptr, CUDA_R_32F});
cusparseIndexBase_t base_of_general(const cusparseMatDescr* descriptor);

}  // namespace opencudart::libraries::sparse

// Defines a family of entry points. DEFINE takes the letter, the element's type and its code.
#define FOR_EACH_TYPE(DEFINE)      \
  DEFINE(S, float, CUDA_R_32F)     \
  DEFINE(D, double, CUDA_R_64F)    \
  DEFINE(C, cuComplex, CUDA_C_32F) \
  DEFINE(Z, cuDoubleComplex, CUDA_C_64F)

// Defines cusparseNAME_bufferSize. Stating the problem checks the arguments.
#define BUFFER_SIZE_OF(Name, problem, ...)                                                                 \
  cusparseStatus_t cusparse##Name##_bufferSize(cusparseHandle_t handle, __VA_ARGS__, size_t* bufferSize) { \
    return enter([&] {                                                                                     \
      problem;                                                                                             \
      size_buffer(handle, bufferSize);                                                                     \
    });                                                                                                    \
  }
