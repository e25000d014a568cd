#include "opencudart/driver/result.hpp"

#include "driver_layer/cpp/core/refusal.hpp"
#include "driver_layer/cpp/modules/compiler_log.hpp"
#include "driver_layer/loader/loader.hpp"

namespace opencudart::driver {
namespace {

// Such as "cuMemAlloc: CUDA_ERROR_OUT_OF_MEMORY: out of memory". Only a driver knows the codes' names.
std::string describe(CUresult code, std::string_view reason, std::string_view call, std::string_view log) {
  const Driver& cu = load().legacy;
  const char* name = nullptr;
  const char* meaning = nullptr;
  OPENCUDART_FIND(cu, GetErrorName, 6000)(code, &name);
  OPENCUDART_FIND(cu, GetErrorString, 6000)(code, &meaning);
  if (reason.empty() && meaning != nullptr) reason = meaning;

  std::string text{call};
  if (!call.empty()) text += ": ";
  text += name != nullptr ? name : detail::sentence({"CUDA error ", static_cast<int>(code)});
  if (!reason.empty()) text.append(": ").append(reason);
  if (!log.empty()) text.append("\n").append(log);
  return text;
}

}  // namespace

Error::Error(CUresult code, std::string_view reason, std::string_view call, std::string_view log)
    : std::runtime_error{describe(code, reason, call, log)}, code_{code}, call_{call}, log_{log} {}

std::vector<Diagnostic> Error::diagnostics() const {
  return detail::parse_log(log_, Diagnostic::Severity::error);
}

Result<void>::Result(const Error& error) : error_{std::make_shared<Error>(error)} {}

const Error& Result<void>::error() const {
  if (!error_) throw std::logic_error{"error() was asked of a Result that has none"};
  return *error_;
}

void Result<void>::raise() const { throw Error{*error_}; }

}  // namespace opencudart::driver
