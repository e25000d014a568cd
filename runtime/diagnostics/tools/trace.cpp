#include "runtime/diagnostics/tools/trace.hpp"

#include <unistd.h>

#include "runtime/core/error_texts.hpp"
#include "runtime/diagnostics/tools/last_words.hpp"

namespace opencudart::runtime {
namespace {

class Trace final : public Tool {
 public:
  Trace(std::unique_ptr<Output> output, settings::NameFilter::Value filter)
      : log_{std::move(output), "%T.%f %v"}, filter_{std::move(filter)} {
    LastWords::send_to(log_.file());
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
    log_.write(line);
  }

 private:
  const Log log_;
  const settings::NameFilter::Value filter_;
  const int process_ = getpid();
};

}  // namespace

std::unique_ptr<Tool> make_trace(std::unique_ptr<Output> output, const settings::NameFilter::Value& filter) {
  return std::make_unique<Trace>(std::move(output), filter);
}

}  // namespace opencudart::runtime
