#include "diagnostics/tools/device_clock.hpp"

#include <deque>
#include <map>
#include <thread>

#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/locks.hpp"
#include "driver_layer/loader/relaxed_capture_mode.hpp"

namespace opencudart::diagnostics {
namespace {

using namespace std::chrono_literals;

// An event whose time on the host's clock is known. The two clocks drift, and the driver's float loses
// microseconds after some seconds, so a new one is set every second.
struct Anchor {
  CUevent event = nullptr;
  Clock::time_point time;
};

struct Pending {
  TimedWork timed;
  CUevent before = nullptr;
  CUevent after = nullptr;
};

// All of one context. Its events die with it, so they are touched only while it is current.
struct Track {
  CUcontext context = nullptr;
  int primary_of = no_device;
  std::vector<CUevent> spare;
  std::deque<Pending> pending;

  // These belong to the thread that is collecting.
  std::atomic<bool> collecting = false;
  CUstream anchor_stream = nullptr;
  Anchor anchor;
};

class DeviceClock final : public Tool {
 public:
  DeviceClock(std::vector<WorkListener> listeners, bool takes_times)
      : listeners_{std::move(listeners)}, takes_times_{takes_times} {}

  void watch(Observation& call, Next& next) override {
    if (const Driver* cu = call.has<EndsContext>() ? call.api.started_driver() : nullptr)
      before_driver_exits(*cu);
    const Driver* cu = queues_work(call) ? call.api.bind_context() : nullptr;
    if (cu != nullptr && runs_work(*cu, call.stream())) return time(*cu, call, next);

    next();
    cu = call.has<Waits>() ? call.api.started_driver() : nullptr;
    const ContextId last = call.api.last_context().id;
    if (cu != nullptr && last != ContextId::none && id_of(*cu) == last)
      collect(*cu, current_track(*cu, call));
  }

  // Gives work that is still running a moment to end, but no more: it may never.
  void before_driver_exits(const Driver& cu) override {
    const auto deadline = Clock::now() + 1s;
    CUcontext current = current_context(cu);
    for (const auto& [id, track] : all_tracks()) {
      // Only a primary context's address stays good after its end.
      if (track->primary_of == no_device && track->context != current) continue;
      if (id == ContextId::none || id_of(cu, track->context) != id) continue;
      cu.CtxSetCurrent(track->context);
      while (!collect(cu, *track) && Clock::now() < deadline) std::this_thread::sleep_for(1ms);
      cu.CtxSetCurrent(current);
    }
  }

  int finish() override {
    for (const auto& [id, track] : all_tracks()) {
      auto lock = locked(Lock::tools);
      const std::deque<Pending> untimed = std::exchange(track->pending, {});
      lock.unlock();
      for (const Pending& each : untimed) announce(each.timed);
    }
    return 0;
  }

 private:
  static constexpr size_t most_pending = 8192;

  // Collecting between launches would spread them out, so it is left for the program's waits while it can be.
  static bool has_backlog(const Track& track) {
    const auto lock = locked(Lock::tools);
    return track.pending.size() >= most_pending / 16;
  }

  Track& current_track(const Driver& cu, const Observation& call) {
    CUcontext context = current_context(cu);
    const auto lock = locked(Lock::tools);
    const auto [track, is_new] = tracks_.try_emplace(call.api.last_context().id);
    if (is_new) {
      track->second.context = context;
      track->second.primary_of = call.api.last_context().primary_of;
    }
    return track->second;
  }

  std::vector<std::pair<ContextId, Track*>> all_tracks() {
    const auto lock = locked(Lock::tools);
    std::vector<std::pair<ContextId, Track*>> all;
    all.reserve(tracks_.size());
    for (auto& [id, track] : tracks_) all.emplace_back(id, &track);
    return all;
  }

  // Null if the event cannot be recorded, as in a stream of another context.
  static CUevent stamp(const Driver& cu, Track& track, CUstream stream) {
    CUevent event = nullptr;
    if (auto lock = locked(Lock::tools); !track.spare.empty()) {
      event = track.spare.back();
      track.spare.pop_back();
    }
    if (event == nullptr && cu.EventCreate(&event, CU_EVENT_DEFAULT) != CUDA_SUCCESS) return nullptr;
    if (cu.EventRecord(event, stream) == CUDA_SUCCESS) return event;
    recycle(track, event);
    return nullptr;
  }

  static void recycle(Track& track, CUevent event) {
    const auto lock = locked(Lock::tools);
    if (event != nullptr) track.spare.push_back(event);
  }

  void time(const Driver& cu, Observation& call, Next& next) {
    // Loading a kernel for its first launch is not part of its run.
    if (const auto* launch = call.effect<LaunchesKernel>()) std::ignore = call.api.load(launch->kernel);

    Track& track = current_track(cu, call);
    if (has_backlog(track)) collect(cu, track);
    unsigned long long stream_id = 0;
    Pending pending;
    if (call.api.last_context().id != ContextId::none && runs_work(cu, call.stream())) {
      cu.StreamGetId(call.stream(), &stream_id);
      if (takes_times_) pending.before = stamp(cu, track, call.stream());
    }
    next();
    if (!call.succeeded()) return recycle(track, pending.before);
    if (pending.before != nullptr && runs_work(cu, call.stream()))
      pending.after = stamp(cu, track, call.stream());

    pending.timed = {.work = Work::of(cu, call),
                     .device = call.api.current_device(),
                     .stream = stream_id,
                     .thread = call.thread,
                     .asked = call.start};
    if (auto lock = locked(Lock::tools); pending.after != nullptr && track.pending.size() < most_pending) {
      return track.pending.push_back(pending);
    }
    retire(track, pending);
  }

  // In a stream of its own, which may still queue behind the program's work. Then the old anchor must do.
  static void set_anchor(const Driver& cu, Track& track) {
    if (track.anchor_stream == nullptr &&
        cu.StreamCreateWithPriority(&track.anchor_stream, CU_STREAM_NON_BLOCKING, 0) != CUDA_SUCCESS)
      return;
    CUevent event = stamp(cu, track, track.anchor_stream);
    if (event == nullptr) return;
    const auto deadline = Clock::now() + (track.anchor.event == nullptr ? 100ms : 1ms);
    CUresult state = CUDA_ERROR_NOT_READY;
    while ((state = cu.EventQuery(event)) == CUDA_ERROR_NOT_READY && Clock::now() < deadline)
      std::this_thread::yield();
    recycle(track, state == CUDA_SUCCESS ? std::exchange(track.anchor, {event, Clock::now()}).event : event);
  }

  // Passes on the work that has ended, in the order that it was asked for. True if none is left.
  bool collect(const Driver& cu, Track& track) {
    if (track.collecting.exchange(true)) return false;
    const auto end_turn = [](Track* mine) { mine->collecting = false; };
    const std::unique_ptr<Track, decltype(end_turn)> turn{&track};
    const RelaxedCaptureMode relaxed{cu};

    for (bool is_first = true;; is_first = false) {
      auto lock = locked(Lock::tools);
      if (track.pending.empty()) return true;
      Pending oldest = track.pending.front();
      lock.unlock();

      const auto length = milliseconds_between(cu, oldest.before, oldest.after);
      if (length.status().code() == cudaErrorNotReady) return false;
      if (length && is_first && (track.anchor.event == nullptr || Clock::now() - track.anchor.time > 1s))
        set_anchor(cu, track);
      if (length && track.anchor.event != nullptr) place(cu, track.anchor, oldest, *length);

      lock.lock();
      if (track.pending.empty()) return true;  // The process is exiting.
      track.pending.pop_front();
      lock.unlock();
      retire(track, oldest);
    }
  }

  static void place(const Driver& cu, const Anchor& anchor, Pending& ended, float milliseconds) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    const auto offset = milliseconds_between(cu, anchor.event, ended.before);
    if (!offset) return;
    // The first event precedes the call, but the work cannot.
    const Clock::time_point before = anchor.time + std::chrono::round<Clock::duration>(Milliseconds{*offset});
    ended.timed.start = std::max(before, ended.timed.asked);
    ended.timed.duration = Milliseconds{milliseconds};
  }

  void retire(Track& track, const Pending& ended) const {
    recycle(track, ended.before);
    recycle(track, ended.after);
    announce(ended.timed);
  }

  void announce(const TimedWork& timed) const {
    for (const WorkListener& listener : listeners_) listener(timed);
  }

  const std::vector<WorkListener> listeners_;
  const bool takes_times_;
  std::map<ContextId, Track> tracks_;
};

}  // namespace

std::unique_ptr<Tool> make_device_clock(std::vector<WorkListener> listeners, bool takes_times) {
  return std::make_unique<DeviceClock>(std::move(listeners), takes_times);
}

}  // namespace opencudart::diagnostics
