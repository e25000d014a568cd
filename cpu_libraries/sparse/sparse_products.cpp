// SpGEMM, the product of two sparse matrices. Its early steps only count, and the last one computes.
#include <optional>

#include "cpu_libraries/sparse/elements.hpp"
#include "cpu_libraries/sparse/pattern.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

struct cusparseSpGEMMDescr {
  int64_t products = 0;
  // C as it was before the program gave it new arrays, which is what beta multiplies.
  std::optional<SparseMatrix> addend;
};

namespace {

Pattern pattern_of_product(const Rows& left, const Rows& right) {
  Pattern product;
  for (int64_t i = 0; i + 1 < std::ssize(left.offsets); ++i) {
    for (const int64_t k : left.row(i))
      product.columns.insert(product.columns.end(), right.row(k).begin(), right.row(k).end());
    product.end_row();
  }
  return product;
}

struct Spgemm {
  cudaDataType compute;
  SparseMatrix a;
  SparseMatrix b;
  SparseMatrix c;
  Scalar alpha;
  Scalar beta;
  SparseMatrix addend = c;

  template <typename T>
  void solve(const Device& device) const {
    const Rows left{device, a};
    const Rows right{device, b};
    const Pattern pattern = pattern_of_product(left, right);
    const Elements of_a{device, "A's values", Use::read, a.values, a.nnz};
    const Elements of_b{device, "B's values", Use::read, b.values, b.nnz};
    std::vector<T> sums(pattern.columns.size());
    for (int64_t i = 0; i < a.rows; ++i)
      for (int64_t p = left.offsets[i]; p < left.offsets[i + 1]; ++p) {
        const int64_t k = left.columns[p];
        const T value = of_a.get<T>(left.positions[p]);
        for (int64_t q = right.offsets[k]; q < right.offsets[k + 1]; ++q)
          sums[pattern.find(i, right.columns[q])] += value * of_b.get<T>(right.positions[q]);
      }
    const T by = alpha.get<T>(device);
    for (T& sum : sums) sum *= by;
    if (const T kept = beta.get<T>(device); kept != T{}) add(device, pattern, kept, sums);
    pattern.store(device, c);
    const Elements result{device, "C's values", Use::write, c.values, std::ssize(sums)};
    for (int64_t at = 0; at < std::ssize(sums); ++at) result.set(at, sums[at]);
  }

  // The manual requires C to have the product's structure already. Otherwise its old arrays may be gone.
  template <typename T>
  void add(const Device& device, const Pattern& pattern, T factor, std::vector<T>& sums) const {
    if (addend.nnz != std::ssize(sums))
      device.fail(fmt::format("beta is not 0, and C had {} elements where the product has {}", addend.nnz,
                              sums.size()));
    const Elements values{device, "C's values", Use::read, addend.values, addend.nnz};
    for_each_element(device, addend, [&](int64_t i, int64_t j, int64_t at) {
      const int64_t position = pattern.find(i, j);
      if (position < 0)
        device.fail(fmt::format("C has an element at ({}, {}), and the product has none", i, j));
      sums[position] += factor * values.get<T>(at);
    });
  }
};

Spgemm spgemm(cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b, const void* alpha,
              const SparseMatrix& a, const SparseMatrix& b, const void* beta, const SparseMatrix& c,
              cudaDataType compute) {
  require(op_a == CUSPARSE_OPERATION_NON_TRANSPOSE && op_b == op_a, not_supported, "a factor is transposed");
  require(c.format == CUSPARSE_FORMAT_CSR && c.batch == 1, not_supported, "C is not one CSR matrix");
  check_product(a, b, c);
  check_types(compute, {a, b, c});
  return {compute, a, b, c, scalar("alpha", handle, alpha, compute), scalar("beta", handle, beta, compute)};
}

}  // namespace

#define PARAMETERS                                                                              \
  cusparseHandle_t handle, cusparseOperation_t opA, cusparseOperation_t opB, const void *alpha, \
      cusparseConstSpMatDescr_t matA, cusparseConstSpMatDescr_t matB, const void *beta,         \
      cusparseSpMatDescr_t matC, cudaDataType computeType, cusparseSpGEMMAlg_t,                 \
      cusparseSpGEMMDescr_t spgemmDescr
#define PROBLEM \
  spgemm(handle, opA, opB, alpha, required(matA), required(matB), beta, required(matC), computeType)

extern "C" {

cusparseStatus_t cusparseSpGEMM_createDescr(cusparseSpGEMMDescr_t* descr) {
  return enter([&] { create(descr, {}); });
}

cusparseStatus_t cusparseSpGEMM_destroyDescr(cusparseSpGEMMDescr_t descr) {
  return enter([&] { delete descr; });
}

cusparseStatus_t cusparseSpGEMM_workEstimation(PARAMETERS, size_t* bufferSize1, void* externalBuffer1) {
  return enter([&] {
    const Spgemm problem = PROBLEM;
    if (externalBuffer1 == nullptr) return size_buffer(handle, bufferSize1);
    launch_count(handle->stream, &required(spgemmDescr).products, false, [problem](const Device& device) {
      const Rows right{device, problem.b};
      int64_t products = 0;
      for_each_element(device, problem.a,
                       [&](int64_t, int64_t k, int64_t) { products += std::ssize(right.row(k)); });
      return products;
    });
  });
}

cusparseStatus_t cusparseSpGEMM_getNumProducts(cusparseSpGEMMDescr_t spgemmDescr, int64_t* num_prods) {
  return enter([&] { required(num_prods) = required(spgemmDescr).products; });
}

cusparseStatus_t cusparseSpGEMM_estimateMemory(PARAMETERS, float, size_t* bufferSize3, void* externalBuffer3,
                                               size_t* bufferSize2) {
  return enter([&] {
    PROBLEM;
    required(spgemmDescr);
    size_buffer(handle, externalBuffer3 == nullptr ? bufferSize3 : bufferSize2);
  });
}

cusparseStatus_t cusparseSpGEMM_compute(PARAMETERS, size_t* bufferSize2, void* externalBuffer2) {
  return enter([&] {
    const Spgemm problem = PROBLEM;
    if (externalBuffer2 == nullptr) return size_buffer(handle, bufferSize2);
    required(spgemmDescr).addend = *matC;
    launch_count(handle->stream, &matC->nnz, false, [problem](const Device& device) {
      return std::ssize(pattern_of_product({device, problem.a}, {device, problem.b}).columns);
    });
  });
}

cusparseStatus_t cusparseSpGEMM_copy(PARAMETERS) {
  return enter([&] {
    Spgemm problem = PROBLEM;
    const std::optional<SparseMatrix>& addend = required(spgemmDescr).addend;
    if (!addend) refuse(invalid_value, "cusparseSpGEMM_compute has not been called");
    check_product(problem.a, problem.b, *addend);
    check_types(computeType, {*addend});
    problem.addend = *addend;
    submit(handle, problem);
  });
}

}  // extern "C"
