#include "diagnostics/tools/timeline.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "base/text/error_texts.hpp"
#include "diagnostics/events/locks.hpp"
#include "diagnostics/output/timeline_file.hpp"

namespace opencudart::diagnostics {
namespace {

constexpr size_t most_unwritten = 64 << 10;
constexpr size_t most_rows = 4096;                          // Past that they are forgotten, and named again.
constexpr unsigned long long first_stream_row = 5'000'000;  // Above any thread's id.

// Every process on a machine shares the steady clock's origin.
Microseconds since_origin(Clock::time_point time) { return time.time_since_epoch(); }

double to_nanosecond(Microseconds time) {
  return Microseconds{std::chrono::round<std::chrono::nanoseconds>(time)}.count();
}

// Only strings are left to the library. Its arrays and objects allocate in their destructors, and so end the
// process when memory runs out.
std::string in_quotes(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string thread_name() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

}  // namespace

Timeline::Timeline(std::unique_ptr<Output> file) : file_{std::move(file)}, process_{getpid()} {
  put_name("process_name", process_, program_invocation_short_name);
  flush();
}

void Timeline::put(char phase, std::string_view name, unsigned long long row, std::string_view members) {
  const std::string event = fmt::format(
      ",\n"
      R"({{"ph":"{}","name":{},"pid":{},"tid":{},{}}})",
      phase, in_quotes(name), process_, row, members);
  auto lock = locked(Lock::output);
  const bool is_full = unwritten_.append(event).size() > most_unwritten;
  lock.unlock();
  if (is_full) flush();
}

void Timeline::put_span(std::string_view name, unsigned long long row, Microseconds start,
                        Microseconds duration, std::string_view details) {
  put('X', name, row,
      fmt::format(R"("cat":"{}","ts":{},"dur":{},"args":{{{}}})", row < first_stream_row ? "host" : "device",
                  to_nanosecond(start), to_nanosecond(duration), details));
}

void Timeline::put_name(std::string_view kind, unsigned long long row, std::string_view name) {
  put('M', kind, row, fmt::format(R"("args":{{"name":{}}})", in_quotes(name)));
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

void Timeline::watch(Observation& call, Next& next) {
  std::string details = fmt::format(R"("arguments":{})", in_quotes(call.arguments_text()));
  next();
  append(details, R"(,"result":"{}")", call.error_text().name);
  if (!call.reason.empty()) append(details, R"(,"reason":{})", in_quotes(call.reason));
  if (const std::string_view library = call.library().name; !library.empty())
    append(details, R"(,"library":{})", in_quotes(library));

  Microseconds start = since_origin(call.start);
  if (claim(call.thread, start, call.duration)) put_name("thread_name", call.thread, thread_name());
  put_span(call.function.name, call.thread, start, call.duration, details);
  // The program has just waited anyway, and may not reach its exit handlers.
  const auto* wait = call.effect<Waits>();
  if ((wait != nullptr && !wait->polls) || call.failed()) flush();
}

// Only the default domain's ranges are sure to nest, as those of a thread's own row must.
void Timeline::annotate(const Annotation& note, int thread) {
  using enum Annotation::Kind;
  Microseconds now = since_origin(Clock::now());
  if (claim(thread, now, {})) put_name("thread_name", thread, thread_name());
  std::string members = fmt::format(
      R"("cat":{},"ts":{})", in_quotes(note.domain.empty() ? "NVTX" : note.domain), to_nanosecond(now));
  if (note.kind == mark) return put('i', note.name, thread, members);
  if (note.range == 0) return put(note.kind == start ? 'B' : 'E', note.name, thread, members);
  append(members, R"(,"id2":{{"local":"{:#x}"}})", note.range);
  put(note.kind == start ? 'b' : 'e', note.name, thread, members);
}

void Timeline::add(const TimedWork& timed) {
  if (!timed.start) return;
  const unsigned long long row = first_stream_row + timed.stream;
  Microseconds start = since_origin(*timed.start);
  if (claim(row, start, timed.duration))
    put_name("thread_name", row, fmt::format("device {}, stream {}", timed.device, timed.stream));

  const Work& work = timed.work;
  std::string details;
  if (work.kind == Work::Kind::kernel) {
    append(details, R"("grid":"{}","block":"{}","shared bytes":{})", shape_text(work.launch.grid),
           shape_text(work.launch.block), work.launch.shared_bytes);
  } else if (work.bytes != 0) {
    append(details, R"("bytes":{})", work.bytes);
  }
  put_span(work.name, row, start, timed.duration, details);

  // An arrow from the call to its work.
  const auto arrow_at = [id = (static_cast<unsigned long long>(process_) << 40) +
                              ++arrows_](Microseconds time) {
    return fmt::format(R"("cat":"work","bp":"e","id":"{:#x}","ts":{})", id, to_nanosecond(time));
  };
  put('s', "work", timed.thread, arrow_at(since_origin(timed.asked)));
  put('f', "work", row, arrow_at(start));
}

int Timeline::finish() {
  flush();
  return 0;
}

}  // namespace opencudart::diagnostics
