// The one table of settings: each is an OPENCUDART_* environment variable, and a flag of `opencudart run`.
#pragma once

#include <tuple>

#include "base/findings/kind.hpp"
#include "base/settings/kinds.hpp"

namespace opencudart::settings {

template <typename Kind>
struct Setting {
  const char* variable;
  const char* flag;
  Kind kind;
  const char* help;
};

// clang-format off
inline constexpr Setting<Switch> explain{"OPENCUDART_EXPLAIN", "--explain", {},
    "Say why each failing call failed, and where it was made"};
inline constexpr Setting<Switch> blame{"OPENCUDART_BLAME", "--blame", {},
    "Wait after each launch, so that a device fault names its kernel"};
inline constexpr Setting<Destination> trace{"OPENCUDART_TRACE", "--trace", {OutputFormat::trace},
    "Write a line for each call, to stderr or to a file"};
inline constexpr Setting<NameFilter> trace_filter{"OPENCUDART_TRACE_FILTER", "--trace-filter", {},
    "Trace only these functions, such as memcpy,launch or !cudaGet*"};
inline constexpr Setting<Switch> stats{"OPENCUDART_STATS", "--stats", {},
    "At exit, sum up the calls, copies, kernels and memory"};
inline constexpr Setting<Destination> timeline{"OPENCUDART_TIMELINE", "--timeline", {OutputFormat::timeline},
    "Write host calls and device work to a file that Perfetto opens"};
inline constexpr Setting<Switch> leaks{"OPENCUDART_LEAKS", "--leaks", {},
    "At exit, list what was never released; report double frees"};
inline constexpr Setting<Count> leaks_exit_code{"OPENCUDART_LEAKS_EXIT_CODE", "--leaks-exit-code", {0, 255},
    "As --leaks, and turn a successful exit into this status if there are findings"};
inline constexpr Setting<Destination> report{"OPENCUDART_REPORT", "--report", {OutputFormat::report},
    "Write the reports to this file, not to stderr"};
inline constexpr Setting<Size> memory_limit{"OPENCUDART_MEMORY_LIMIT", "--memory-limit", {},
    "Let the program see and use only this much of each device's memory"};
inline constexpr Setting<Failures> fail{"OPENCUDART_FAIL", "--fail", {},
    "Make calls fail: cudaMalloc:3, cudaMalloc:3+ or cudaMemcpy:2:cudaErrorInvalidValue"};

inline constexpr Setting<Switch> fast{"OPENCUDART_FAST", "--fast", {},
    "Queue launches, replay them as graphs, and keep freed memory for reuse"};
inline constexpr Setting<Switch> no_queue{"OPENCUDART_NO_QUEUE", "--no-queue", {},
    "With --fast, make every launch on the caller's thread"};
inline constexpr Setting<Switch> sleep_on_wait{"OPENCUDART_SLEEP_ON_WAIT", "--sleep-on-wait", {},
    "Sleep in long waits for the device, in place of spinning"};
inline constexpr Setting<Count> copy_threads{"OPENCUDART_COPY_THREADS", "--copy-threads", {0, 32},
    "How many workers serve large pageable copies; 0 turns them off"};

inline constexpr Setting<Switch> no_takeover{"OPENCUDART_NO_TAKEOVER", "--no-takeover", {},
    "Leave NVIDIA's runtime in the files that were linked to it statically"};

inline constexpr Setting<PathOr> driver{"OPENCUDART_DRIVER", "--driver", {"cpu"},
    "The driver to use, in place of the system's"};
inline constexpr Setting<Count> cpu_devices{"OPENCUDART_CPU_DEVICES", "--devices", {0, 64},
    "How many devices the CPU driver has"};
inline constexpr Setting<Capability> cpu_capability{"OPENCUDART_CPU_CAPABILITY", "--cpu-capability", {},
    "The compute capability of the CPU driver's devices"};
inline constexpr Setting<Size> cpu_memory{"OPENCUDART_CPU_MEMORY", "--cpu-memory", {},
    "How much memory each of the CPU driver's devices has"};
inline constexpr Setting<Count> cpu_threads{"OPENCUDART_CPU_THREADS", "--cpu-threads", {1, 1024},
    "How many threads run the CPU driver's kernels"};
inline constexpr Setting<EngineName> cpu_engine{"OPENCUDART_CPU_ENGINE", "--cpu-engine", {},
    "What runs the CPU driver's kernels: auto compiles the hot parts and interprets the rest"};
inline constexpr Setting<Switch> cpu_trap_nan{"OPENCUDART_CPU_TRAP_NAN", "--cpu-trap-nan", {},
    "Report where a kernel on the CPU driver first makes a NaN or an infinity"};
inline constexpr Setting<Count> cpu_seed{"OPENCUDART_CPU_SEED", "--seed", {0, INT32_MAX},
    "Shuffle the order of the CPU driver's warps, blocks and streams, in the same way for the same N"};
inline constexpr Setting<Destination> cpu_coverage{"OPENCUDART_CPU_COVERAGE", "--coverage", {OutputFormat::coverage},
    "Write which lines and branches of device code ran on the CPU driver, for genhtml"};
inline constexpr Setting<Switch> cpu_print_ir{"OPENCUDART_CPU_PRINT_IR", "--cpu-print-ir", {},
    "Show each function as the CPU driver has decoded it"};

inline constexpr Setting<findings::KindFilter> check_kinds{"OPENCUDART_CHECK_KINDS", "--kinds", {},
    "Report only these kinds, such as race,sync or !uninitialised or all"};
inline constexpr Setting<NameFilter> check_kernels{"OPENCUDART_CHECK_KERNELS", "--kernels", {},
    "Report only on these kernels, such as softmax,reduce or !cub::*"};
inline constexpr Setting<Path> check_suppressions{"OPENCUDART_CHECK_SUPPRESSIONS", "--suppressions", {},
    "Leave out the findings that the file's lines of KIND: PATTERN cover"};
inline constexpr Setting<Count> check_exit_code{"OPENCUDART_CHECK_EXIT_CODE", "--exit-code", {0, 255},
    "The status if there are findings, in place of 1. With 0 it is the program's own"};
inline constexpr Setting<Destination> check_sarif{"OPENCUDART_CHECK_SARIF", "--sarif", {OutputFormat::sarif},
    "Also write the findings as SARIF, for annotations in CI"};

inline constexpr auto all = std::tie(
    explain, blame, trace, trace_filter, stats, timeline, leaks, leaks_exit_code, report, memory_limit, fail,
    fast, no_queue, sleep_on_wait, copy_threads, no_takeover,
    driver, cpu_devices, cpu_capability, cpu_memory, cpu_threads, cpu_engine, cpu_trap_nan, cpu_seed,
    cpu_coverage, cpu_print_ir,
    check_kinds, check_kernels, check_suppressions, check_exit_code, check_sarif);
// clang-format on

// Writes "opencudart: MESSAGE" to stderr as one line, unless the program has closed stderr.
void warn(std::string_view message);

namespace detail {
std::string_view text_of(const char* variable);
void reject(const char* variable, std::string_view expected);
}  // namespace detail

// The setting's value, or nothing if it is unset, blank, turned off or bad. A bad value earns a warning, so
// read each setting once and keep the answer.
template <typename Kind>
std::optional<typename Kind::Value> read(const Setting<Kind>& setting) {
  const std::string_view text = detail::text_of(setting.variable);
  if (text.empty() || leaves_unset(setting.kind, text)) return std::nullopt;
  auto value = setting.kind.parse(text);
  if (!value) detail::reject(setting.variable, setting.kind.expected());
  return value;
}

// The same without the warning, for a setting that is another part's to complain of.
template <typename Kind>
std::optional<typename Kind::Value> peek(const Setting<Kind>& setting) {
  const std::string_view text = detail::text_of(setting.variable);
  return text.empty() || leaves_unset(setting.kind, text) ? std::nullopt : setting.kind.parse(text);
}

}  // namespace opencudart::settings
