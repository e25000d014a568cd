// Decides which calls are queued, and keeps all the others in order with them.
#pragma once

#include <set>
#include <thread>
#include <unordered_map>

#include "driver_layer/loader/queue_statistics.hpp"
#include "driver_layer/queue/call_order.hpp"
#include "driver_layer/queue/launch.hpp"
#include "driver_layer/queue/submitter.hpp"

namespace opencudart::queue {

// One serves the process, so the driver gets calls in the order of their making, whichever threads made them.
// It is never destroyed.
class Queue {
 public:
  explicit Queue(const Driver& cu) : cu_{cu}, submitter_{cu, ring_} {}

  // Makes a call that is never queued. `stream` matters to captures alone.
  template <typename Call>
  CUresult call(const char* name, Order order, CUstream stream, Call to_driver) {
    if (const CUresult lost = before(name, order); lost != CUDA_SUCCESS) return lost;
    const CUresult result = to_driver();
    after(order, stream, result);
    return result;
  }

  // Queues a call, or else makes it. `launch` is null for other calls.
  template <typename Call>
  CUresult queue_or_call(const char* name, Signature signature, const Launch* launch, Call to_driver) {
    const Offer offered = offer(signature, launch);
    if (offered.is_queued) return CUDA_SUCCESS;
    if (const CUresult lost = wait(name); lost != CUDA_SUCCESS) return lost;
    const CUresult result = to_driver();
    after(Order::follows, nullptr, result);
    if (result == CUDA_SUCCESS && offered.unknown_in_epoch) learn(signature, *offered.unknown_in_epoch);
    return result;
  }

  // From now on nothing is queued. The reason goes after "since".
  void stand_aside(const char* reason);

  // The same, and submits the rest while the driver is still there.
  void finish();

  [[nodiscard]] bool may_be_capturing() const { return obstacles_.load() != 0; }

  Statistics statistics();

 private:
  using Subjects = std::array<bool, subject_count>;
  using KnownCalls = std::unordered_map<Signature, KnownCall, SignatureHash>;

  struct Offer {
    bool is_queued = false;
    std::optional<uint64_t> unknown_in_epoch;
  };

  Offer offer(Signature& signature, const Launch* launch);
  bool is_worth_queuing(Subject subject);
  bool can_be_queued(KnownCall& call, const Launch* launch);
  void learn(const Signature& signature, uint64_t epoch);

  CUresult before(const char* name, Order order);
  void after(Order order, CUstream stream, CUresult result);
  void note_caller(CUcontext context);
  CUresult wait(const char* name);
  void drain(const char* name, Ring::Position up_to);
  void begin_change(const char* name, Subjects subjects);
  void forget_all();

  const Driver& cu_;
  Ring ring_;
  Submitter submitter_;

  std::atomic<const char*> stood_aside_since_ = nullptr;
  std::atomic<int> obstacles_ = 0;  // Captures, and calls under way that change what is valid.
  std::atomic<std::thread::id> producer_;
  std::atomic<std::thread::id> first_thread_;
  std::atomic<CUcontext> first_context_ = nullptr;
  std::atomic<bool> has_other_thread_ = false;
  std::atomic<bool> has_other_context_ = false;

  // Guards the ring's head and all below. An entry points to its KnownCall, so forgetting needs an empty
  // ring.
  std::mutex mutex_;
  std::array<KnownCalls, subject_count> known_;
  uint64_t epoch_ = 0;
  uint64_t lowered_limits_ = 0;
  std::multiset<CUstream> captures_;
  bool are_events_shared_ = false;
  size_t producers_run_ = 0;  // Its calls since another thread's.
  size_t run_needed_ = 0;
  Statistics statistics_;
};

}  // namespace opencudart::queue
