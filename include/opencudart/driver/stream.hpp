// Streams, events and host functions.
#pragma once

#include "opencudart/driver/context.hpp"

namespace opencudart::driver {

class Event : public Handle<Event, CUevent, detail::Kind::event> {
 public:
  using Handle::Handle;

  // The flags are CU_EVENT_*.
  static Result<Event> create(const Context& context, unsigned flags = CU_EVENT_DEFAULT);

  Result<> synchronize() const;
  Result<bool> is_done() const;

  // Waits for both events.
  Result<float> milliseconds_since(const Event& start) const;
};

// Any callable with no parameters, to be run on a thread of the driver's. It must not throw or call CUDA. It
// may own handles, whose release then waits for the next synchronize() or new handle.
class HostFunction {
 public:
  template <typename Function>
    requires(!std::is_same_v<Function, HostFunction> && std::is_invocable_v<Function&>)
  HostFunction(Function function)
      : function_{std::make_shared<Function>(std::move(function))}, call_{&call<Function>} {}

  void operator()() const { call_(function_.get()); }

 private:
  template <typename Function>
  static void call(void* function) {
    (*static_cast<Function*>(function))();
  }

  std::shared_ptr<void> function_;
  void (*call_)(void*);
};

struct StreamOptions {
  int priority = 0;           // See Context::priority_range.
  bool non_blocking = false;  // If so, calls that are given no stream do not wait for this one.
};

// borrow() also takes CU_STREAM_LEGACY and CU_STREAM_PER_THREAD.
class Stream : public Handle<Stream, CUstream, detail::Kind::stream> {
 public:
  using Handle::Handle;

  static Result<Stream> create(const Context& context, const StreamOptions& options = {});

  Result<> synchronize() const;
  Result<bool> is_done() const;
  Result<bool> is_capturing() const;
  Result<int> priority() const;

  Result<> record(const Event& event) const;
  Result<> wait(const Event& event) const;

  // Runs the function after the work so far. If that is captured, the graph keeps it for every launch.
  Result<> call(HostFunction function) const;
};

// A stream or none, as a parameter. Like a std::string_view, it must not outlive what it refers to.
class StreamRef {
 public:
  StreamRef() = default;
  StreamRef(const Stream& stream) : stream_{&stream} {}
  StreamRef(const Stream&&) = delete;

  // Null if there is none.
  [[nodiscard]] const Stream* get() const { return stream_; }

 private:
  const Stream* stream_ = nullptr;
};

}  // namespace opencudart::driver
