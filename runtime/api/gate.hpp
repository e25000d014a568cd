// The one gate that every entry point passes through. It starts the driver, binds a context, keeps exceptions
// inside, records the last error and shows the call to diagnostics, so that a body holds only its own rules:
//
//   cudaError_t cudaEventQuery(cudaEvent_t event) {
//     return enter<Needs::context>(OPENCUDART_CALL(event),
//                                  [&](const Driver& cu) { return cu.EventQuery(event); });
//   }
#pragma once

#include <array>
#include <exception>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "runtime/api/exports.hpp"
#include "runtime/convert/counterparts.hpp"
#include "runtime/core/contexts.hpp"
#include "runtime/core/last_error.hpp"
#include "runtime/diagnostics/observer.hpp"
#include "runtime/memory/stream_claim.hpp"

// The enclosing entry point's name, and its arguments with theirs. They are gathered only for diagnostics.
#define OPENCUDART_CALL(...)                                                                   \
  [&, function = __func__] {                                                                   \
    return ::opencudart::runtime::Entry{function, #__VA_ARGS__, std::make_tuple(__VA_ARGS__)}; \
  }

// A screen, for `enter`, that refuses a null argument by its name.
#define OPENCUDART_NOT_NULL(...) \
  [&] { return ::opencudart::runtime::check_not_null(#__VA_ARGS__, __VA_ARGS__); }

namespace opencudart::runtime {

// What must be in place for a body to run. Programs can see which calls create a context, so the conformance
// suite pins each entry point's choice.
enum class Needs {
  nothing,           // The body takes no driver.
  driver,            // Initialised, with no context created or bound.
  context_if_asked,  // As `driver`, but if the driver asks for a context, the body runs again with one.
  context,           // A context is current. It may have faulted, which is for the driver to report.
};

template <typename... Arguments>
struct Entry {
  const char* function;
  const char* parameters;
  std::tuple<Arguments...> arguments;
};

template <typename... Arguments>
Entry(const char*, const char*, std::tuple<Arguments...>) -> Entry<Arguments...>;

// Set when a binary is registered that eager loading has yet to load.
inline constinit std::atomic<bool> eager_loading_is_due = false;

[[gnu::cold]] Status prepare_context(const Driver& cu, ThreadState& thread);

// What Needs::context does, for a body that must look at its arguments first.
inline Status need_context(const Driver& cu, ThreadState& thread) {
  if (context_is_unchanged(cu, thread) && !eager_loading_is_due.load(std::memory_order_relaxed)) return ok;
  return prepare_context(cu, thread);
}

// The driver's functions for this call: the per-thread ones if it came through a twin. The gate does this for
// bodies that may need a context. Others take no stream, and are spared the look at thread state.
inline const Driver& table_for(ThreadState& thread, const Process& started = process()) {
  if (thread.twin == nullptr) [[likely]]
    return started.driver.legacy;
  thread.twin = nullptr;
  return started.driver.per_thread;
}

namespace detail {

// The process, once it has started well and nobody wants to watch its calls. This one test is all that the
// usual call pays for either.
inline constinit std::atomic<const Process*> direct_way = nullptr;

[[gnu::cold]] cudaError_t take_long_way(const Call& call, Continuation rest);
[[gnu::cold]] cudaError_t code_of(const std::exception& escaped);

template <typename Screen, typename Body>
struct Screened : Body {
  Screen screen;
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
    if constexpr (requires { body.screen; }) {
      if (Status passed = body.screen(); !passed) return passed;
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

template <typename... Arguments, typename Rest>
[[gnu::cold, gnu::noinline]] cudaError_t in_view(const Entry<Arguments...>& entry, const void* caller,
                                                 Rest rest) {
  const auto arguments = std::apply(
      [](const Arguments&... each) { return std::array<Argument, sizeof...(Arguments)>{Argument{&each}...}; },
      entry.arguments);
  return take_long_way({entry.function, entry.parameters, arguments, caller}, Continuation{&rest});
}

template <typename Wanted, typename... Arguments>
inline constexpr bool is_once_among = (std::is_same_v<Wanted, Arguments> + ... + 0) == 1;

// The stream to which a call may add work. All but the stream's value is known when this is compiled.
template <typename... Arguments>
[[gnu::always_inline]] inline std::optional<cudaStream_t> stream_submitted_to(
    const Entry<Arguments...>& entry) {
  const std::string_view name = entry.function;
  if constexpr (is_once_among<cudaStream_t, Arguments...>) {
    if (name == "cudaStreamSynchronize" || name == "cudaStreamQuery") return std::nullopt;
    return std::get<cudaStream_t>(entry.arguments);
  } else if constexpr (is_once_among<const cudaLaunchConfig_t*, Arguments...>) {
    const auto* config = std::get<const cudaLaunchConfig_t*>(entry.arguments);
    return config != nullptr ? std::optional{config->stream} : std::nullopt;
  } else {
    if (name.starts_with("cudaMemcpy") || name.starts_with("cudaMemset")) return cudaStreamLegacy;
    return std::nullopt;
  }
}

}  // namespace detail

template <Needs needs, typename Describe, typename Body>
[[gnu::always_inline]] inline cudaError_t enter(Describe describe, Body body) {
  std::optional<Submission> submission;
  if constexpr (needs >= Needs::context_if_asked) {
    if (const auto stream = detail::stream_submitted_to(describe())) submission.emplace(*stream);
  }
  if (const Process* started = detail::direct_way.load(std::memory_order_acquire)) [[likely]]
    return detail::pass<needs>(started, body);
  return detail::in_view(describe(), __builtin_return_address(0),
                         [body] { return detail::pass<needs>(nullptr, body); });
}

// A call that `screen` refuses has created no context.
template <Needs needs, typename Describe, typename Screen, typename Body>
  requires(needs == Needs::context)
[[gnu::always_inline]] inline cudaError_t enter(Describe describe, Screen screen, Body body) {
  return enter<needs>(describe, detail::Screened<Screen, Body>{body, screen});
}

// What Needs::driver does, for the few calls that have no body to pass through the gate. Nothing is thrown,
// and nothing becomes the last error.
[[gnu::cold]] cudaError_t start_unrecorded();

// For the few calls whose answer must not become the last error. With a good start, diagnostics see them and
// that is all. After a bad one, its failure is their answer for ever.
template <typename Describe, typename Answer>
[[gnu::always_inline]] inline cudaError_t enter_unrecorded(Describe describe, Answer answer) {
  if (detail::direct_way.load(std::memory_order_relaxed) != nullptr) [[likely]]
    return answer();
  return detail::in_view(describe(), __builtin_return_address(0), [answer] {
    const cudaError_t started = start_unrecorded();
    return started == cudaSuccess ? answer() : started;
  });
}

}  // namespace opencudart::runtime
