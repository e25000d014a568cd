// The gate that every library's entry points pass, and how they refuse.
#pragma once

#include <cuda.h>
#include <fmt/core.h>

#include <string>
#include <type_traits>

// 12 or 13: whose library this is, where the two have different names.
extern "C" const int opencudart_cuda_major;

namespace opencudart::libraries {

// The statuses that the shared code gives. Each library defines `this_library`.
struct Statuses {
  int not_supported;
  int not_initialized;
  int out_of_memory;
  int execution_failed;
  int null_pointer;
};
extern const Statuses this_library;

struct Refusal {
  int status;
};

// The reason is shown under --explain.
[[noreturn]] void throw_refusal(int status, fmt::string_view reason, fmt::format_args values);

template <typename... Values>
[[noreturn]] void refuse(int status, fmt::format_string<const Values&...> reason, const Values&... values) {
  throw_refusal(status, reason, fmt::make_format_args(values...));
}

template <typename... Values>
void require(bool holds, int status, fmt::format_string<const Values&...> reason, const Values&... values) {
  if (!holds) throw_refusal(status, reason, fmt::make_format_args(values...));
}

template <typename T>
T& required(T* pointer) {
  require(pointer != nullptr, this_library.null_pointer, "a pointer is null");
  return *pointer;
}

// For what NVIDIA's library does and ours does not. It is said once, on stderr: "FUNCTION: `what` is not
// supported on the CPU".
[[noreturn]] void unsupported(std::string_view what);

// Refuses unless a call to the driver has succeeded.
void check(CUresult result);

// Makes the primary context of device 0 current if the thread has none, as the runtime would. Gives the
// current one.
CUcontext use_context();

// Converts to any library's type of status.
struct Status {
  int value;

  template <typename Enum>
    requires std::is_enum_v<Enum>
  operator Enum() const {
    return static_cast<Enum>(value);
  }
};

// The entry point that the thread is in.
const char* current_function();

Status pass_gate(const char* function, void (*call)(const void* body), const void* body) noexcept;

// Runs an entry point's body, which succeeds unless it refuses. Success is 0 in every library.
template <typename Body>
Status enter(const Body& body, const char* function = __builtin_FUNCTION()) {
  return pass_gate(function, [](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
}

}  // namespace opencudart::libraries
