// A new thread inherits its starter's signal mask, which is therefore changed for that moment.
#include "cpu_driver/execute/background_thread.hpp"

#include <pthread.h>

#include <csignal>
#include <thread>

namespace opencudart::cpu {

bool start_background_thread(const char* name, std::function<void()> body) {
  sigset_t blocked;
  sigset_t saved;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);  // These cannot wait.
  pthread_sigmask(SIG_SETMASK, &blocked, &saved);
  bool started = true;
  try {
    std::thread{[name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      body();
    }}.detach();
  } catch (const std::exception&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  return started;
}

}  // namespace opencudart::cpu
