// Gives the diagnostics their turn when a program ends without its exit handlers.
#include <unistd.h>

#include <cstdlib>

#include "base/files/preload.hpp"
#include "cli/preload/start.hpp"

// at_quick_exit is this with no argument. glibc passes the status to the handler, as it does for on_exit.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __cxa_at_quick_exit(void (*handler)(void*, int status), void* library);

namespace opencudart::preload {
namespace {

constinit NextDefinition<void(int)> next_exit{"_exit"};
constinit std::atomic<ImmediateExitHandler*> exit_handlers = nullptr;  // One for each runtime in the process.

int run_exit_handlers(int status) {
  for (const ImmediateExitHandler* handler = exit_handlers; handler != nullptr; handler = handler->next)
    status = handler->run(status);
  return status;
}

[[noreturn]] void exit_at_once(int status) {
  next_exit.get()(run_exit_handlers(status));
  __builtin_unreachable();
}

}  // namespace

void start_watching_exits() {
  next_exit.get();
  // quick_exit goes on to libc's own _exit, which cannot be hidden. The first handler registered is the last
  // run.
  __cxa_at_quick_exit(
      [](void*, int status) {
        if (const int wanted = run_exit_handlers(status); wanted != status) next_exit.get()(wanted);
      },
      nullptr);
}

}  // namespace opencudart::preload

void opencudart_at_immediate_exit(opencudart::ImmediateExitHandler* handler) {
  auto& first = opencudart::preload::exit_handlers;
  handler->next = first;
  while (!first.compare_exchange_weak(handler->next, handler)) {
  }
}

void _exit(int status) { opencudart::preload::exit_at_once(status); }

void _Exit(int status) noexcept { opencudart::preload::exit_at_once(status); }
