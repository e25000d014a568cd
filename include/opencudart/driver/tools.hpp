// What a program tells profilers and debuggers: a range to profile, and how to dump core.
#pragma once

#include "opencudart/driver/context.hpp"

namespace opencudart::driver {

// A profiler that was started with collection off collects the context's work for as long as this lives.
// Ranges of one Context and its copies may nest and overlap.
class ProfilerRange : public detail::Held, detail::MoveOnly {
 public:
  using Held::Held;

  static Result<ProfilerRange> start(const Context& context);
};

// What the driver writes when a kernel faults. Its environment variables take precedence.
struct CoreDumpSettings {
  bool on_exception = false;
  std::string file{};  // Up to 1023 characters. If empty, it is left as it is.
  unsigned flags = 0;  // CU_COREDUMP_SKIP_*.

  bool operator==(const CoreDumpSettings&) const = default;
};

Result<CoreDumpSettings> core_dump_settings(const Context& context);
Result<> set_core_dump_settings(const Context& context, const CoreDumpSettings& settings);

// The process's settings, which contexts made afterwards start with.
Result<CoreDumpSettings> core_dump_settings();
Result<> set_core_dump_settings(const CoreDumpSettings& settings);

}  // namespace opencudart::driver
