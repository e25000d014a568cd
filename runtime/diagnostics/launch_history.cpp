#include "runtime/diagnostics/launch_history.hpp"

#include <algorithm>

#include "runtime/core/contexts.hpp"
#include "runtime/core/locks.hpp"

namespace opencudart::runtime {

LaunchHistory::Queue LaunchHistory::queue_of(const Driver& cu, CUstream stream) {
  Queue queue{.device = *current_device(cu)};
  unsigned flags = 0;
  cu.StreamGetId(stream, &queue.id);
  cu.StreamGetFlags(stream, &flags);
  queue.blocks_legacy = (flags & CU_STREAM_NON_BLOCKING) == 0;
  return queue;
}

LaunchHistory::Start LaunchHistory::begin(const Observation& seen) const {
  const bool takes_a_place = seen.function.launches() || seen.function.name.starts_with("cudaEventRecord");
  const Driver* cu = takes_a_place ? driver_in_context() : nullptr;
  if (cu == nullptr || !runs_work(*cu, seen.stream())) return {clock_};
  return {clock_, queue_of(*cu, seen.stream())};
}

void LaunchHistory::note(const Driver& cu, const Observation& seen, const Start& start) {
  const Function& function = seen.function;
  if (start.queue && function.launches()) {
    add({*start.queue, seen.stack(), Work::of(cu, seen), 1, ++clock_});
  } else if (start.queue) {
    const auto lock = locked(Lock::diagnostics);
    recorded_[seen.argument<CUevent>("event")] = {start.queue->id, start.moment};
  } else if (function.name == "cudaEventDestroy") {
    const auto lock = locked(Lock::diagnostics);
    recorded_.erase(seen.argument<CUevent>("event"));
  } else if (function.role == Function::Role::waits || function.role == Function::Role::resets_device ||
             (function.role == Function::Role::copies && !seen.has("stream") && !seen.moves_nothing() &&
              Work::of(cu, seen).name == device_to_host)) {
    wait_ended(cu, seen, start.moment);
  }
}

void LaunchHistory::add(Entry entry) {
  const auto lock = locked(Lock::diagnostics);
  const auto same = std::ranges::find_if(entries_, [&](const Entry& older) {
    return older.site == entry.site && older.queue.id == entry.queue.id && older.last.name == entry.last.name;
  });
  if (same != entries_.end()) {
    entry.count += same->count;
    entries_.erase(same);
  } else if (entries_.size() == most_entries) {
    entries_.erase(entries_.begin());
    has_forgotten_ = true;
  }
  entries_.push_back(entry);
}

void LaunchHistory::wait_ended(const Driver& cu, const Observation& seen, long began) {
  const bool on_stream = seen.has("stream") || seen.function.role == Function::Role::copies;
  // Such a call waited for nothing, and to ask for the stream's id could break the capture.
  if (on_stream && !runs_work(cu, seen.stream())) return;
  const Queue waited = on_stream ? queue_of(cu, seen.stream()) : Queue{.device = *current_device(cu)};
  const bool on_legacy = on_stream && seen.stream() == CU_STREAM_LEGACY;

  const auto lock = locked(Lock::diagnostics);
  const auto record = recorded_.find(seen.argument<CUevent>("event"));
  std::erase_if(entries_, [&](const Entry& entry) {
    if (seen.has("event")) {
      return record != recorded_.end() && entry.queue.id == record->second.first &&
             entry.moment <= record->second.second;
    }
    return entry.moment <= began && entry.queue.device == waited.device &&
           (!on_stream || entry.queue.id == waited.id || (on_legacy && entry.queue.blocks_legacy));
  });
  has_forgotten_ = has_forgotten_ && !entries_.empty();
}

bool LaunchHistory::empty() const {
  const auto lock = locked(Lock::diagnostics);
  return entries_.empty();
}

void LaunchHistory::describe(Report& report) const {
  auto lock = locked(Lock::diagnostics);
  const std::vector<Entry> entries = entries_;
  const bool has_forgotten = has_forgotten_;
  lock.unlock();

  if (entries.empty()) {
    return report.line(
        "this runtime has launched nothing since the last good synchronisation: suspect a library that has "
        "its own");
  }
  report.line("launched since the last good synchronisation, oldest first:");
  if (has_forgotten) report.line("  (earlier ones are left out)");
  for (const Entry& entry : entries) {
    report.line("  {} at {}, in stream {}{}", entry.last.title(),
                entry.site.frames(entry.last.name).front().place, entry.queue.id,
                entry.count > 1 ? fmt::format(", {} times", entry.count) : "");
  }
  if (entries.size() > 1 || entries.front().count > 1)
    report.line("--blame (OPENCUDART_BLAME=1) finds the one");
}

}  // namespace opencudart::runtime
