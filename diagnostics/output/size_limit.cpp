#include "diagnostics/output/size_limit.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>

namespace opencudart::diagnostics {
namespace {

// As it was at the first write.
bool files_are_limited() {
  enum class Answer { unknown, yes, no };
  static constinit std::atomic<Answer> answer = Answer::unknown;
  if (answer == Answer::unknown) {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    answer = limit.rlim_cur != RLIM_INFINITY ? Answer::yes : Answer::no;
  }
  return answer == Answer::yes;
}

sigset_t size_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  return signals;
}

}  // namespace

SizeLimitMuted::SizeLimitMuted() {
  if (!files_are_limited()) return;
  const sigset_t signal = size_signal();
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signal, &before);
  has_blocked_ = sigismember(&before, SIGXFSZ) == 0;
}

SizeLimitMuted::~SizeLimitMuted() {
  if (!has_blocked_) return;
  const sigset_t signal = size_signal();
  constexpr timespec at_once{};
  // Waiting is a point of cancellation, which cannot unwind through a destructor.
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  sigtimedwait(&signal, nullptr, &at_once);
  pthread_setcancelstate(cancellation, nullptr);
  pthread_sigmask(SIG_UNBLOCK, &signal, nullptr);
}

}  // namespace opencudart::diagnostics
