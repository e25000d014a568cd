// The manual's Event Management.
#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

EventPtr usable_event(CUevent handle) {
  EventPtr event = lookup<Event>(handle);
  require_usable(*event->context);
  return event;
}

// Unlike a wait or a query, a measurement leaves the event's capture sound.
EventPtr timed_event(CUevent handle) {
  EventPtr event = usable_event(handle);
  require_capture_alive(*event);
  require(!event->capture, CUDA_ERROR_CAPTURED_EVENT, "an event was last recorded in a capture");
  require(event->point != nullptr, CUDA_ERROR_INVALID_HANDLE, "an event was never recorded");
  require((event->flags & CU_EVENT_DISABLE_TIMING) == 0, CUDA_ERROR_INVALID_HANDLE, "an event keeps no time");
  return event;
}

EventPtr event_to_watch(CUevent handle) {
  EventPtr event = usable_event(handle);
  require_uncaptured(*event);
  require_unsafe_call_allowed();
  return event;
}

}  // namespace

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return enter([&] {
    const auto event = std::make_shared<Event>();
    event->context = current_context();
    event->flags = flags;
    CUevent& result = required(handle);
    require_flags(flags, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS);
    require((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0,
            "an interprocess event cannot keep time");
    result = publish(event);
  });
}

CUresult cuEventDestroy(CUevent event) {
  return enter<Needs::driver_even_in_callback>([&] { withdraw(*usable_event(event)); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}

CUresult cuEventRecordWithFlags(CUevent recorded, CUstream handle, unsigned flags) {
  return enter([&] {
    const StreamPtr stream = stream_for_work(handle);
    const EventPtr event = lookup<Event>(recorded);
    require_flags(flags, CU_EVENT_RECORD_EXTERNAL);
    if (flags == CU_EVENT_RECORD_DEFAULT) return record_event(*event, *stream);
    require(stream->capture != nullptr, CUDA_ERROR_ILLEGAL_STATE,
            "an external record is for a stream that is being captured");
    issue(*stream, EventRecord{event});
  });
}

CUresult cuEventQuery(CUevent handle) {
  return enter<Needs::driver_even_in_callback>([&] {
    const EventPtr event = event_to_watch(handle);
    return query(*event->context, {event->latest_point()});
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return enter([&] {
    const EventPtr event = event_to_watch(handle);
    synchronize(*event->context, {event->latest_point()});
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return enter([&] {
    require(milliseconds != nullptr, CUDA_ERROR_INVALID_HANDLE, "the result pointer is null");
    const EventPtr events[] = {timed_event(start), timed_event(end)};
    require(events[0]->context == events[1]->context, CUDA_ERROR_INVALID_HANDLE,
            "the events are in different contexts");
    if (!events[0]->point->done || !events[1]->point->done) return CUDA_ERROR_NOT_READY;
    for (const EventPtr& event : events) note_seen(event->point);
    *milliseconds = std::chrono::duration<float, std::milli>{events[1]->point->finish_time -
                                                             events[0]->point->finish_time}
                        .count();
    return CUDA_SUCCESS;
  });
}
