// A ring of the last log lines, and those who want to hear of new ones.
#include "cpu_driver/core/log.hpp"

#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>

#include "base/settings/settings.hpp"
#include "base/threads/signals.hpp"
#include "cpu_driver/core/handles.hpp"

namespace opencudart::cpu {
namespace {

constexpr std::size_t lines_kept = 100;

std::FILE* open_log_file() {
  const char* path = secure_getenv("CUDA_LOG_FILE");
  if (path == nullptr || *path == '\0') return nullptr;
  if (path == std::string_view{"stdout"}) return stdout;
  std::FILE* file = path == std::string_view{"stderr"} ? stderr : std::fopen(path, "ae");
  if (file == nullptr) settings::warn(fmt::format("ignoring CUDA_LOG_FILE: cannot open {}", path));
  return file;
}

struct Log {
  std::deque<std::string> lines;
  CUlogIterator end = 0;
  std::map<std::uintptr_t, std::pair<CUlogsCallback, void*>> callbacks;
  std::uintptr_t last_callback = 0;
  std::FILE* const file = open_log_file();
};

// It guards the Log from before its construction, and fork takes it: a child may use the log.
constinit std::mutex mutex;

[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });

}  // namespace

void log_error(std::string_view function, std::string_view reason) {
  std::string message = fmt::format("{}: {}", function, reason);
  const std::string line = fmt::format("[CUDA][E] {}\n", message);
  std::optional<DeferredSignals> deferred{std::in_place};  // A handler's exit may lead back here.
  std::unique_lock lock{mutex};
  Log& log = immortal<Log>();
  log.lines.push_back(line);
  ++log.end;
  if (log.lines.size() > lines_kept) log.lines.pop_front();
  const auto callbacks = log.callbacks;
  lock.unlock();
  deferred.reset();
  if (log.file != nullptr) {
    std::fputs(line.c_str(), log.file);
    std::fflush(log.file);
  }
  for (const auto& [handle, callback] : callbacks)
    callback.first(callback.second, CU_LOG_LEVEL_ERROR, message.data(), message.size());
}

CUlogsCallbackHandle add_log_callback(CUlogsCallback callback, void* data) {
  const std::scoped_lock lock{mutex};
  Log& log = immortal<Log>();
  log.callbacks[++log.last_callback] = {callback, data};
  return reinterpret_cast<CUlogsCallbackHandle>(log.last_callback);
}

bool remove_log_callback(CUlogsCallbackHandle handle) {
  const std::scoped_lock lock{mutex};
  Log& log = immortal<Log>();
  return log.callbacks.erase(reinterpret_cast<std::uintptr_t>(handle)) != 0;
}

CUlogIterator log_end() {
  const std::scoped_lock lock{mutex};
  Log& log = immortal<Log>();
  return log.end;
}

std::optional<std::string> log_text(CUlogIterator first, std::size_t capacity) {
  const std::scoped_lock lock{mutex};
  Log& log = immortal<Log>();
  const std::size_t wanted = first < log.end ? log.end - first : 0;
  std::string text;
  std::size_t taken = 0;
  for (auto line = log.lines.rbegin(); line != log.lines.rend() && taken < wanted; ++line, ++taken) {
    if (text.size() + line->size() > capacity) break;
    text.insert(0, *line);
  }
  if (taken == wanted) return text;
  if (taken == 0) return std::nullopt;
  const std::string notice = fmt::format("[CUDA][W] {} earlier lines are left out\n", wanted - taken);
  return notice.size() + text.size() <= capacity ? notice + text : text;
}

}  // namespace opencudart::cpu
