#include "diagnostics/output/output.hpp"

#include <fcntl.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "base/settings/output_formats.hpp"
#include "diagnostics/events/locks.hpp"
#include "diagnostics/output/size_limit.hpp"

namespace opencudart::diagnostics {
namespace {

// spdlog's own sinks keep a descriptor, which the program may close and use again.
class OutputSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit OutputSink(Output& output) : output_{output} {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    auto lock = locked(Lock::output);
    formatter_->format(message, line);
    if (output_.file().write({line.data(), line.size()})) return;
    lock.unlock();
    output_.complain_of_errno();
  }

  void flush_() override {}

  Output& output_;
};

// Outputs can share a terminal, a pipe and the file behind stdout or stderr.
bool must_be_unshared(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         standard_descriptor_of({status.st_dev, status.st_ino}) < 0;
}

}  // namespace

std::unique_ptr<Output> Output::open(const Setting& setting, const settings::Destination::Value& destination,
                                     std::vector<FileId>& taken) {
  switch (destination.place) {
    using enum settings::Destination::Place;
    case nowhere: return nullptr;
    case standard_error: return std::unique_ptr<Output>{new Output{setting, "stderr", STDERR_FILENO}};
    case standard_output: return std::unique_ptr<Output>{new Output{setting, "stdout", STDOUT_FILENO}};
    case file: break;
  }
  const std::string path = settings::expand_file_name(destination.path);
  const auto is_this_file = [id = FileId::of(path.c_str())](FileId other) { return id.is(other); };
  const std::string obstacle = std::ranges::any_of(taken, is_this_file)
                                   ? "is another output's file"
                                   : obstacle_to_output(path, setting.kind.format, settings::Extent::start);
  if (!obstacle.empty()) {
    settings::warn(fmt::format("{}: will not write {}, which {}", setting.variable, path, obstacle));
    return nullptr;
  }

  const int flags = setting.kind.format == settings::OutputFormat::timeline ? O_RDWR : O_WRONLY | O_APPEND;
  std::unique_ptr<Output> output{new Output{setting, path, path, flags}};
  if (output->file_.descriptor() < 0) {
    output->complain_of_errno();
    return nullptr;
  }
  if (must_be_unshared(path)) taken.push_back(FileId::of(path.c_str()));
  return output;
}

void Output::complain(std::string_view reason) {
  if (!has_complained_.exchange(true))
    settings::warn(fmt::format("{}: cannot write {}: {}", variable_, name_, reason));
}

void Output::complain_of_errno() { complain(std::generic_category().message(errno)); }

Log::Log(std::unique_ptr<Output> output, const char* pattern)
    : output_{std::move(output)},
      logger_{std::make_shared<spdlog::logger>("", std::make_shared<OutputSink>(*output_))} {
  logger_->set_pattern(pattern);
  logger_->set_error_handler(
      [](const std::string&) {});  // Its own would write to descriptor 2, whatever that is.
}

void Log::write(std::string_view text) const {
  const SizeLimitMuted muted;
  logger_->log(spdlog::level::info, text);
}

}  // namespace opencudart::diagnostics
