// What the cases of cuSPARSE share.
#pragma once

#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

#include "compat_tests/cases/libraries/cusolver/matrix.hpp"

// The four functions of a family, for `call`.
#define FAMILY(name) cusparseS##name, cusparseD##name, cusparseC##name, cusparseZ##name

namespace matrices {

inline constexpr cusparseFormat_t csr = CUSPARSE_FORMAT_CSR;
inline constexpr cusparseFormat_t csc = CUSPARSE_FORMAT_CSC;
inline constexpr cusparseFormat_t coo = CUSPARSE_FORMAT_COO;
inline constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
inline constexpr cusparseOperation_t transpose = CUSPARSE_OPERATION_TRANSPOSE;
inline constexpr cusparseOperation_t conjugate = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
inline constexpr cusparseOrder_t by_columns = CUSPARSE_ORDER_COL;
inline constexpr cusparseOrder_t by_rows = CUSPARSE_ORDER_ROW;

inline cusparseHandle_t new_handle() {
  corpus::use_device();
  cusparseHandle_t handle = nullptr;
  PREPARE(cusparseCreate(&handle));
  return handle;
}

inline cusparseMatDescr_t legacy_descriptor(int base) {
  cusparseMatDescr_t descriptor = nullptr;
  PREPARE(cusparseCreateMatDescr(&descriptor));
  PREPARE(cusparseSetMatIndexBase(descriptor, static_cast<cusparseIndexBase_t>(base)));
  return descriptor;
}

inline std::vector<cusparseOperation_t> operations_of(Type type) {
  if (type.is_complex) return {plain, transpose, conjugate};
  return {plain, transpose};
}

// Half of the elements are zero, and all of the second row.
inline Matrix thin_matrix(Type type, int rows, int columns, corpus::Random& random) {
  const Matrix full = whole_matrix(type, rows, columns, random);
  return generate(rows, columns, [&](int i, int j) { return i == 1 || random.one_in(2) ? 0 : full(i, j); });
}

// A factor on the host.
struct Factor {
  std::vector<char> bytes;

  Factor(Type type, Number value) : bytes(encode(type, {value})) {}
  template <typename T>
  operator const T*() const {
    return reinterpret_cast<const T*>(bytes.data());
  }
};

inline Stored column_of(Type type, const Numbers& values) {
  return {type, Matrix{static_cast<int>(values.size()), 1, values}};
}

struct Indexing {
  cusparseFormat_t format = csr;
  int base = 0;
  bool is_wide = false;

  [[nodiscard]] cusparseIndexType_t type() const { return is_wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I; }
  [[nodiscard]] cusparseIndexBase_t index_base() const { return static_cast<cusparseIndexBase_t>(base); }
  [[nodiscard]] std::string name() const {
    return compat::words("format", format, "base", base, is_wide ? 64 : 32);
  }
};

inline constexpr std::array indexings{Indexing{csr, 0, false}, Indexing{csr, 1, true},
                                      Indexing{csc, 1, false}, Indexing{csc, 0, true},
                                      Indexing{coo, 0, false}, Indexing{coo, 1, true}};

// A sparse matrix's arrays on the host. `outer` has the offsets, or COO's rows.
struct Arrays {
  std::vector<int> outer;
  std::vector<int> inner;
  Numbers values;
};

inline Arrays compress(const Matrix& matrix, Indexing how) {
  const Matrix a = how.format == csc ? transposed(matrix) : matrix;
  Arrays made;
  if (how.format != coo) made.outer.push_back(how.base);
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.columns; ++j) {
      if (a(i, j) == 0.0) continue;
      if (how.format == coo) made.outer.push_back(i + how.base);
      made.inner.push_back(j + how.base);
      made.values.push_back(a(i, j));
    }
    if (how.format != coo) made.outer.push_back(static_cast<int>(made.inner.size()) + how.base);
  }
  return made;
}

struct Sparse {
  Indexing how;
  Integers outer;
  Integers inner;
  Stored values;
  int nnz;
  cusparseSpMatDescr_t descriptor = nullptr;

  Sparse(Type type, int rows, int columns, const Arrays& arrays, Indexing indexing)
      : how(indexing),
        outer(arrays.outer, how.is_wide),
        inner(arrays.inner, how.is_wide),
        values(column_of(type, arrays.values)),
        nnz(static_cast<int>(arrays.inner.size())) {
    PREPARE(how.format == coo ? cusparseCreateCoo(&descriptor, rows, columns, nnz, outer, inner, values,
                                                  how.type(), how.index_base(), type.code)
                              : (how.format == csr ? cusparseCreateCsr : cusparseCreateCsc)(
                                    &descriptor, rows, columns, nnz, outer, inner, values, how.type(),
                                    how.type(), how.index_base(), type.code));
  }
  Sparse(Type type, const Matrix& a, Indexing indexing = {})
      : Sparse{type, a.rows, a.columns, compress(a, indexing), indexing} {}

  operator cusparseSpMatDescr_t() const { return descriptor; }

  // Gives a result the arrays that its descriptor now asks for.
  void grow() {
    std::array<int64_t, 3> sizes{};
    PREPARE(cusparseSpMatGetSize(descriptor, sizes.data(), &sizes[1], &sizes[2]));
    nnz = static_cast<int>(sizes[2]);
    if (how.format == coo) outer = unset(nnz, how.is_wide);
    inner = unset(nnz, how.is_wide);
    values = Stored{values.type, nnz};
    const auto set = how.format == csr   ? cusparseCsrSetPointers
                     : how.format == csc ? cusparseCscSetPointers
                                         : cusparseCooSetPointers;
    PREPARE(set(descriptor, outer, inner, values));
  }

  [[nodiscard]] std::string text() const {
    return compat::words(outer.text(), inner.text(), values.digest());
  }
};

struct Dense {
  Stored stored;
  cusparseOrder_t order;
  cusparseDnMatDescr_t descriptor = nullptr;

  Dense(Type type, const Matrix& a, cusparseOrder_t in = by_columns)
      : stored(type, in == by_rows ? transposed(a) : a), order(in) {
    PREPARE(cusparseCreateDnMat(&descriptor, a.rows, a.columns, stored.ld, stored, type.code, order));
  }
  operator cusparseDnMatDescr_t() const { return descriptor; }
  [[nodiscard]] Matrix read() const { return order == by_rows ? transposed(stored.read()) : stored.read(); }
};

struct Vector {
  Stored stored;
  cusparseDnVecDescr_t descriptor = nullptr;

  Vector(Type type, const Matrix& a) : stored(type, a) {
    PREPARE(cusparseCreateDnVec(&descriptor, a.rows, stored, type.code));
  }
  operator cusparseDnVecDescr_t() const { return descriptor; }
};

// The status, or else a digest of the result.
inline std::string outcome(cusparseStatus_t status, const Stored& result) {
  return status == CUSPARSE_STATUS_SUCCESS ? result.digest() : compat::words("status", status);
}

}  // namespace matrices
