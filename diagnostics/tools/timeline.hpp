// --timeline: host calls by thread and device work by stream, for Perfetto or chrome://tracing.
#pragma once

#include <map>

#include "diagnostics/events/tool.hpp"
#include "diagnostics/output/output.hpp"
#include "diagnostics/tools/device_clock.hpp"

namespace opencudart::diagnostics {

class Timeline final : public Tool {
 public:
  explicit Timeline(std::unique_ptr<Output> file);

  void watch(Observation& call, Next& next) override;
  void annotate(const Annotation& note, int thread) override;
  void add(const TimedWork& timed);
  int finish() override;

 private:
  // `members` and `details` are JSON: the inside of an object.
  void put(char phase, std::string_view name, unsigned long long row, std::string_view members);
  void put_span(std::string_view name, unsigned long long row, Microseconds start, Microseconds duration,
                std::string_view details);
  void put_name(std::string_view kind, unsigned long long row, std::string_view name);
  void flush();

  // Claims the next stretch of a row, where spans must not overlap. Returns whether the row is new.
  bool claim(unsigned long long row, Microseconds& start, Microseconds duration);

  const std::unique_ptr<Output> file_;
  const int process_;
  std::atomic<unsigned long long> arrows_ = 0;

  // Guarded by Lock::output.
  std::string unwritten_;
  std::map<unsigned long long, Microseconds> row_ends_;
};

}  // namespace opencudart::diagnostics
