// Functions and errors as people name them in a setting. The command checks its flags by the same rules.
#pragma once

#include <optional>
#include <string>

#include "base/settings/kinds.hpp"
#include "base/text/error_texts.hpp"

namespace opencudart::settings {

// The manual's name for an export: "__cudaLaunchKernel_ptsz" is "cudaLaunchKernel".
inline std::string_view manual_name(std::string_view exported) {
  if (exported.starts_with("__")) exported.remove_prefix(2);
  return exported.substr(0, exported.find('_'));
}

// "cuMemAlloc", but not "cudaMalloc" or "cublasCreate".
inline bool is_driver_name(std::string_view name) {
  return name.size() > 2 && name.starts_with("cu") && name[2] >= 'A' && name[2] <= 'Z';
}

inline bool names_function(std::string_view typed, std::string_view exported) {
  return folded(manual_name(typed)) == folded(manual_name(exported));
}

// "cudaErrorInvalidValue", "InvalidValue", "CUDA_ERROR_INVALID_VALUE" or "1", in any letter case. Success is
// no error.
inline std::optional<cudaError_t> error_named(std::string_view typed) {
  const std::string word = folded(typed);
  for (int number = 1; number <= cudaErrorUnknown; ++number) {
    const auto code = static_cast<cudaError_t>(number);
    const std::string name = folded(text_of(code).name);
    if (name.starts_with("cudaerror") &&
        (word == name || "cudaerror" + word == name || word == std::to_string(number)))
      return code;
    const std::optional<ErrorText> drivers = text_of(static_cast<CUresult>(number));
    if (drivers && (word == folded(drivers->name) || "cuda_error_" + word == folded(drivers->name)))
      return code;
  }
  return std::nullopt;
}

}  // namespace opencudart::settings
