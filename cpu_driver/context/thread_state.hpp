// What the driver keeps for each of the program's threads.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace opencudart::cpu {

struct Stream;
struct Task;

struct ThreadState {
  std::vector<CUcontext> contexts;  // The last is current. It may have been destroyed since.
  std::map<std::uint64_t, std::weak_ptr<Stream>> streams;  // The per-thread default stream, by context id.
  CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  bool in_host_function = false;
  std::shared_ptr<Task> own_task;  // The run_by_waiter job that the thread is waiting for or running.
};

// The call in progress came through a _ptsz or _ptds name. It is set outside the gate, where nothing may
// throw, and so is no part of the state that this_thread() allocates.
inline constinit thread_local bool default_stream_is_per_thread = false;

// Usable from exit handlers and static destructors too.
ThreadState& this_thread();

// Gives a variable a value until the end of the scope.
template <typename T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_{variable}, previous_{variable} { variable = value; }
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = previous_; }

 private:
  T& variable_;
  T previous_;
};

}  // namespace opencudart::cpu
