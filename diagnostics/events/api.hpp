// What diagnostics need from the API whose calls they watch. They know none of its state.
#pragma once

#include <optional>

#include "base/text/error_texts.hpp"
#include "driver_layer/loader/context_id.hpp"
#include "driver_layer/loader/loader.hpp"
#include "driver_layer/loader/status.hpp"

namespace opencudart::diagnostics {

using driver::Driver;

// The context that the thread's calls last ran in.
struct ThreadContext {
  ContextId id = ContextId::none;  // Also after a fault, when the driver will not say.
  int primary_of = no_device;      // The device whose primary context it is, if it is one.
};

// All of it concerns the calling thread. The API may be in another library than the tools, built with another
// toolkit, so no table of the driver's functions passes between them.
class Api {
 public:
  // Null unless the driver has been started, and started well. This never starts it.
  [[nodiscard]] const Driver* started_driver() const { return driver_if(has_started()); }

  // The same, once it has been started as the call is about to start it.
  [[nodiscard]] const Driver* start_driver() const { return driver_if(start()); }

  // The driver, with a context bound as the call is about to bind it, or null if that cannot be done. Only
  // for calls that need a context, since programs can see which do.
  [[nodiscard]] const Driver* bind_context() const { return driver_if(bind()); }

  [[nodiscard]] virtual ThreadContext last_context() const = 0;

  // The device that the next call would use. This creates no context.
  [[nodiscard]] virtual int current_device() const = 0;

  // The mangled name of a kernel that the API has a record of, or null.
  [[nodiscard]] virtual const char* symbol_of(const void* kernel) const = 0;

  // A kernel's function in the current context, loaded if need be. Null if the API cannot tell it.
  [[nodiscard]] virtual CUfunction load(const void* kernel) const = 0;

  // The two APIs number their results alike, and name them differently.
  [[nodiscard]] virtual ErrorText text_of(cudaError_t code) const = 0;

  // Tells apart the last errors that a thread has, one for each runtime. Nothing if the API keeps none.
  [[nodiscard]] virtual std::optional<uint64_t> last_error_owner() const = 0;

  // A tool has answered the call, whose body will not run.
  virtual void note_refusal(cudaError_t code) const = 0;

 protected:
  ~Api() = default;

 private:
  static const Driver* driver_if(bool is_ready) { return is_ready ? &driver::load().legacy : nullptr; }

  [[nodiscard]] virtual bool has_started() const = 0;
  [[nodiscard]] virtual bool start() const = 0;
  [[nodiscard]] virtual bool bind() const = 0;
};

}  // namespace opencudart::diagnostics
