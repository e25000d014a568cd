// The launches that no wait has yet seen to end. When the device faults, the culprit is among them.
#pragma once

#include <map>
#include <vector>

#include "diagnostics/events/work.hpp"
#include "diagnostics/output/report.hpp"

namespace opencudart::diagnostics {

class LaunchHistory {
 public:
  struct Queue {
    int device;
    unsigned long long id;
    bool blocks_legacy;  // A wait on the legacy stream waits for it too.
  };

  // What must be known before a call. A wait vouches only for what was launched before it began, and once a
  // kernel has faulted the driver will no longer say which stream it was in.
  struct Start {
    long moment;
    std::optional<Queue> queue;  // Of a launch or an event's record, unless it is being captured.
  };

  [[nodiscard]] Start begin(const Observation& call) const;

  // Learns from a call that has succeeded.
  void note(const Driver& cu, const Observation& call, const Start& start);

  [[nodiscard]] bool empty() const;

  // Lists them, oldest first.
  void describe(Report& report) const;

 private:
  static constexpr size_t most_entries = 64;

  // Launches of one kernel from one place into one stream.
  struct Entry {
    Queue queue;
    Stack site;
    Work last;
    size_t count;
    long moment;
  };

  static Queue queue_of(const Driver& cu, const Observation& call);
  void add(Entry entry);
  void wait_ended(const Driver& cu, const Observation& call, long began);

  std::atomic<long> clock_ = 0;
  std::vector<Entry> entries_;
  bool has_forgotten_ = false;
  std::map<const void*, std::pair<unsigned long long, long>> recorded_;  // In which stream, and when.
};

}  // namespace opencudart::diagnostics
