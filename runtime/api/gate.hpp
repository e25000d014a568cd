// The one gate that every entry point passes through. It starts the driver, binds a context, keeps exceptions
// inside, records the last error and shows the call to diagnostics, so that a body holds only its own rules:
//
//   cudaError_t cudaEventQuery(cudaEvent_t event) {
//     return enter<Needs::context>(OPENCUDART_CALL(event, Waits{.event = event, .polls = true}),
//                                  [&](const Driver& cu) { return cu.EventQuery(event); });
//   }
#pragma once

#include <exception>
#include <optional>
#include <utility>

#include "runtime/api/exports.hpp"
#include "runtime/api/per_thread.hpp"
#include "runtime/convert/counterparts.hpp"
#include "runtime/core/contexts.hpp"
#include "runtime/core/last_error.hpp"
#include "runtime/core/private_runtimes.hpp"
#include "runtime/describe/effects.hpp"
#include "runtime/describe/flags.hpp"
#include "runtime/describe/observed_call.hpp"
#include "runtime/describe/show.hpp"
#include "runtime/memory/stream_claim.hpp"

// A precheck, for `enter`, that refuses a null argument by its name.
#define OPENCUDART_NOT_NULL(...) \
  [&] { return ::opencudart::runtime::check_not_null(#__VA_ARGS__, __VA_ARGS__); }

// Defines an export that no header declares, so that what it must do is unknown. It touches no argument, and
// leaves an error rather than pretend. Takeover leaves alone a file that calls one: list it in plan.cpp
// there.
#define OPENCUDART_UNDECLARED(name)                                      \
  OPENCUDART_EXPORT cudaError_t name() {                                 \
    ::opencudart::runtime::serve_caller();                               \
    return ::opencudart::runtime::set_last_error(cudaErrorNotSupported); \
  }

namespace opencudart::runtime {

// What must be in place for a body to run. Programs can see which calls create a context, so the conformance
// suite pins each entry point's choice.
enum class Needs {
  nothing,           // The body takes no driver.
  driver,            // Initialised, with no context created or bound.
  context_if_asked,  // As `driver`, but if the driver asks for a context, the body runs again with one.
  context,           // A context is current. It may have faulted, which is for the driver to report.
};

// Set when a binary is registered that eager loading has yet to load.
inline constinit std::atomic<bool> eager_loading_is_due = false;

[[gnu::cold]] Status prepare_context(const Driver& cu, ThreadState& thread);

// What Needs::context does, for a body that must look at its arguments first.
inline Status need_context(const Driver& cu, ThreadState& thread) {
  if (context_is_unchanged(cu, thread) && !eager_loading_is_due.load(std::memory_order_relaxed)) return ok;
  return prepare_context(cu, thread);
}

// The driver's functions for this call: the per-thread ones if it came through a per-thread form. The gate
// does this for bodies that may need a context. Others take no stream, and are spared the look at thread
// state.
inline const Driver& table_for(ThreadState& thread, const Process& started = process()) {
  if (thread.per_thread_suffix == nullptr) [[likely]]
    return started.driver.legacy;
  thread.per_thread_suffix = nullptr;
  return started.driver.per_thread;
}

namespace detail {

// The process, once it has started well and nobody wants to watch its calls. This one test is all that the
// usual call pays for either.
inline constinit std::atomic<const Process*> direct_way = nullptr;

[[gnu::cold]] cudaError_t take_long_way(const diagnostics::Call& call, const void* caller, CallBody rest);
[[gnu::cold]] cudaError_t code_of(const std::exception& escaped);

template <typename Precheck, typename Body>
struct WithPrecheck : Body {
  Precheck precheck;
};

template <Needs needs, typename Body>
[[gnu::always_inline]] inline Status admit(const Process* started, Body& body) {
  if constexpr (needs == Needs::nothing) {
    return body();
  } else {
    if (started == nullptr) {
      started = &process();
      if (!started->status) return explain_start_failure();
    }
    if constexpr (needs == Needs::driver) return body(started->driver.legacy);

    ThreadState& thread = this_thread();
    const Driver& cu = table_for(thread, *started);
    if constexpr (requires { body.precheck; }) {
      if (Status passed = body.precheck(); !passed) return passed;
    }
    if constexpr (needs == Needs::context_if_asked) {
      const Status first = body(cu);
      if (first.code() != cudaErrorDeviceUninitialized && first.code() != cudaErrorContextIsDestroyed)
        return first;
    }
    const Status bound = need_context(cu, thread);
    return bound ? Status{body(cu)} : bound;
  }
}

// A catch-all would swallow the unwinding of a cancelled thread, and nothing of ours throws anything else.
template <Needs needs, typename Body>
[[gnu::always_inline]] inline cudaError_t pass(const Process* started, Body& body) {
  cudaError_t result = cudaSuccess;
  try {
    result = admit<needs>(started, body).code();
  } catch (const std::exception& escaped) {
    result = code_of(escaped);
  }
  if (result == cudaSuccess) [[likely]]
    return cudaSuccess;
  return is_error(result) ? set_last_error(result) : result;
}

template <typename Description, typename Rest>
[[gnu::cold, gnu::noinline]] cudaError_t in_view(const Description& description, const void* caller,
                                                 Rest rest) {
  const CallBody body{&rest, [](const void* it) { return (*static_cast<const Rest*>(it))(); }};
  return description.template erased<Printer>(
      [&](const diagnostics::Call& call) { return take_long_way(call, caller, body); });
}

}  // namespace detail

template <Needs needs, typename Describe, typename Body>
[[gnu::always_inline]] inline cudaError_t enter(Describe describe, Body body) {
  serve_caller();
  std::optional<Submission> submission;
  if constexpr (needs >= Needs::context_if_asked && decltype(describe())::submits)
    submission.emplace(describe().stream().value_or(cudaStreamLegacy));
  if (const Process* started = detail::direct_way.load(std::memory_order_acquire)) [[likely]]
    return detail::pass<needs>(started, body);
  return detail::in_view(describe(), __builtin_return_address(0),
                         [body] { return detail::pass<needs>(nullptr, body); });
}

// A call that `precheck` refuses has created no context.
template <Needs needs, typename Describe, typename Precheck, typename Body>
  requires(needs == Needs::context)
[[gnu::always_inline]] inline cudaError_t enter(Describe describe, Precheck precheck, Body body) {
  return enter<needs>(describe, detail::WithPrecheck<Precheck, Body>{body, precheck});
}

// What Needs::driver does, for the few calls that have no body to pass through the gate. Nothing is thrown,
// and nothing becomes the last error.
[[gnu::cold]] cudaError_t start_unrecorded();

// For the few calls whose answer must not become the last error. With a good start, diagnostics see them and
// that is all. After a bad one, its failure is their answer for ever.
template <typename Describe, typename Answer>
[[gnu::always_inline]] inline cudaError_t enter_unrecorded(Describe describe, Answer answer) {
  serve_caller();
  if (detail::direct_way.load(std::memory_order_relaxed) != nullptr) [[likely]]
    return answer();
  return detail::in_view(describe(), __builtin_return_address(0), [answer] {
    const cudaError_t started = start_unrecorded();
    return started == cudaSuccess ? answer() : started;
  });
}

}  // namespace opencudart::runtime
