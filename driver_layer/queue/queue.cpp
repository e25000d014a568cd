#include "driver_layer/queue/queue.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/settings/settings.hpp"
#include "base/text/error_texts.hpp"
#include "driver_layer/loader/status.hpp"

namespace opencudart::queue {
namespace {

constexpr size_t max_known_calls = 16384;  // Of each subject.

// A program that launches and waits by turns would gain nothing but a handover.
constexpr size_t direct_after_wait = 2;

// Threads that launch side by side are quicker by themselves than through one submitter.
constexpr size_t short_run = 16;
constexpr size_t run_after_interleaving = 64;

constinit thread_local size_t calls_since_wait [[gnu::tls_model("initial-exec")]] = 0;

// Sets `first` if it is unset.
template <typename T>
bool differs_from_first(std::atomic<T>& first, T value) {
  T known = first.load(std::memory_order_relaxed);
  return (known != T{} || !first.compare_exchange_strong(known, value)) && known != value;
}

// A capture is never of the legacy stream.
CUstream origin_of_capture(CUstream stream) {
  return stream == CU_STREAM_PER_THREAD ? nullptr : stream;  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

Queue::Offer Queue::offer(Signature& signature, const Launch* launch) {
  if (stood_aside_since_.load(std::memory_order_relaxed) != nullptr) return {};
  cu_.CtxGetCurrent(&signature.context);
  note_caller(signature.context);

  std::unique_lock lock{mutex_};
  const bool is_worth_it = is_worth_queuing(signature.type->subject);
  while (obstacles_ == 0 && signature.context != nullptr && !submitter_.has_failed()) {
    KnownCalls& known = known_[static_cast<size_t>(signature.type->subject)];
    const auto found = known.find(signature);
    if (found == known.end()) {
      ++statistics_.direct;
      return {.unknown_in_epoch = epoch_};
    }
    if (!is_worth_it || !can_be_queued(found->second, launch)) break;

    if (const Entry* entry = ring_.reserve(found->second, launch != nullptr ? launch->grid() : Grid{})) {
      if (launch != nullptr) launch->copy_arguments(*entry);
      ring_.publish();
      ++statistics_.queued;
      lock.unlock();
      if (submitter_.notify()) return {.is_queued = true};
      stand_aside("the system had no thread to give");
      submitter_.wait_for(ring_.head(), /*may_help=*/true);
      return {.is_queued = true};
    }
    const Ring::Position with_room = ring_.head() - Ring::capacity / 2;
    lock.unlock();
    drain("a full queue", with_room);
    lock.lock();
  }
  ++statistics_.direct;
  return {};
}

bool Queue::is_worth_queuing(Subject subject) {
  const std::thread::id self = std::this_thread::get_id();
  if (producer_.load(std::memory_order_relaxed) != self) {
    const bool is_first = producer_.exchange(self) == std::thread::id{};
    run_needed_ = is_first || producers_run_ >= short_run ? direct_after_wait : run_after_interleaving;
    producers_run_ = 0;
  }
  if (++producers_run_ <= run_needed_) return false;
  if (submitter_.is_crowded()) {
    statistics_.stood_aside_since = "other threads were using its core";
    return false;
  }
  // The driver records an event as quickly as we could queue it, so that is done only to keep the order.
  if (subject == Subject::event) return !are_events_shared_ && !ring_.is_empty();
  return ++calls_since_wait > direct_after_wait;
}

bool Queue::can_be_queued(KnownCall& call, const Launch* launch) {
  using enum KnownCall::Verdict;
  if (call.verdict == unexamined) {
    call.verdict = direct;
    // With the stream in another context, the current one would not say all that the call depends on.
    const Signature& it = call.signature;
    CUcontext context = nullptr;
    const bool is_plain = cu_.StreamGetCtx(it.stream, &context) == CUDA_SUCCESS && context == it.context;
    try {
      if (is_plain && it.type->examine(cu_, call)) call.verdict = queued;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }
  if (call.verdict != queued || launch == nullptr) return call.verdict == queued;
  if (call.lowered_limits_seen != lowered_limits_) {
    if (!fits_shared_memory_limit(cu_, call)) return false;
    call.lowered_limits_seen = lowered_limits_;
  }
  return launch->is_like(call);
}

void Queue::learn(const Signature& signature, uint64_t epoch) {
  std::unique_lock lock{mutex_};
  if (epoch != epoch_) return;
  KnownCalls& known = known_[static_cast<size_t>(signature.type->subject)];
  if (known.size() == max_known_calls) {
    lock.unlock();
    Subjects subjects{};
    subjects[static_cast<size_t>(signature.type->subject)] = true;
    begin_change("too many different calls", subjects);
    --obstacles_;
    return;
  }
  try {
    known.try_emplace(signature, KnownCall{signature});
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next such call goes directly too.
  }
}

// The driver holds up launches into a context that is far behind. Behind those might wait another thread's,
// for another device, which the first device needs in order to go on.
void Queue::note_caller(CUcontext context) {
  const auto note = [](std::atomic<bool>& fact, bool is_true) {
    if (is_true && !fact.load(std::memory_order_relaxed)) fact = true;
    return fact.load(std::memory_order_relaxed);
  };
  if (context == nullptr) return;
  const bool has_threads =
      note(has_other_thread_, differs_from_first(first_thread_, std::this_thread::get_id()));
  if (note(has_other_context_, differs_from_first(first_context_, context)) && has_threads)
    stand_aside("several threads use several contexts");
}

CUresult Queue::before(const char* name, Order order) {
  if (order != Order::lowers_shared_memory_limit) calls_since_wait = 0;
  note_caller(*Result<CUcontext>::from(cu_.CtxGetCurrent));
  switch (order) {
    case Order::follows: return wait(name);
    case Order::frees_memory: begin_change(name, {false, true, false}); break;
    case Order::destroys_event: begin_change(name, {false, false, true}); break;
    case Order::lowers_shared_memory_limit: begin_change(name, {}); break;
    default: begin_change(name, {true, true, true});
  }
  return CUDA_SUCCESS;
}

void Queue::after(Order order, CUstream stream, CUresult result) {
  if (order == Order::shares_event || order == Order::begins_capture || order == Order::ends_capture) {
    const std::scoped_lock lock{mutex_};
    are_events_shared_ |= order == Order::shares_event;
    const auto capture = captures_.find(origin_of_capture(stream));
    const bool has_ended = result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                           result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    if (order == Order::begins_capture && result == CUDA_SUCCESS) {
      ++obstacles_;
      try {
        captures_.insert(origin_of_capture(stream));
      } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it then stays an obstacle.
      }
    } else if (order == Order::ends_capture && has_ended && capture != captures_.end()) {
      captures_.erase(capture);
      --obstacles_;
    }
  }
  if (order == Order::lowers_shared_memory_limit) {
    const std::scoped_lock lock{mutex_};
    ++lowered_limits_;
  }
  if (order != Order::follows) --obstacles_;
  // Once the program has seen a device's fault, its launches must fail too. If memory is short, ours is
  // freed.
  if (is_device_fault(Status{result}.code()) || result == CUDA_ERROR_OUT_OF_MEMORY) forget_all();
}

// Returns the error of a queued call that would otherwise be lost. A device's fault is the driver's to tell.
CUresult Queue::wait(const char* name) {
  drain(name, ring_.head());
  if (!submitter_.has_failed()) return CUDA_SUCCESS;
  const CUresult failure = submitter_.take_failure();
  forget_all();
  if (failure == CUDA_SUCCESS || failure == CUDA_ERROR_DEINITIALIZED ||
      is_device_fault(Status{failure}.code()))
    return CUDA_SUCCESS;
  stand_aside("the driver refused a call that it had accepted before");
  settings::warn(fmt::format("a queued call failed with {}, which {} now returns",
                             text_of(Status{failure}.code()).name, name));
  return failure;
}

void Queue::drain(const char* name, Ring::Position up_to) {
  if (ring_.tail() >= up_to) return;
  const Clock::time_point start = Clock::now();
  submitter_.wait_for(up_to, /*may_help=*/producer_ == std::this_thread::get_id());
  const std::scoped_lock lock{mutex_};
  try {
    Statistics::Waits& waits = statistics_.waits[name];
    ++waits.count;
    waits.time += Clock::now() - start;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it goes uncounted.
  }
}

// Until the obstacle is taken away, nothing is queued or learnt.
void Queue::begin_change(const char* name, Subjects subjects) {
  std::unique_lock lock{mutex_};
  ++obstacles_;
  ++epoch_;
  lock.unlock();
  drain(name, ring_.head());
  lock.lock();
  if (subjects[static_cast<size_t>(Subject::kernel)]) submitter_.forget_graphs();
  for (size_t subject = 0; subject < subject_count; ++subject) {
    if (subjects[subject] && !known_[subject].empty()) known_[subject] = {};
  }
}

void Queue::forget_all() {
  begin_change("a failed call", {true, true, true});
  --obstacles_;
}

void Queue::stand_aside(const char* reason) {
  const char* none = nullptr;
  stood_aside_since_.compare_exchange_strong(none, reason);
}

// Another thread's launches may be held up for ever, and would not have kept this one from exiting.
void Queue::finish() {
  stand_aside("");
  const bool is_own_work = !is_in_queue && producer_ == std::this_thread::get_id();
  const bool was_in_queue = std::exchange(is_in_queue, true);
  submitter_.wait_for(ring_.head(), is_own_work,
                      is_own_work ? Clock::time_point::max() : Clock::now() + std::chrono::seconds{1});
  is_in_queue = was_in_queue;
}

Statistics Queue::statistics() {
  if (is_in_queue) return {};
  const Replay::Counts& replay = submitter_.replay_counts();
  const std::scoped_lock lock{mutex_};
  Statistics all = statistics_;
  all.replayed = replay.launches;
  all.graph_launches = replay.graph_launches;
  all.graphs = replay.graphs;
  if (const char* reason = stood_aside_since_; reason != nullptr && *reason != '\0')
    all.stood_aside_since = reason;
  return all;
}

}  // namespace opencudart::queue
