#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {
namespace {

void require_option(const char* name, int value, int last) {
  require(value >= 0 && value <= last, CUBLAS_STATUS_INVALID_VALUE, "{} is not a {}", value, name);
}

}  // namespace

void require_valid(cublasOperation_t operation) {
  require_option("cublasOperation_t", operation, CUBLAS_OP_C);
}
void require_valid(cublasFillMode_t uplo) { require_option("triangle", uplo, CUBLAS_FILL_MODE_UPPER); }
void require_valid(cublasDiagType_t diag) { require_option("cublasDiagType_t", diag, CUBLAS_DIAG_UNIT); }
void require_valid(cublasSideMode_t side) { require_option("cublasSideMode_t", side, CUBLAS_SIDE_RIGHT); }

void require_valid(const Matrix& matrix) {
  require(matrix.rows >= 0 && matrix.columns >= 0, CUBLAS_STATUS_INVALID_VALUE, "{} is {} by {}", matrix.name,
          matrix.rows, matrix.columns);
  require(matrix.ld >= std::max<int64_t>(matrix.rows, 1), CUBLAS_STATUS_INVALID_VALUE,
          "{} has {} rows and a leading dimension of {}", matrix.name, matrix.rows, matrix.ld);
}

void require_count(const char* name, int64_t count) {
  require(count >= 0, CUBLAS_STATUS_INVALID_VALUE, "{} is {}", name, count);
}

void require_increment(const Matrix& vector) {
  require(vector.ld != 0, CUBLAS_STATUS_INVALID_VALUE, "the increment of {} is 0", vector.name);
}

void require_types(bool are_supported) {
  require(are_supported, CUBLAS_STATUS_NOT_SUPPORTED, "cuBLAS does not take this combination of types");
}

}  // namespace opencudart::libraries::blas
