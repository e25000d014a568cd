// An event: a name for a point in a stream, or in a capture.
#pragma once

#include "cpu_driver/streams/shared_event.hpp"
#include "cpu_driver/streams/stream.hpp"

namespace opencudart::cpu {

struct Event : HandleOwner<CUevent> {
  static constexpr const char* noun = "event";

  ContextPtr context;
  unsigned flags = 0;
  TaskPtr point;  // Null until it is recorded.

  // Set instead of `point` when the last record was captured.
  std::shared_ptr<Capture> capture;
  Dependencies frontier;

  // Once it is exported or imported: the state that the processes share, and the record that `point` stands
  // for.
  std::shared_ptr<SharedEvent> shared;
  std::uint64_t shared_record = 0;

  void mark(TaskPtr task);
  // `point`, unless another process has recorded the event since.
  const TaskPtr& latest_point();
};

using EventPtr = std::shared_ptr<Event>;

// Both follow the stream into its capture, if it has one.
void record_event(Event& event, Stream& stream);
void wait_for_event(const StreamPtr& stream, Event& event);

// Refuses an event whose last record is in a capture that takes no more work. It comes before any wait.
void require_capture_alive(const Event& event);
// Refuses an event whose last record was captured: there is nothing to wait for, or to ask about.
void require_uncaptured(const Event& event);

}  // namespace opencudart::cpu
