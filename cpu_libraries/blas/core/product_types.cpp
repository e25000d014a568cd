#include "cpu_libraries/blas/core/product_types.hpp"

namespace opencudart::libraries::blas {
namespace {

struct Combination {
  cudaDataType accumulator;
  cudaDataType input;
  cudaDataType output;
  cudaDataType scale;
};

constexpr Combination combinations[] = {
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},   {CUDA_R_32F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F}, {CUDA_R_32F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},  {CUDA_R_32F, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},   {CUDA_R_32F, CUDA_C_8I, CUDA_C_32F, CUDA_C_32F},
    {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},   {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},   {CUDA_R_32I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
};

}  // namespace

std::optional<cudaDataType> accumulator_of(int compute_type) {
  switch (compute_type) {
    // Before CUDA 11 the compute type was a cudaDataType, and cuBLAS still takes one.
    case CUDA_R_16F:
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUDA_R_32F:
    case CUDA_C_32F:
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return CUDA_R_32F;
    case CUDA_R_64F:
    case CUDA_C_64F:
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT: return CUDA_R_64F;
    case CUDA_R_32I:
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    default: return std::nullopt;
  }
}

std::optional<cudaDataType> scale_type(cudaDataType accumulator, cudaDataType input, cudaDataType output) {
  for (const Combination& known : combinations) {
    if (known.accumulator == accumulator && known.input == input && known.output == output)
      return known.scale;
  }
  return std::nullopt;
}

}  // namespace opencudart::libraries::blas
