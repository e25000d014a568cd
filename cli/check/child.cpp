#include "cli/check/child.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace opencudart::cli {

Ending run_in_child(const std::function<void()>& become, const std::function<void()>& meanwhile) {
  sigset_t watched;
  sigset_t before;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, &before);
  const auto on_child =
      std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, there would be no status to wait for.

  const pid_t child = fork();
  if (child < 0) throw std::system_error{errno, std::generic_category(), "cannot start the program"};
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    become();
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) != child) {
    meanwhile();
    constexpr timespec interval{.tv_nsec = 250'000'000};
    siginfo_t details{};
    // The terminal sends its signals to the child as well.
    if (const int signal = sigtimedwait(&watched, &details, &interval);
        signal > 0 && signal != SIGCHLD && details.si_code != SI_KERNEL)
      kill(child, signal);
  }
  return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{WEXITSTATUS(status)};
}

void end_by(int signal) {
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_UNBLOCK, &all, nullptr);
  _exit(128 + signal);
}

}  // namespace opencudart::cli
