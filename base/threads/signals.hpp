// Keeps the program's signal handlers out of code that they must not interrupt.
#pragma once

#include <pthread.h>

#include <csignal>
#include <initializer_list>

namespace opencudart {

// Blocks all signals that can wait, on the calling thread, and returns its mask from before.
inline sigset_t block_signals() {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  // The thread's own instructions raise these, and the system kills a process that has them blocked.
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  return before;
}

inline void set_signal_mask(const sigset_t& mask) { pthread_sigmask(SIG_SETMASK, &mask, nullptr); }

// From a handler: does what the action that it replaced would have done. The default takes effect once the
// handler has returned.
inline void pass_on_signal(const struct sigaction& action, int signal, siginfo_t* details, void* context) {
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    sigaction(signal, &action, nullptr);
    std::raise(signal);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, details, context);
  } else {
    action.sa_handler(signal);
  }
}

// Signals that arrive within the scope are handled at its end, or by another thread.
class DeferredSignals {
 public:
  DeferredSignals() = default;
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() { set_signal_mask(before_); }

 private:
  sigset_t before_ = block_signals();
};

}  // namespace opencudart
