// Takes each call through the tools, and gives them their turn at exit.
#include "runtime/diagnostics/observer.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <ranges>

#include "runtime/core/locks.hpp"
#include "runtime/core/residence.hpp"
#include "runtime/diagnostics/kernel_handles.hpp"
#include "runtime/diagnostics/toolbox.hpp"
#include "settings/preload.hpp"
#include "settings/unknown_variables.hpp"

namespace opencudart::runtime {
namespace {

// Never destroyed. A forked child leaves its parent's behind, with all that it holds, and makes its own.
constinit std::atomic<const Toolbox*> the_toolbox = nullptr;
constinit std::atomic<int> unfinished_process = 0;
constinit thread_local int thread_id = 0;

// Diagnostics must not change what a program sees: if one fails, the call goes on without it.
template <typename Step>
void discreetly(Step step) {
  const int program_errno = errno;
  try {
    step();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): most likely there is no memory to say so
                                     // with.
  }
  errno = program_errno;
}

// The innermost first, since the others report on what it holds.
template <typename Step>
void for_each_tool(Step step) {
  const Toolbox* toolbox = the_toolbox;
  if (toolbox == nullptr) return;
  for (const auto& tool : toolbox->tools() | std::views::reverse) discreetly([&] { step(*tool); });
}

void wind_down() {
  for_each_tool([](Tool& tool) { tool.wind_down(); });
}

// Exit handlers run in reverse, so one that is registered after the driver's start runs before its end.
void arrange_to_wind_down() {
  static constinit std::atomic<bool> arranged = false;
  if (arranged || started_driver() == nullptr || arranged.exchange(true)) return;
  std::atexit(wind_down);
}

// True once for each process that has tools. A child of vfork sees its parent's, and must leave them be.
bool takes_turn_to_finish() {
  int process = getpid();
  return unfinished_process.compare_exchange_strong(process, 0);
}

// Findings fail only a run that would have succeeded.
int finish_with(int (Tool::*step)(), int status) {
  int wanted = 0;
  for_each_tool([&](Tool& tool) { wanted = std::max(wanted, (tool.*step)()); });
  return status == 0 ? wanted : status;
}

void finish(int status, void* /*unused*/) {
  const int wanted = takes_turn_to_finish() ? finish_with(&Tool::finish, status) : status;
  if (wanted == status) return;
  std::fflush(nullptr);
  _exit(wanted);
}

int finish_at_once(int status) {
  if (!takes_turn_to_finish()) return status;
  if (is_in_signal_handler()) return finish_with(&Tool::finish_in_signal_handler, status);
  if (status == 0) wind_down();  // One that fails may be fleeing a device that hangs.
  return finish_with(&Tool::finish, status);
}

void arrange_to_finish_at_once() {
  static constinit settings::ImmediateExitHandler handler{finish_at_once};
  static constinit std::atomic<bool> arranged = false;
  if (opencudart_at_immediate_exit != nullptr && !arranged.exchange(true))
    opencudart_at_immediate_exit(&handler);
}

// The program's destructors may still release things. A handler that is registered this late runs after those
// of every library.
[[gnu::destructor]] void arrange_to_finish() {
  const Toolbox* toolbox = the_toolbox;
  if (toolbox != nullptr && !toolbox->tools().empty()) on_exit(finish, nullptr);
}

// Under `opencudart run`, the command has said so once for all processes.
void warn_of_misspelt_settings() {
  if (opencudart_is_standard_stream != nullptr) return;
  for (const settings::UnknownVariable& variable : settings::unknown_variables()) {
    if (!variable.meant.empty()) settings::warn(variable.message());
  }
}

// What a child leaves behind stays within reach, or a leak checker in the program would fail the child.
struct Generation {
  Toolbox toolbox;
  const Generation* parent;
};

void open_toolbox() {
  static constinit const Wishes* wishes = nullptr;
  static constinit const Generation* latest = nullptr;
  auto lock = locked(Lock::toolbox);
  if (the_toolbox != nullptr) return;
  if (wishes == nullptr) {
    warn_of_misspelt_settings();
    wishes = new Wishes;
    pthread_atfork(nullptr, nullptr, [] {
      the_toolbox = nullptr;
      thread_id = 0;
    });
  }
  latest = new Generation{Toolbox{*wishes}, latest};
  the_toolbox = &latest->toolbox;
  unfinished_process = getpid();
  lock.unlock();
  if (the_toolbox.load()->tools().empty()) return;
  stay_loaded();  // For the exit handlers.
  arrange_to_finish_at_once();
}

class Passage final : public Onward {
 public:
  Passage(const Toolbox& toolbox, Observation& seen, Continuation call)
      : remaining_{toolbox.tools()}, seen_{seen}, call_{call} {}

  void operator()() override {
    if (remaining_.empty()) return make_call();
    Tool& tool = *remaining_.front();
    remaining_ = remaining_.subspan(1);
    discreetly([&] { tool.watch(seen_, *this); });
    if (!seen_.answered) (*this)();
  }

 private:
  // Collects the reason of a refusal. Calls nest when a callback makes one.
  void make_call() {
    const auto restore = [outer = this_thread().reason](std::string*) { this_thread().reason = outer; };
    const std::unique_ptr<std::string, decltype(restore)> collecting{&seen_.reason, restore};
    this_thread().reason = &seen_.reason;

    seen_.answered = true;
    seen_.start = Clock::now();
    seen_.result = call_();
    seen_.duration = Clock::now() - seen_.start;
    if (seen_.succeeded()) return seen_.reason.clear();
    seen_.reason = printable(seen_.reason);
    // The table's stand-in for a missing function cannot speak for itself.
    if (seen_.result == cudaErrorCallRequiresNewerDriver && seen_.reason.empty()) {
      seen_.reason =
          fmt::format("the driver, of version {}, lacks what this call needs", process().driver.version);
    }
  }

  std::span<const std::unique_ptr<Tool>> remaining_;
  Observation& seen_;
  Continuation call_;
};

}  // namespace

std::optional<cudaError_t> observe(const Call& call, Continuation proceed) {
  if (the_toolbox == nullptr) discreetly(open_toolbox);
  const Toolbox* toolbox = the_toolbox;
  if (toolbox != nullptr && toolbox->tools().empty()) return std::nullopt;

  if (thread_id == 0) thread_id = static_cast<int>(syscall(SYS_gettid));  // glibc 2.28 has no gettid.
  std::optional<Observation> seen;
  if (toolbox != nullptr) discreetly([&] { seen.emplace(call, thread_id); });
  if (!seen) return proceed();

  Passage{*toolbox, *seen, proceed}();
  if (seen->succeeded()) discreetly([&] { note_kernel_handle(*seen); });
  arrange_to_wind_down();
  return seen->result;
}

}  // namespace opencudart::runtime
