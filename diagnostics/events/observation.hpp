// One call under observation: its description, and what has become of it.
#pragma once

#include <optional>

#include "diagnostics/events/api.hpp"
#include "diagnostics/events/calling_library.hpp"
#include "diagnostics/events/description.hpp"
#include "diagnostics/events/stack.hpp"
#include "diagnostics/events/text.hpp"

namespace opencudart::diagnostics {

// The texts last as long as the process.
struct Function {
  std::string_view exported;  // "__cudaLaunchKernel"
  std::string_view name;      // As in the manual: "cudaLaunchKernel".
  std::string_view title;     // For a sentence: "a <<<>>> launch".

  auto operator<=>(const Function&) const = default;
};

class Observation {
  const Call& call_;  // First, since the others are made from it.

 public:
  Observation(const Call& call, int thread_id);

  // Null if the call does not have it.
  template <typename E>
  [[nodiscard]] const E* effect() const {
    for (const Effect& each : call_.effects) {
      if (const E* found = std::get_if<E>(&each)) return found;
    }
    return nullptr;
  }

  template <typename... Any>
  [[nodiscard]] bool has() const {
    return ((effect<Any>() != nullptr) || ...);
  }

  [[nodiscard]] bool launches() const { return has<LaunchesKernel, LaunchesGraph>(); }

  [[nodiscard]] bool names_stream() const { return call_.stream.has_value(); }

  // The stream that the call names or implies. Never null: a default stream is named outright.
  [[nodiscard]] CUstream stream() const;

  [[nodiscard]] std::span<const Argument> arguments() const { return call_.arguments; }
  [[nodiscard]] std::string_view parameter_name(size_t position) const;
  [[nodiscard]] std::string arguments_text() const;  // "size=16, flags=cudaHostAllocMapped"
  [[nodiscard]] std::string outputs_text() const;    // "*devPtr=0x7f00", once the call has succeeded.

  [[nodiscard]] const Stack& stack() const;
  [[nodiscard]] CallingLibrary library() const { return library_at(call_.caller); }

  // Fails the call in place of making it.
  void refuse(cudaError_t code, std::string why);

  [[nodiscard]] bool succeeded() const { return result == cudaSuccess; }
  [[nodiscard]] ErrorText error_text() const { return api.text_of(result); }
  [[nodiscard]] bool failed() const { return is_error(result) && !has<ReadsLastError>(); }

  const Api& api;
  const Function function;
  const std::string_view suffix;  // Of the name that was called, if that is the per-thread form.
  const int thread;

  bool answered = false;
  cudaError_t result = cudaSuccess;
  std::string reason;     // Printable. Empty if none is known.
  bool reported = false;  // A tool has told the user of this failure.
  Clock::time_point start;
  Microseconds duration{};

 private:
  mutable std::optional<Stack> stack_;
};

}  // namespace opencudart::diagnostics
