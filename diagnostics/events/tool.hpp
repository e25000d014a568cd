// A diagnostic. Each call passes through the tools that the settings ask for, one inside the other.
#pragma once

#include <memory>

#include "diagnostics/events/observation.hpp"

namespace opencudart::diagnostics {

// The remaining tools, and then the call itself.
class Next {
 public:
  virtual void operator()() = 0;

 protected:
  ~Next() = default;
};

// What a program says of itself through NVTX.
struct Annotation {
  enum class Kind { mark, start, end };

  Kind kind;
  std::string_view name;
  std::string_view domain;
  uint64_t range = 0;  // The same at its start and its end. 0 for one that nests within its thread's others.
};

// Any thread may call a tool at any time. They share Lock::tools.
class Tool {
 public:
  virtual ~Tool() = default;

  // Either passes the call on, once, or refuses it.
  virtual void watch(Observation& call, Next& next) = 0;

  virtual void annotate(const Annotation& /*note*/, int /*thread*/) {}

  // The process is exiting, and the driver still works.
  virtual void before_driver_exits(const Driver& /*cu*/) {}

  // The program's last destructor has run. Returns the exit status that the tool asks for, or zero.
  virtual int finish() { return 0; }

  // In place of those two, when a signal handler ends the process at once. It may have interrupted anything,
  // so this must neither lock nor allocate.
  virtual int finish_in_signal_handler() { return 0; }
};

}  // namespace opencudart::diagnostics
