#include "runtime/diagnostics/tools/trace.hpp"

#include <unistd.h>

#include "runtime/core/error_texts.hpp"
#include "runtime/diagnostics/output.hpp"
#include "runtime/diagnostics/tools/last_words.hpp"
#include "settings/settings.hpp"

namespace opencudart::runtime {
namespace {

class Trace final : public Tool {
 public:
  Trace(std::unique_ptr<Log> log, settings::NameFilter::Value filter)
      : log_{std::move(log)}, filter_{std::move(filter)} {
    LastWords::send_to(log_->descriptor());
  }

  void watch(Observation& seen, Onward& onward) override {
    if (!filter_.admits(seen.function.name)) return onward();

    std::string line;
    line.reserve(512);
    append(line, "[{}:{}] {}{}({})", process_, seen.thread, seen.function.exported, seen.twin,
           seen.arguments_text());
    {
      const LastWords in_case_of_a_crash{line};
      onward();
    }
    const auto tenths = static_cast<long long>(seen.duration.count() * 10);  // Formatting a float is slow.
    append(line, " = {} ({}.{} us)", text_of(seen.result).name, tenths / 10, tenths % 10);
    if (const std::string outputs = seen.outputs_text(); !outputs.empty()) append(line, " -> {}", outputs);
    if (!seen.reason.empty()) append(line, ": {}", seen.reason);
    log_->write(line);
  }

 private:
  const std::unique_ptr<Log> log_;
  const settings::NameFilter::Value filter_;
  const int process_ = getpid();
};

}  // namespace

std::unique_ptr<Tool> make_trace(const settings::PathOr::Value& target,
                                 const settings::NameFilter::Value& filter) {
  auto log = Log::open(settings::trace.variable, target, "%T.%f %v");
  return log ? std::make_unique<Trace>(std::move(log), filter) : nullptr;
}

}  // namespace opencudart::runtime
