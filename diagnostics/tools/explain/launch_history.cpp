#include "diagnostics/tools/explain/launch_history.hpp"

#include <algorithm>

#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {

LaunchHistory::Queue LaunchHistory::queue_of(const Driver& cu, const Observation& call) {
  CUstream stream = call.stream();
  Queue queue{.device = call.api.current_device()};
  unsigned flags = 0;
  cu.StreamGetId(stream, &queue.id);
  cu.StreamGetFlags(stream, &flags);
  queue.blocks_legacy = (flags & CU_STREAM_NON_BLOCKING) == 0;
  return queue;
}

LaunchHistory::Start LaunchHistory::begin(const Observation& call) const {
  const bool takes_a_place = call.launches() || call.has<RecordsEvent>();
  const Driver* cu = takes_a_place ? call.api.bind_context() : nullptr;
  if (cu == nullptr || !runs_work(*cu, call.stream())) return {clock_};
  return {clock_, queue_of(*cu, call)};
}

void LaunchHistory::note(const Driver& cu, const Observation& call, const Start& start) {
  const auto* releases = call.effect<Releases>();
  const auto* copy = call.effect<Copies>();
  const auto* ends = call.effect<EndsContext>();
  if (start.queue && call.launches()) {
    add({*start.queue, call.stack(), Work::of(cu, call), 1, ++clock_});
  } else if (start.queue) {
    const auto lock = locked(Lock::tools);
    recorded_[call.effect<RecordsEvent>()->event] = {start.queue->id, start.moment};
  } else if (releases != nullptr && releases->kind == Resource::event) {
    const auto lock = locked(Lock::tools);
    recorded_.erase(releases->handle.value);
  } else if (call.has<Waits>() || (ends != nullptr && !ends->primary_of) ||
             (copy != nullptr && !call.names_stream() && queues_work(call) &&
              direction_of(cu, *copy) == Direction::device_to_host)) {
    wait_ended(cu, call, start.moment);
  }
}

void LaunchHistory::add(Entry entry) {
  const auto lock = locked(Lock::tools);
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

void LaunchHistory::wait_ended(const Driver& cu, const Observation& call, long began) {
  const bool on_stream = call.names_stream() || call.has<Copies>();
  const auto* wait = call.effect<Waits>();
  const std::optional<CUevent> event = wait != nullptr ? wait->event : std::nullopt;
  // Such a call waited for nothing, and to ask for the stream's id could break the capture.
  if (on_stream && !runs_work(cu, call.stream())) return;
  const Queue waited = on_stream ? queue_of(cu, call) : Queue{.device = call.api.current_device()};
  const bool on_legacy = on_stream && call.stream() == CU_STREAM_LEGACY;

  const auto lock = locked(Lock::tools);
  const auto record = recorded_.find(event.value_or(nullptr));
  std::erase_if(entries_, [&](const Entry& entry) {
    if (event) {
      return record != recorded_.end() && entry.queue.id == record->second.first &&
             entry.moment <= record->second.second;
    }
    return entry.moment <= began && entry.queue.device == waited.device &&
           (!on_stream || entry.queue.id == waited.id || (on_legacy && entry.queue.blocks_legacy));
  });
  has_forgotten_ = has_forgotten_ && !entries_.empty();
}

bool LaunchHistory::empty() const {
  const auto lock = locked(Lock::tools);
  return entries_.empty();
}

void LaunchHistory::describe(Report& report) const {
  auto lock = locked(Lock::tools);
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
                place_of(entry.site.frames(entry.last.name)), entry.queue.id,
                entry.count > 1 ? fmt::format(", {} times", entry.count) : "");
  }
  if (entries.size() > 1 || entries.front().count > 1)
    report.line("--blame (OPENCUDART_BLAME=1) finds the one");
}

}  // namespace opencudart::diagnostics
