// The outcome of a step: a CUDA error code and, for those who ask, the reason for it.
#pragma once

#include <cuda.h>
#include <driver_types.h>
#include <fmt/core.h>

#include <concepts>
#include <string_view>
#include <utility>

namespace opencudart::runtime {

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

// The errors with which a kernel's fault is reported, from then on, by every call that uses its context.
bool is_device_fault(cudaError_t code);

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

namespace detail {
[[gnu::cold]] void explain(fmt::string_view reason, fmt::format_args arguments);
}

// Fails a call on the runtime's own account. The reason is formatted only if the call is being observed.
template <typename... Arguments>
Status refuse(cudaError_t code, fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  detail::explain(reason, fmt::make_format_args(arguments...));
  return code;
}

inline Status null_argument(std::string_view name) {
  return refuse(cudaErrorInvalidValue, "{} is null", name);
}

// `names` has one for each pointer, with ", " between them.
template <typename... Rest>
Status check_not_null(std::string_view names, auto* first, Rest*... rest) {
  const size_t comma = names.find(',');
  if (first == nullptr) return null_argument(names.substr(0, comma));
  if constexpr (sizeof...(Rest) > 0) return check_not_null(names.substr(comma + 2), rest...);
  return ok;
}

inline Status check_flags(unsigned long long flags, unsigned long long known) {
  if ((flags & ~known) == 0) return ok;
  return refuse(cudaErrorInvalidValue, "flags {:#x} have bits outside {:#x}", flags, known);
}

}  // namespace opencudart::runtime
