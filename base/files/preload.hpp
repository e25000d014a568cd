// What the libraries that `opencudart run` preloads offer to one another. A weak function is null in a
// process that was started without its library.
#pragma once

#include <cstddef>
#include <cstdint>

namespace opencudart {

struct ImmediateExitHandler {
  int (*run)(int status);  // Returns the status to exit with.
  ImmediateExitHandler* next = nullptr;
};

// The copy of NVIDIA's runtime that a file had to itself. All zeros stand for the shared runtime.
struct PrivateRuntime {
  size_t number = 0;  // Small: a file gets that of one that has been unloaded.
  uint64_t load = 0;  // Never the same twice.
  int release = 0;    // As CUDART_VERSION counts, if it is known.
};

// Through which copy the thread's latest call has come, if through any. It answers once for each call.
using TakeCaller = const PrivateRuntime* (*)();

// A place in the program's host code. The texts are printable, and last.
struct HostSite {
  struct Text {
    const char* call;  // "cudaMalloc", if it is one.
    const char* function;
    const char* place;  // "/home/main.cu:31" or "app+0x1a2b".
  };

  [[nodiscard]] virtual Text describe() const = 0;

 protected:
  ~HostSite() = default;
};

}  // namespace opencudart

extern "C" {

// Each runtime has this, for takeover to call before it sends a file there.
[[gnu::visibility("default")]] void opencudart_serve_private_runtimes(opencudart::TakeCaller take_caller);

// From the interposer: dlsym, for those of us whose calls to the driver are not the program's. The
// diagnostics do not see those calls, but the queue keeps them in order.
[[gnu::weak, gnu::visibility("default")]] void* opencudart_find_past_interposer(void* library,
                                                                                const char* name);

// From the interposer, under `opencudart check`: where the program is, for the CPU driver's reports. With a
// null address it is the call that the thread is in. The answer lasts, and is null if it is unknown.
[[gnu::weak, gnu::visibility("default")]] const opencudart::HostSite* opencudart_host_site(
    const void* address);

// The rest are from cli/preload.

// Whether descriptor 1 or 2 is what the process started with, or what the program has redirected it to.
[[gnu::weak, gnu::visibility("default")]] bool opencudart_is_standard_stream(int descriptor);

// Has _exit, _Exit and quick_exit run the handler, which must last. It may be run in a signal handler, and in
// a child of vfork.
[[gnu::weak, gnu::visibility("default")]] void opencudart_at_immediate_exit(
    opencudart::ImmediateExitHandler* handler);
}
