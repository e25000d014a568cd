// The outcome of a step, as a CUDA error code. The runtime's codes include the driver's.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <concepts>

namespace opencudart {

// True when the step succeeded:  if (Status done = step(); !done) return done;
class [[nodiscard]] Status {
 public:
  constexpr Status(cudaError_t code) : code_{code} {}

  // The two APIs number their errors alike, apart from two that the runtime lacks.
  constexpr Status(CUresult result)
      : code_{result == CUDA_ERROR_CONTEXT_ALREADY_CURRENT || result == CUDA_ERROR_KEY_ROTATION
                  ? cudaErrorUnknown
                  : static_cast<cudaError_t>(result)} {}

  [[nodiscard]] constexpr cudaError_t code() const { return code_; }
  constexpr explicit operator bool() const { return code_ == cudaSuccess; }

 private:
  cudaError_t code_;
};

inline constexpr Status ok = cudaSuccess;

// "Not ready" is an answer, not an error.
constexpr bool is_error(cudaError_t result) { return result != cudaSuccess && result != cudaErrorNotReady; }

// The errors with which a kernel's fault is reported, from then on, by every call that uses its context.
constexpr bool is_device_fault(cudaError_t code) {
  switch (code) {
    case cudaErrorAssert:
    case cudaErrorContained:
    case cudaErrorECCUncorrectable:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress:
    case cudaErrorTensorMemoryLeak: return true;
    default: return false;
  }
}

// A value, or the failure that prevented it. T is plain data.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(const T& value) : value_{value} {}
  Result(Status failure) : status_{failure} {}

  // What a driver call wrote to its first argument:  Result<int>::from(cu.CtxGetDevice)
  template <typename Function, typename... Arguments>
  static Result from(Function function, Arguments... arguments) {
    Result result{T{}};
    result.status_ = function(&result.value_, arguments...);
    return result;
  }

  explicit operator bool() const { return static_cast<bool>(status_); }
  Status status() const { return status_; }
  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

  // Goes on with the value, if there is one.
  template <std::invocable<const T&> Next>
  Status then(Next next) const {
    return status_ ? Status{next(value_)} : status_;
  }

  // Hands the value to the caller of an entry point, who sees nothing written on failure.
  Status store(T* out) const {
    if (status_) *out = value_;
    return status_;
  }

 private:
  T value_{};
  Status status_ = ok;
};

}  // namespace opencudart
