// What the library that `opencudart run` preloads, cli/preload, offers to the others. In a process that was
// started without it, these functions are null.
#pragma once

namespace opencudart {

struct ImmediateExitHandler {
  int (*run)(int status);  // Returns the status to exit with.
  ImmediateExitHandler* next = nullptr;
};

}  // namespace opencudart

extern "C" {

// Whether descriptor 1 or 2 is what the process started with, or what the program has redirected it to.
[[gnu::weak, gnu::visibility("default")]] bool opencudart_is_standard_stream(int descriptor);

// Has _exit, _Exit and quick_exit run the handler, which must last. It may be run in a signal handler, and in
// a child of vfork.
[[gnu::weak, gnu::visibility("default")]] void opencudart_at_immediate_exit(
    opencudart::ImmediateExitHandler* handler);
}
