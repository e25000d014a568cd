#include "diagnostics/tools/trace.hpp"

#include <unistd.h>

#include "base/text/error_texts.hpp"
#include "diagnostics/output/crash_handler.hpp"

namespace opencudart::diagnostics {
namespace {

class Trace final : public Tool {
 public:
  Trace(std::unique_ptr<Output> output, settings::NameFilter::Value filter)
      : log_{std::move(output), "%T.%f %v"}, filter_{std::move(filter)} {
    CrashHandler::send_to(log_.file());
  }

  void watch(Observation& call, Next& next) override {
    if (!filter_.admits(call.function.name)) return next();

    std::string line;
    line.reserve(512);
    append(line, "[{}:{}] {}{}({})", process_, call.thread, call.function.exported, call.suffix,
           call.arguments_text());
    {
      const CrashHandler in_case_of_a_crash{line};
      next();
    }
    const auto tenths = static_cast<long long>(call.duration.count() * 10);  // Formatting a float is slow.
    append(line, " = {} ({}.{} us)", call.error_text().name, tenths / 10, tenths % 10);
    if (const std::string outputs = call.outputs_text(); !outputs.empty()) append(line, " -> {}", outputs);
    if (!call.reason.empty()) append(line, ": {}", call.reason);
    if (const std::string_view library = call.library().name; !library.empty())
      append(line, " [{}]", library);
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

}  // namespace opencudart::diagnostics
