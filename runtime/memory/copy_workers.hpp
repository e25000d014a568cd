// The runtime's only threads: a few workers that help one caller at a time to move host memory.
//
// The caller never depends on them. A job is cut into parts, which the caller and any worker that has a core
// take one at a time, so on a busy machine the caller does them itself. Workers start when there is a job,
// end after a second without one, and never call the driver.
#pragma once

#include <chrono>
#include <functional>

namespace opencudart::runtime {

// The right to give the workers jobs. Nobody ever waits for it, so there is no lock to fork.
class CopyWorkers {
 public:
  static constexpr int most = 32;

  // Zero if they are turned off, or would not help on so few cores.
  static int count();
  // Whether the user set it. Known once count() has been called.
  static bool count_was_chosen();

  // False if there are none, or another thread has them.
  CopyWorkers();
  CopyWorkers(const CopyWorkers&) = delete;
  CopyWorkers& operator=(const CopyWorkers&) = delete;
  ~CopyWorkers();
  explicit operator bool() const { return held_; }

 private:
  bool held_;
};

// Parts are numbered from 0, and begun in that order.
class CopyJob {
 public:
  using Clock = std::chrono::steady_clock;

  // `do_part` must not throw. No part begins until it is allowed. Without the workers, the caller does all.
  CopyJob(const CopyWorkers& workers, int parts, std::function<void(int part)> do_part,
          int most_workers = CopyWorkers::most);
  CopyJob(const CopyJob&) = delete;
  CopyJob& operator=(const CopyJob&) = delete;

  // Waits for the parts that have begun, and drops the rest.
  ~CopyJob();

  // Lets the parts before `end` begin.
  void allow(int end);

  // Does the next part on the calling thread. False if none may begin.
  [[nodiscard]] bool help();

  // One step of a wait, since `start`, for a part that a worker is doing.
  static void pause(Clock::time_point start);

 private:
  const bool is_alone_;
  int next_alone_ = 0;
  int allowed_alone_ = 0;
  const int parts_;
  const std::function<void(int)> do_part_;
};

}  // namespace opencudart::runtime
