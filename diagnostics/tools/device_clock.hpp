// Times each kernel, graph, copy and set on the device, between two events in its own stream. It never makes
// the program wait: times are collected as the work ends.
#pragma once

#include <functional>

#include "diagnostics/events/tool.hpp"
#include "diagnostics/events/work.hpp"

namespace opencudart::diagnostics {

struct TimedWork {
  Work work;
  int device;
  unsigned long long stream;  // The driver's id of it.
  int thread;                 // Which asked for it,
  Clock::time_point asked;    // and when.

  // By the host's clock. Nothing if the work could not be timed.
  std::optional<Clock::time_point> start;
  Microseconds duration{};
};

// Hears of each piece of work once, from any thread, with no lock held.
using WorkListener = std::function<void(const TimedWork&)>;

// Unless it takes times, it only tells of the work.
std::unique_ptr<Tool> make_device_clock(std::vector<WorkListener> listeners, bool takes_times);

}  // namespace opencudart::diagnostics
