// What diagnostics need from the API whose calls they watch. They know none of its state.
#pragma once

#include <optional>

#include "base/text/error_texts.hpp"
#include "driver_layer/loader/context_id.hpp"
#include "driver_layer/loader/driver.hpp"
#include "driver_layer/loader/status.hpp"

namespace opencudart::diagnostics {

using driver::Driver;

// The context that the thread's calls last ran in.
struct ThreadContext {
  ContextId id = ContextId::none;  // Also after a fault, when the driver will not say.
  int primary_of = no_device;      // The device whose primary context it is, if it is one.
};

// All of it concerns the calling thread.
class Api {
 public:
  // Null unless the driver has been started, and started well. This never starts it.
  [[nodiscard]] virtual const Driver* started_driver() const = 0;

  // The same, once it has been started as the call is about to start it.
  [[nodiscard]] virtual const Driver* start_driver() const = 0;

  // The driver, with a context bound as the call is about to bind it, or null if that cannot be done. Only
  // for calls that need a context, since programs can see which do.
  [[nodiscard]] virtual const Driver* bind_context() const = 0;

  [[nodiscard]] virtual ThreadContext last_context() const = 0;

  // The device that the next call would use. This creates no context.
  [[nodiscard]] virtual int current_device(const Driver& cu) const = 0;

  // The mangled name of a kernel that the API has a record of, or null.
  [[nodiscard]] virtual const char* symbol_of(const void* kernel) const = 0;

  // Such a kernel in the current context, loaded if need be. Null for any other.
  [[nodiscard]] virtual CUfunction load(const Driver& cu, const void* kernel) const = 0;

  // The bytes that so many of an array's elements take.
  [[nodiscard]] virtual size_t bytes_in(const Driver& cu, CUarray array, size_t elements) const = 0;

  // A tool has answered the call, whose body will not run.
  virtual void note_refusal(cudaError_t code) const = 0;

 protected:
  ~Api() = default;
};

}  // namespace opencudart::diagnostics
