// The one lock that guards everything in device/. An entry point holds it throughout, except while it waits
// or does long work inside an Unlocked scope; whatever it needs afterwards, it must hold by shared_ptr.
//
// A signal handler may call exit, whose handlers may call the driver, and it then never returns to the code
// that it interrupted. So signals are deferred while the lock is held, and a wait leaves no trace.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

namespace opencudart::cpu {

class StateLock {
 public:
  void lock();
  [[nodiscard]] bool try_lock() { return try_lock_for({}); }
  [[nodiscard]] bool try_lock_for(std::chrono::milliseconds patience);
  void unlock();

  // On entry to the driver, this is true only in the handler of a fault, which cannot be deferred.
  [[nodiscard]] static bool is_held_by_this_thread();

 private:
  std::timed_mutex mutex_;
};

StateLock& state_lock();

class Unlocked {
 public:
  Unlocked() { state_lock().unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { state_lock().lock(); }
};

// Keeps the lock but lets signals in, for a write that a full pipe can hold up without end. The state must be
// consistent, since a handler's own calls take the lock over.
class Interruptible {
 public:
  Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

 private:
  bool has_lock_;  // Some calls run without it.
};

// A condition variable for the program's threads, under the state lock. The standard one will not do: its
// notifiers can block until a waiter wakes, which one that is in a signal handler may never do.
class StateCondition {
 public:
  template <typename Predicate>
  void wait(const Predicate& holds) {
    while (!holds()) sleep();
  }
  void notify_all();

 private:
  void sleep();

  std::atomic<std::uint32_t> notifications_ = 0;
  bool has_sleepers_ = false;
};

}  // namespace opencudart::cpu
