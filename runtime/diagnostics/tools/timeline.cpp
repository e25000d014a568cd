#include "runtime/diagnostics/tools/timeline.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "runtime/core/error_texts.hpp"
#include "runtime/core/locks.hpp"
#include "runtime/diagnostics/timeline_file.hpp"
#include "settings/settings.hpp"

namespace opencudart::runtime {
namespace {

using nlohmann::json;

constexpr size_t most_unwritten = 64 << 10;
constexpr size_t most_rows = 4096;                          // Past that they are forgotten, and named again.
constexpr unsigned long long first_stream_row = 5'000'000;  // Above any thread's id.

// Every process on a machine shares the steady clock's origin.
Microseconds since_origin(Clock::time_point time) { return time.time_since_epoch(); }

double to_nanosecond(Microseconds time) {
  return Microseconds{std::chrono::round<std::chrono::nanoseconds>(time)}.count();
}

std::string thread_name() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

std::string shown(dim3 size) {
  std::string text;
  show(text, size);
  return text;
}

}  // namespace

std::unique_ptr<Timeline> Timeline::open(const std::string& name) {
  auto file = OutputFile::open(settings::timeline.variable, name, O_RDWR);
  return file ? std::make_unique<Timeline>(std::move(file)) : nullptr;
}

Timeline::Timeline(std::unique_ptr<OutputFile> file) : file_{std::move(file)}, process_{getpid()} {
  put({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", program_invocation_short_name}}}}, process_);
  flush();
}

void Timeline::put(json event, unsigned long long row) {
  event["pid"] = process_;
  event["tid"] = row;
  const std::string text = event.dump(-1, ' ', false, json::error_handler_t::replace);
  auto lock = locked(Lock::output);
  const bool is_full = unwritten_.append(",\n").append(text).size() > most_unwritten;
  lock.unlock();
  if (is_full) flush();
}

void Timeline::put_span(std::string_view name, unsigned long long row, Microseconds start,
                        Microseconds duration, json details) {
  put({{"ph", "X"},
       {"cat", row < first_stream_row ? "host" : "device"},
       {"name", name},
       {"ts", to_nanosecond(start)},
       {"dur", to_nanosecond(duration)},
       {"args", std::move(details)}},
      row);
}

void Timeline::name_row(unsigned long long row, const std::string& name) {
  put({{"ph", "M"}, {"name", "thread_name"}, {"args", {{"name", name}}}}, row);
}

void Timeline::flush() {
  const auto lock = locked(Lock::output);
  if (!unwritten_.empty()) add_to_timeline(*file_, unwritten_);
  unwritten_.clear();
}

bool Timeline::claim(unsigned long long row, Microseconds& start, Microseconds duration) {
  const auto lock = locked(Lock::output);
  if (row_ends_.size() == most_rows) row_ends_.clear();
  const auto [end, is_new] = row_ends_.try_emplace(row);
  start = std::max(start, end->second);
  end->second = start + duration + std::chrono::nanoseconds{2};  // More than rounding can take away.
  return is_new;
}

void Timeline::watch(Observation& seen, Onward& onward) {
  json details{{"arguments", seen.arguments_text()}};
  onward();
  details["result"] = text_of(seen.result).name;
  if (!seen.reason.empty()) details["reason"] = seen.reason;

  Microseconds start = since_origin(seen.start);
  if (claim(seen.thread, start, seen.duration)) name_row(seen.thread, thread_name());
  put_span(seen.function.name, seen.thread, start, seen.duration, std::move(details));
  // The program has just waited anyway, and may not reach its exit handlers.
  if (seen.function.name.ends_with("Synchronize") || seen.failed()) flush();
}

void Timeline::add(const TimedWork& timed) {
  if (!timed.start) return;
  const unsigned long long row = first_stream_row + timed.stream;
  Microseconds start = since_origin(*timed.start);
  if (claim(row, start, timed.duration))
    name_row(row, fmt::format("device {}, stream {}", timed.device, timed.stream));

  const Work& work = timed.work;
  json details = json::object();
  if (work.bytes != 0) details["bytes"] = work.bytes;
  if (work.role == Function::Role::launches_kernel) {
    details = {{"grid", shown(work.launch.grid)},
               {"block", shown(work.launch.block)},
               {"shared bytes", work.launch.shared_bytes}};
  }
  put_span(work.name, row, start, timed.duration, std::move(details));

  // An arrow from the call to its work.
  json arrow{{"ph", "s"},
             {"cat", "work"},
             {"name", "work"},
             {"bp", "e"},
             {"id", fmt::format("{:#x}", (static_cast<unsigned long long>(process_) << 40) + ++arrows_)},
             {"ts", to_nanosecond(since_origin(timed.asked))}};
  put(arrow, timed.thread);
  arrow["ph"] = "f";
  arrow["ts"] = to_nanosecond(start);
  put(std::move(arrow), row);
}

int Timeline::finish() {
  flush();
  return 0;
}

}  // namespace opencudart::runtime
