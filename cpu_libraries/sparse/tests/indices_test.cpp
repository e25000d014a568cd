// What no recording of a GPU can pin: that an index which leads outside an operand is reported.
#include <cusparse.h>

#include <vector>

#include "cpu_driver/api/tests/fresh_process.hpp"

namespace {

constexpr cusparseIndexBase_t zero = CUSPARSE_INDEX_BASE_ZERO;

template <typename T = int>
T* on_device(const std::vector<T>& values) {
  CUdeviceptr block = 0;
  MUST(cuMemAlloc(&block, values.size() * sizeof(T)));
  MUST(cuMemcpyHtoD(block, values.data(), values.size() * sizeof(T)));
  return reinterpret_cast<T*>(block);
}

float* ones(size_t count) { return on_device(std::vector<float>(count, 1)); }

cusparseDnVecDescr_t dense_vector(int64_t size) {
  cusparseDnVecDescr_t made = nullptr;
  cusparseCreateDnVec(&made, size, ones(size), CUDA_R_32F);
  return made;
}

// Two rows and three columns.
cusparseSpMatDescr_t csr(const std::vector<int>& offsets, const std::vector<int>& columns) {
  cusparseSpMatDescr_t made = nullptr;
  cusparseCreateCsr(&made, 2, 3, std::ssize(columns), on_device(offsets), on_device(columns),
                    ones(columns.size()), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, zero, CUDA_R_32F);
  return made;
}

// What a call prints, and then the state of the context.
std::string outcome_of(const std::function<void(cusparseHandle_t)>& call) {
  return fresh::output_of({}, [&] {
    cusparseHandle_t handle = nullptr;
    cusparseCreate(&handle);
    call(handle);
    const CUresult result = cuCtxSynchronize();
    std::cout << "result " << result;
    std::_Exit(0);  // The descriptors are not destroyed.
  });
}

bool is_fault(const std::string& outcome, const char* report) {
  return outcome.find(report) != std::string::npos && outcome.ends_with("result 700");
}

std::string product_with(const std::vector<int>& offsets, const std::vector<int>& columns) {
  return outcome_of([&](cusparseHandle_t handle) {
    const float one = 1;
    cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, csr(offsets, columns), dense_vector(3), &one,
                 dense_vector(2), CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr);
  });
}

}  // namespace

TEST_CASE("a product checks each offset and each column") {
  CHECK(product_with({0, 1, 2}, {0, 2}) == "result 0");
  CHECK(is_fault(product_with({0, 1, 2}, {0, 3}), "element 1 of the indices is 3, and must be from 0 to 2"));
  CHECK(is_fault(product_with({0, 1, 2}, {-1, 2}), "element 0 of the indices is -1"));
  CHECK(is_fault(product_with({0, 1, 3}, {0, 2}), "element 2 of the offsets is 3"));
  CHECK(is_fault(product_with({0, 2, 1}, {0, 2}), "element 2 of the offsets is 1"));
  CHECK(is_fault(product_with({0, 1}, {0, 2}), "12 bytes of the offsets"));
}

TEST_CASE("a scatter checks each index") {
  const std::string outcome = outcome_of([](cusparseHandle_t handle) {
    cusparseSpVecDescr_t x = nullptr;
    cusparseCreateSpVec(&x, 4, 1, on_device<int64_t>({INT64_MIN}), ones(1), CUSPARSE_INDEX_64I,
                        CUSPARSE_INDEX_BASE_ONE, CUDA_R_32F);
    cusparseScatter(handle, x, dense_vector(4));
  });
  CHECK(is_fault(outcome, "must be from 1 to 4"));
}

TEST_CASE("a conversion checks each row") {
  const std::string outcome = outcome_of([](cusparseHandle_t handle) {
    cusparseXcoo2csr(handle, on_device({0, 2}), 2, 2, on_device({0, 0, 0}), zero);
  });
  CHECK(is_fault(outcome, "element 1 of cooRowInd is 2"));
}

TEST_CASE("a result needs room for all of its elements") {
  const std::string outcome = outcome_of([](cusparseHandle_t handle) {
    cusparseDnMatDescr_t a = nullptr;
    cusparseCreateDnMat(&a, 2, 3, 2, ones(6), CUDA_R_32F, CUSPARSE_ORDER_COL);
    cusparseDenseToSparse_convert(handle, a, csr({0, 1, 2}, {0, 0}), CUSPARSE_DENSETOSPARSE_ALG_DEFAULT,
                                  nullptr);
  });
  CHECK(is_fault(outcome, "the result has 6 elements, and its descriptor has 2"));
}

TEST_CASE("complex bytes are refused, though cuBLAS can convert them") {
  const std::string outcome = outcome_of([](cusparseHandle_t handle) {
    cusparseSpVecDescr_t x = nullptr;
    cusparseDnVecDescr_t y = nullptr;
    cusparseCreateSpVec(&x, 2, 1, on_device({0}), ones(1), CUSPARSE_INDEX_32I, zero, CUDA_C_8I);
    cusparseCreateDnVec(&y, 2, ones(1), CUDA_C_8I);
    std::cout << cusparseGetErrorName(cusparseGather(handle, y, x)) << ' ';
  });
  CHECK(outcome.ends_with("CUSPARSE_STATUS_NOT_SUPPORTED result 0"));
}
