// What a cuBLAS handle holds.
#pragma once

#include "cpu_libraries/blas/core/operands.hpp"

struct cublasContext {
  CUstream stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;

  // These choose among a GPU's kernels. They are kept for the getters, and change no result.
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  int sm_count_target = 0;
  cublasEmulationStrategy_t emulation_strategy = CUBLAS_EMULATION_STRATEGY_DEFAULT;
  cudaEmulationSpecialValuesSupport special_values = CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_DEFAULT;
  cudaEmulationMantissaControl mantissa_control = CUDA_EMULATION_MANTISSA_CONTROL_DYNAMIC;
  int max_mantissa_bits = 0;
  int mantissa_bit_offset = 0;
  int* mantissa_bit_count = nullptr;

  [[nodiscard]] bool has_scalars_on_device() const { return pointer_mode == CUBLAS_POINTER_MODE_DEVICE; }

  [[nodiscard]] opencudart::libraries::Scalar factor(const char* name,
                                                     opencudart::libraries::blas::Pointer place) const {
    return {name, place.address, place.type, has_scalars_on_device()};
  }
};

namespace opencudart::libraries::blas {

using Handle = cublasContext;

inline Handle& handle_of(cublasHandle_t handle) {
  require(handle != nullptr, CUBLAS_STATUS_NOT_INITIALIZED, "the handle is null");
  return *handle;
}

// A few scalars that a routine writes, on the host or the device as the pointer mode says. Work may write to
// the host's because the entry point then waits for it, with `finish`.
class Result {
 public:
  Result(const Handle& handle, const char* name, Pointer place);

  [[nodiscard]] std::byte* bytes(const Device& device, Use use, size_t size, int64_t index = 0) const;
  [[nodiscard]] DoubleComplex get(const Device& device, int64_t index = 0) const;
  void set(const Device& device, DoubleComplex value, int64_t index = 0) const;

 private:
  const char* name_;
  Pointer place_;
  bool is_on_device_;
};

void finish(const Handle& handle);

}  // namespace opencudart::libraries::blas
