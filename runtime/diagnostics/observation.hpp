// One call under observation, and the tools that it passes through.
#pragma once

#include <cstring>
#include <optional>

#include "runtime/core/last_error.hpp"
#include "runtime/core/process.hpp"
#include "runtime/diagnostics/function.hpp"
#include "runtime/diagnostics/stack.hpp"
#include "runtime/diagnostics/text.hpp"

namespace opencudart::runtime {

class Observation {
 public:
  Observation(const Call& call, int thread_id);

  // The argument at a position, or of a name. With no such argument of that size, T{}.
  template <typename T>
  [[nodiscard]] T argument(size_t index) const {
    constexpr size_t size =
        sizeof(T);  // NOLINT(bugprone-sizeof-expression): of the pointer, where it is one.
    T value{};
    if (index < call_.arguments.size() && call_.arguments[index].type->size == size) {
      std::memcpy(static_cast<void*>(&value), call_.arguments[index].value, size);
    }
    return value;
  }

  template <typename T>
  [[nodiscard]] T argument(std::string_view name) const {
    return argument<T>(position_of(name));
  }

  [[nodiscard]] bool has(std::string_view name) const { return position_of(name) < call_.arguments.size(); }

  // The stream that the call names or implies. Never null: a default stream is named outright.
  [[nodiscard]] CUstream stream() const;

  [[nodiscard]] const Stack& stack() const;

  [[nodiscard]] std::string arguments_text() const;  // "size=16, flags=cudaHostAllocMapped"
  [[nodiscard]] std::string outputs_text() const;    // "*devPtr=0x7f00", once the call has succeeded.

  // Fails the call in place of making it.
  void refuse(cudaError_t code, std::string why);

  // Whether it is a copy or an allocation that will end before it binds a context.
  [[nodiscard]] bool ends_early() const;

  // Whether it is a copy or a set of nothing, which leaves its stream alone.
  [[nodiscard]] bool moves_nothing() const;

  [[nodiscard]] bool succeeded() const { return result == cudaSuccess; }
  [[nodiscard]] bool failed() const {
    return is_error(result) && function.role != Function::Role::reads_last_error;
  }

  const Function& function;
  const char* const twin;  // The suffix of the name that was called, or "".
  const int thread;

  bool answered = false;
  cudaError_t result = cudaSuccess;
  std::string reason;     // Printable. Empty if none is known.
  bool reported = false;  // A tool has told the user of this failure.
  Clock::time_point start;
  Microseconds duration{};

 private:
  [[nodiscard]] size_t position_of(std::string_view name) const;

  const Call& call_;
  mutable std::optional<Stack> stack_;
};

// The driver, with the thread's context bound as the call is about to bind it; null if that cannot be done.
// Only for calls that need a context, since programs can see which do.
const Driver* driver_in_context();

// The remaining tools, and then the call itself.
class Onward {
 public:
  virtual void operator()() = 0;

 protected:
  ~Onward() = default;
};

// Any thread may call a tool at any time. They share Lock::diagnostics.
class Tool {
 public:
  virtual ~Tool() = default;

  // Either passes the call on, once, or refuses it.
  virtual void watch(Observation& seen, Onward& onward) = 0;

  // The process is exiting, and the driver still works.
  virtual void wind_down() {}

  // The program's last destructor has run. Returns the exit status that the tool asks for, or zero.
  virtual int finish() { return 0; }

  // In place of those two, when a signal handler ends the process at once. It may have interrupted anything,
  // so this must neither lock nor allocate.
  virtual int finish_in_signal_handler() { return 0; }
};

}  // namespace opencudart::runtime
