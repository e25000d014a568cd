// csrgeam2 and SpGEAM, the sum of two sparse matrices.
#include "cpu_libraries/sparse/elements.hpp"
#include "cpu_libraries/sparse/pattern.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

#if CUSPARSE_VERSION < 12801
enum cusparseSpGEAMAlg_t : unsigned;
using cusparseSpGEAMDescr_t = struct cusparseSpGEAMDescr*;
#endif

// Each step finds the structure anew, so this holds nothing.
struct cusparseSpGEAMDescr {};

namespace {

Pattern pattern_of_sum(const Rows& first, const Rows& second) {
  Pattern sum;
  for (int64_t i = 0; i + 1 < std::ssize(first.offsets); ++i) {
    for (const auto row : {first.row(i), second.row(i)})
      sum.columns.insert(sum.columns.end(), row.begin(), row.end());
    sum.end_row();
  }
  return sum;
}

// Writes C's offsets, and gives the number of its elements.
template <typename Total>
void count_sum(cusparseHandle_t handle, const SparseMatrix& a, const SparseMatrix& b, const SparseMatrix& c,
               Total* total, bool is_on_device) {
  launch_count(required(handle).stream, total, is_on_device, [=](const Device& device) {
    const Pattern pattern = pattern_of_sum({device, a}, {device, b});
    if (c.outer.first != nullptr) pattern.store_offsets(device, c);
    return std::ssize(pattern.columns);
  });
}

// C = alpha A + beta B.
struct Geam {
  cudaDataType compute;
  SparseMatrix a;
  SparseMatrix b;
  SparseMatrix c;
  Scalar alpha;
  Scalar beta;

  template <typename T>
  void solve(const Device& device) const {
    const Rows first{device, a};
    const Rows second{device, b};
    const Pattern pattern = pattern_of_sum(first, second);
    std::vector<T> sums(pattern.columns.size());
    const auto add = [&](const Rows& rows, const Elements& values, T factor) {
      for (int64_t i = 0; i < c.rows; ++i)
        for (int64_t at = rows.offsets[i]; at < rows.offsets[i + 1]; ++at)
          sums[pattern.find(i, rows.columns[at])] += factor * values.get<T>(rows.positions[at]);
    };
    add(first, {device, "A's values", Use::read, a.values, a.nnz}, alpha.get<T>(device));
    add(second, {device, "B's values", Use::read, b.values, b.nnz}, beta.get<T>(device));
    pattern.store(device, c);
    const Elements result{device, "C's values", Use::write, c.values, std::ssize(sums)};
    for (int64_t at = 0; at < std::ssize(sums); ++at) result.set(at, sums[at]);
  }
};

Geam geam(cusparseHandle_t handle, const void* alpha, const SparseMatrix& a, const void* beta,
          const SparseMatrix& b, const SparseMatrix& c, cudaDataType compute) {
  for (const SparseMatrix& term : {a, b, c}) {
    require(term.rows == c.rows && term.columns == c.columns, invalid_value, "the matrices' shapes differ");
    require(term.format == CUSPARSE_FORMAT_CSR && term.batch == 1, not_supported,
            "an operand is not one CSR matrix");
  }
  check_types(compute, {a, b, c});
  return {compute, a, b, c, scalar("alpha", handle, alpha, compute), scalar("beta", handle, beta, compute)};
}

Geam spgeam(cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b, const void* alpha,
            cusparseSpMatDescr_t a, const void* beta, cusparseSpMatDescr_t b, cusparseSpMatDescr_t c,
            cudaDataType compute) {
  if (op_a != CUSPARSE_OPERATION_NON_TRANSPOSE || op_b != op_a) unsupported("a transposed term");
  return geam(handle, alpha, required(a), beta, required(b), required(c), compute);
}

}  // namespace

extern "C" {

cusparseStatus_t cusparseXcsrgeam2Nnz(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                      int nnzA, const int* rowPtrA, const int* colIndA,
                                      cusparseMatDescr_t descrB, int nnzB, const int* rowPtrB,
                                      const int* colIndB, cusparseMatDescr_t descrC, int* rowPtrC,
                                      int* nnzTotal, void*) {
  return enter([&] {
    count_sum(handle, legacy_csr(m, n, nnzA, rowPtrA, colIndA, base_of_general(descrA)),
              legacy_csr(m, n, nnzB, rowPtrB, colIndB, base_of_general(descrB)),
              legacy_csr(m, n, 0, rowPtrC, nullptr, base_of_general(descrC)), nnzTotal,
              required(handle).has_scalars_on_device);
  });
}

// The program does not say how much room C has, so only the bounds of its arrays limit it.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define GEAM(X, T, type)                                                                                   \
  cusparseStatus_t cusparse##X##csrgeam2_bufferSizeExt(                                                    \
      cusparseHandle_t handle, int m, int n, const T*, cusparseMatDescr_t, int nnzA, const T*, const int*, \
      const int*, const T*, cusparseMatDescr_t, int nnzB, const T*, const int*, const int*,                \
      cusparseMatDescr_t, const T*, const int*, const int*, size_t* bufferSize) {                          \
    return enter([&] {                                                                                     \
      check_sizes({m, n, nnzA, nnzB});                                                                     \
      size_buffer(handle, bufferSize);                                                                     \
    });                                                                                                    \
  }                                                                                                        \
  cusparseStatus_t cusparse##X##csrgeam2(                                                                  \
      cusparseHandle_t handle, int m, int n, const T* alpha, cusparseMatDescr_t descrA, int nnzA,          \
      const T* valA, const int* rowPtrA, const int* colIndA, const T* beta, cusparseMatDescr_t descrB,     \
      int nnzB, const T* valB, const int* rowPtrB, const int* colIndB, cusparseMatDescr_t descrC, T* valC, \
      int* rowPtrC, int* colIndC, void*) {                                                                 \
    return enter([&] {                                                                                     \
      const auto a = legacy_csr(m, n, nnzA, rowPtrA, colIndA, base_of_general(descrA), {valA, type});      \
      const auto b = legacy_csr(m, n, nnzB, rowPtrB, colIndB, base_of_general(descrB), {valB, type});      \
      const auto c = legacy_csr(m, n, INT32_MAX, rowPtrC, colIndC, base_of_general(descrC), {valC, type}); \
      submit(handle, geam(handle, alpha, a, beta, b, c, type));                                            \
    });                                                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(GEAM)

#define PARAMETERS                                                                                       \
  cusparseHandle_t handle, cusparseOperation_t opA, cusparseOperation_t opB, const void *alpha,          \
      cusparseSpMatDescr_t matA, const void *beta, cusparseSpMatDescr_t matB, cusparseSpMatDescr_t matC, \
      cudaDataType computeType, cusparseSpGEAMAlg_t, cusparseSpGEAMDescr_t
#define PROBLEM spgeam(handle, opA, opB, alpha, matA, beta, matB, matC, computeType)

cusparseStatus_t cusparseSpGEAM_createDescr(cusparseSpGEAMDescr_t* descr) {
  return enter([&] { create(descr, {}); });
}

cusparseStatus_t cusparseSpGEAM_destroyDescr(cusparseSpGEAMDescr_t descr) {
  return enter([&] { delete descr; });
}

cusparseStatus_t cusparseSpGEAM_bufferSize(PARAMETERS, size_t* bufferSize) {
  return enter([&] {
    PROBLEM;
    size_buffer(handle, bufferSize);
  });
}

cusparseStatus_t cusparseSpGEAM_nnz(PARAMETERS, void*) {
  return enter([&] {
    const Geam problem = PROBLEM;
    count_sum(handle, problem.a, problem.b, problem.c, &matC->nnz, false);
  });
}

cusparseStatus_t cusparseSpGEAM(PARAMETERS, void*) {
  return enter([&] { submit(handle, PROBLEM); });
}

}  // extern "C"
