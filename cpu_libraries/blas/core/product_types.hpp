// The combinations of types that a matrix product takes.
#pragma once

#include <cublas_api.h>

#include <optional>

namespace opencudart::libraries::blas {

// The real type that a compute type accumulates in. Its FAST and PEDANTIC forms only allow a GPU more or less
// rounding, and we do none that is optional.
std::optional<cudaDataType> accumulator_of(int compute_type);

// The type of alpha and beta, if A and B may have the type `input` and C the type `output`.
std::optional<cudaDataType> scale_type(cudaDataType accumulator, cudaDataType input, cudaDataType output);

}  // namespace opencudart::libraries::blas
