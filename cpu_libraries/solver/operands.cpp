#include "cpu_libraries/solver/operands.hpp"

#include <algorithm>
#include <climits>

namespace opencudart::libraries::solver {

void check_workspace(double elements) {
  if (elements > INT_MAX) unsupported("a problem whose workspace has 2^31 elements or more");
}

cudaDataType common_type(cudaDataType type, std::initializer_list<cudaDataType> others) {
  require(is_working_type(type), invalid_value, "type {} is not float, double or their complex forms",
          static_cast<int>(type));
  for (const cudaDataType other : others) require(other == type, invalid_value, "the operands' types differ");
  return type;
}

void check_real_type(cudaDataType type, cudaDataType real) {
  require(real == real_type(type), invalid_value, "the values are not of A's real type");
}

char triangle_letter(cublasFillMode_t uplo) {
  require_of("uplo", uplo == CUBLAS_FILL_MODE_LOWER || uplo == CUBLAS_FILL_MODE_UPPER,
             "is neither lower nor upper");
  return uplo == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U';
}

char operation_letter(cublasOperation_t trans) {
  require_of("trans", static_cast<unsigned>(trans) <= CUBLAS_OP_C, "is not an operation");
  return "NTC"[trans];
}

bool wants_vectors(cusolverEigMode_t jobz) {
  require_of("jobz", static_cast<unsigned>(jobz) <= CUSOLVER_EIG_MODE_VECTOR, "is not a mode");
  return jobz == CUSOLVER_EIG_MODE_VECTOR;
}

Matrix::Matrix(const char* called, const void* address, Size height, Size width, Size pitch)
    : name(called),
      first(address),
      rows(height.checked()),
      columns(width.checked()),
      ld(pitch.checked()),
      stride(int64_t{ld} * columns) {
  require_of(pitch.name, ld >= std::max(rows, 1), "is less than the number of rows, or than 1");
}

void Pivots::store(const Device& device, std::span<const int> pivots) const {
  const auto store_as = [&]<typename Index>(const Index* place) {
    std::ranges::copy(
        pivots, device.array("ipiv", Use::write, const_cast<Index*>(place), std::ssize(pivots)).begin());
  };
  is_wide_ ? store_as(static_cast<const int64_t*>(first_)) : store_as(static_cast<const int*>(first_));
}

std::vector<int> Pivots::load(const Device& device, int rows, bool may_be_negative) const {
  std::vector<int> pivots;
  const auto load_as = [&](const auto* place) {
    for (const int64_t row : device.array("ipiv", Use::read, place, rows)) {
      if (row == 0 || row > rows || row < (may_be_negative ? -rows : 1))
        device.fail(fmt::format("ipiv[{}] is {}, and the rows are 1 to {}", pivots.size(), row, rows));
      pivots.push_back(static_cast<int>(row));
    }
  };
  is_wide_ ? load_as(static_cast<const int64_t*>(first_)) : load_as(static_cast<const int*>(first_));
  return pivots;
}

}  // namespace opencudart::libraries::solver
