// Copies of vectors and matrices between the host and the device.
#include <optional>

#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {
namespace {

// With no stream, the copy is synchronous.
void transfer(int64_t rows, int64_t columns, int64_t element_size, const void* from, int64_t from_ld,
              void* to, int64_t to_ld, std::optional<CUstream> stream) {
  require(element_size > 0 && from_ld > 0 && to_ld > 0, CUBLAS_STATUS_INVALID_VALUE,
          "the element's size, the increments and the leading dimensions must be positive");
  if (rows == 0 || columns == 0) return;
  require(rows > 0 && columns > 0, CUBLAS_STATUS_MAPPING_ERROR, "a size is negative");
  const auto bytes = [&](int64_t count) {
    size_t product = 0;
    require(!__builtin_mul_overflow(count, element_size, &product), CUBLAS_STATUS_INVALID_VALUE,
            "a size overflows");
    return product;
  };
  use_context();
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = reinterpret_cast<CUdeviceptr>(from);
  copy.dstDevice = reinterpret_cast<CUdeviceptr>(to);
  copy.srcPitch = bytes(from_ld);
  copy.dstPitch = bytes(to_ld);
  copy.WidthInBytes = bytes(rows);
  copy.Height = columns;
  CUresult result = CUDA_SUCCESS;
  if (from_ld == rows && to_ld == rows) {
    size_t size = 0;
    require(!__builtin_mul_overflow(bytes(columns), rows, &size), CUBLAS_STATUS_INVALID_VALUE,
            "a size overflows");
    result = stream ? cuMemcpyAsync(copy.dstDevice, copy.srcDevice, size, *stream)
                    : cuMemcpy(copy.dstDevice, copy.srcDevice, size);
  } else {
    result = stream ? cuMemcpy2DAsync(&copy, *stream) : cuMemcpy2DUnaligned(&copy);
  }
  require(result == CUDA_SUCCESS, CUBLAS_STATUS_MAPPING_ERROR, "the copy failed with {}",
          static_cast<int>(result));
}

}  // namespace

// The last argument is the stream's parameter, if there is one.
#define VECTOR(name, Int, stream, ...)                                                  \
  extern "C" cublasStatus_t name(Int n, Int elemSize, const void* x, Int incx, void* y, \
                                 Int incy __VA_OPT__(, ) __VA_ARGS__) {                 \
    return enter([&] { transfer(1, n, elemSize, x, incx, y, incy, stream); });          \
  }
#define MATRIX(name, Int, stream, ...)                                                              \
  extern "C" cublasStatus_t name(Int rows, Int cols, Int elemSize, const void* A, Int lda, void* B, \
                                 Int ldb __VA_OPT__(, ) __VA_ARGS__) {                              \
    return enter([&] {                                                                              \
      require_count("a size", std::min(rows, cols));                                                \
      transfer(rows, cols, elemSize, A, lda, B, ldb, stream);                                       \
    });                                                                                             \
  }

WITH_64(VECTOR, cublasSetVector, std::nullopt)
WITH_64(VECTOR, cublasGetVector, std::nullopt)
WITH_64(MATRIX, cublasSetMatrix, std::nullopt)
WITH_64(MATRIX, cublasGetMatrix, std::nullopt)
WITH_64(VECTOR, cublasSetVectorAsync, stream, cudaStream_t stream)
WITH_64(VECTOR, cublasGetVectorAsync, stream, cudaStream_t stream)
WITH_64(MATRIX, cublasSetMatrixAsync, stream, cudaStream_t stream)
WITH_64(MATRIX, cublasGetMatrixAsync, stream, cudaStream_t stream)

}  // namespace opencudart::libraries::blas
