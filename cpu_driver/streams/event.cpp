// Recording events and waiting for them, inside and outside captures.
#include "cpu_driver/streams/event.hpp"

#include <utility>

#include "base/findings/finding.hpp"
#include "cpu_driver/streams/capture.hpp"

namespace opencudart::cpu {

void Event::mark(TaskPtr task) {
  point = std::move(task);
  capture.reset();
  if (!shared) return;
  shared_record = shared->begin_record();
  submit({point}, {.settle = [event = shared, record = shared_record] { event->end_record(record); }});
}

const TaskPtr& Event::latest_point() {
  const std::uint64_t record = shared ? shared->latest_record() : 0;
  if (std::exchange(shared_record, record) == record) return point;
  const auto await_record = [event = shared, record, owner = context] {
    if (event->wait_for(record, owner->halted)) return;
    findings::report(
        {findings::Kind::fault, "another process ended before the work that its event was recorded after"});
    const std::scoped_lock lock{state_lock()};
    record_fault(*owner, CUDA_ERROR_LAUNCH_FAILED);
  };
  return point = submit({}, shared->has_ended(record) ? Job{} : Job{.run = await_record, .may_block = true});
}

void record_event(Event& event, Stream& stream) {
  require(event.context == stream.context, CUDA_ERROR_INVALID_HANDLE,
          "the event and the stream are in different contexts");
  if (!stream.capture) return event.mark(enqueue(stream));
  event.point = nullptr;
  event.capture = stream.capture;
  event.frontier = stream.frontier;
}

void wait_for_event(const StreamPtr& stream, Event& event) {
  if (event.capture) return join_capture(stream, event.capture, event.frontier);
  if (event.latest_point() == nullptr) return;
  require(!stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
          "a captured stream cannot wait for work outside its capture");
  enqueue(*stream, {}, {event.point});
}

void require_capture_alive(const Event& event) {
  require(!event.capture || !(event.capture->ended || event.capture->invalidated),
          "the event was last recorded in a capture that has ended or been spoilt");
}

void require_uncaptured(const Event& event) {
  if (!event.capture) return;
  require_capture_alive(event);
  event.capture->invalidated = true;
  refuse(CUDA_ERROR_CAPTURED_EVENT, "the event was last recorded in a capture");
}

}  // namespace opencudart::cpu
