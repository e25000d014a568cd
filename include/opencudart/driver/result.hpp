// What every call returns: a value, or an error that says what failed and why.
#pragma once

#include <cuda.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace opencudart::driver {

// One message from the driver's compiler or linker.
struct Diagnostic {
  enum class Severity { info, warning, error, fatal };

  Severity severity = Severity::info;
  unsigned line = 0;  // In the PTX, from 1; 0 if the message is about no line.
  std::string message;
};

class Error : public std::runtime_error {
 public:
  Error(CUresult code, std::string_view reason, std::string_view call = {}, std::string_view log = {});

  [[nodiscard]] CUresult code() const { return code_; }

  // The driver's function, such as "cuMemAlloc". Empty if the request was refused before the driver saw it.
  [[nodiscard]] const std::string& call() const { return call_; }

  // What the compiler or the linker said, if one failed. what() has it too.
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const;

 private:
  CUresult code_;
  std::string call_;
  std::string log_;
};

template <typename T = void>
class Result;

// Success, or an error.
template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(const Error& error);
  Result(const Result&) = default;  // No move, which would turn a failure into a success.
  Result& operator=(const Result&) = default;

  explicit operator bool() const { return error_ == nullptr; }
  [[nodiscard]] CUresult code() const { return error_ ? error_->code() : CUDA_SUCCESS; }

  // Throws std::logic_error if there is none.
  [[nodiscard]] const Error& error() const;

  // Throws the error, if there is one.
  void value() const {
    if (error_) raise();
  }

  // What `next()` returns, which is a Result; or else the error.
  template <typename Next>
  std::invoke_result_t<Next> and_then(Next&& next) const {
    if (error_) return *error_;
    return std::forward<Next>(next)();
  }

 private:
  [[noreturn]] void raise() const;

  std::shared_ptr<const Error> error_;
};

// A value, or an error. Asking for a value that is not there throws the error, with * and -> as with value().
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_{std::move(value)} {}
  Result(const Error& error) : status_{error} {}

  explicit operator bool() const { return static_cast<bool>(status_); }
  [[nodiscard]] CUresult code() const { return status_.code(); }
  [[nodiscard]] const Error& error() const { return status_.error(); }

  // A temporary gives its value away, so that `for (auto x : *call())` does not dangle.
  T& value() & { return checked(*this); }
  const T& value() const& { return checked(*this); }
  T value() && { return std::move(checked(*this)); }
  T& operator*() & { return checked(*this); }
  const T& operator*() const& { return checked(*this); }
  T operator*() && { return std::move(checked(*this)); }
  T* operator->() { return &checked(*this); }
  const T* operator->() const { return &checked(*this); }

  // What `next(value)` returns, which is a Result; or else the error.
  template <typename Next>
  std::invoke_result_t<Next, const T&> and_then(Next&& next) const& {
    if (!status_) return error();
    return std::forward<Next>(next)(checked(*this));
  }

  template <typename Next>
  std::invoke_result_t<Next, T> and_then(Next&& next) && {
    if (!status_) return error();
    return std::forward<Next>(next)(std::move(checked(*this)));
  }

 private:
  template <typename Self>
  static auto& checked(Self& self) {
    self.status_.value();
    return *self.value_;  // NOLINT(bugprone-unchecked-optional-access): the line above threw if it is empty.
  }

  Result<> status_;
  std::optional<T> value_;
};

namespace detail {

// The compiled library works on untyped values, to which the templates in these headers give a type.
template <typename Typed, typename Untyped>
Result<Typed> typed(Result<Untyped> result) {
  if (!result) return result.error();
  return static_cast<Typed>(*std::move(result));
}

// Borrows a callable that returns Result<> or nothing, for the length of one call.
template <typename... Parameters>
class Callable {
 public:
  template <typename Function>
    requires std::is_invocable_v<const Function&, Parameters...>
  Callable(const Function& function) : function_{&function}, call_{&call<Function>} {}

  Result<> operator()(Parameters... parameters) const { return call_(function_, parameters...); }

 private:
  template <typename Function>
  static Result<> call(const void* erased, Parameters... parameters) {
    const auto& function = *static_cast<const Function*>(erased);
    if constexpr (std::is_void_v<decltype(function(parameters...))>) {
      function(parameters...);
      return {};
    } else {
      return function(parameters...);
    }
  }

  const void* function_;
  Result<> (*call_)(const void*, Parameters...);
};

}  // namespace detail
}  // namespace opencudart::driver
