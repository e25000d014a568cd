// How the runtime fails a call on its own account: with a code and, for those who ask, the reason.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>
#include "driver_layer/loader/status.hpp"

namespace opencudart::runtime {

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

// For a call whose refusal during a capture comes before a null argument's. `probe` is the driver's answer to
// a harmless form of the call.
inline Status null_argument(std::string_view name, Status probe) {
  return probe.code() == cudaErrorStreamCaptureUnsupported ? probe : null_argument(name);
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
