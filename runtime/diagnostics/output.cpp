#include "runtime/diagnostics/output.hpp"

#include <fcntl.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "runtime/core/locks.hpp"
#include "runtime/diagnostics/size_limit.hpp"
#include "settings/settings.hpp"

namespace opencudart::runtime {
namespace {

struct OutputLock {
  using mutex_t = std::mutex;
  static mutex_t& mutex() { return mutex_of(Lock::output); }
};

std::string expanded(std::string_view name) {
  std::string path;
  while (!name.empty()) {
    const bool is_escape = name.starts_with("%p") || name.starts_with("%%");
    path += name.starts_with("%p") ? std::to_string(getpid()) : std::string{name.front()};
    name.remove_prefix(is_escape ? 2 : 1);
  }
  return path;
}

}  // namespace

std::unique_ptr<OutputFile> OutputFile::open(const char* variable, std::string_view name, int flags) {
  std::unique_ptr<OutputFile> file{new OutputFile{variable, expanded(name)}};
  file->descriptor_ = ::open(file->path_.c_str(), flags | O_CREAT | O_CLOEXEC, 0666);
  if (file->descriptor_ < 0) {
    file->complain();
    return nullptr;
  }
  flock(file->descriptor_, LOCK_SH);  // Tells another `opencudart run` not to empty it.
  return file;
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void OutputFile::complain() {
  if (has_complained_.exchange(true)) return;
  settings::warn(
      fmt::format("{}: cannot write {}: {}", variable_, path_, std::generic_category().message(errno)));
}

std::unique_ptr<Log> Log::open(const char* variable, const settings::PathOr::Value& target,
                               const char* pattern) {
  auto log = std::make_unique<Log>();
  if (!target.is_keyword) {
    log->file_ = OutputFile::open(variable, target.path, O_WRONLY | O_APPEND);
    if (!log->file_) return nullptr;
    log->stream_ = fdopen(log->file_->descriptor(), "a");
    if (log->stream_ == nullptr) throw std::bad_alloc{};
    std::setvbuf(log->stream_, nullptr, _IONBF, 0);  // A buffer would cut long text in two.
  }
  log->logger_ = std::make_shared<spdlog::logger>(
      variable, std::make_shared<spdlog::sinks::stdout_sink_base<OutputLock>>(log->stream_));
  log->logger_->set_pattern(pattern);
  return log;
}

void Log::write(std::string_view text) const {
  const SizeLimitMuted muted;
  logger_->log(spdlog::level::info, text);
  if (file_ && std::ferror(stream_) != 0) file_->complain();
}

}  // namespace opencudart::runtime
