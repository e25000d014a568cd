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
#include "runtime/diagnostics/toolbox.hpp"

namespace opencudart::runtime {
namespace {

// Never destroyed. A forked child leaves its parent's behind, with all that it holds, and makes its own.
constinit std::atomic<const Toolbox*> the_toolbox = nullptr;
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
    wishes = new Wishes;
    pthread_atfork(nullptr, nullptr, [] {
      the_toolbox = nullptr;
      thread_id = 0;
    });
  }
  latest = new Generation{Toolbox{*wishes}, latest};
  the_toolbox = &latest->toolbox;
  lock.unlock();
  if (!the_toolbox.load()->tools().empty()) stay_loaded();  // For the exit handlers.
}

// The innermost first, since the others report on what it holds.
template <typename Step>
void for_each_tool(Step step) {
  const Toolbox* toolbox = the_toolbox;
  if (toolbox == nullptr) return;
  for (const auto& tool : toolbox->tools() | std::views::reverse) discreetly([&] { step(*tool); });
}

// Exit handlers run in reverse, so one that is registered after the driver's start runs before its end.
void arrange_to_wind_down() {
  static constinit std::atomic<bool> arranged = false;
  if (arranged || started_driver() == nullptr || arranged.exchange(true)) return;
  std::atexit([] { for_each_tool([](Tool& tool) { tool.wind_down(); }); });
}

void finish(int status, void* /*unused*/) {
  int wanted = 0;
  for_each_tool([&](Tool& tool) { wanted = std::max(wanted, tool.finish()); });
  if (status != 0 || wanted == 0) return;
  std::fflush(nullptr);
  _exit(wanted);
}

// The program's destructors may still release things. A handler that is registered this late runs after those
// of every library.
[[gnu::destructor]] void arrange_to_finish() {
  const Toolbox* toolbox = the_toolbox;
  if (toolbox != nullptr && !toolbox->tools().empty()) on_exit(finish, nullptr);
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
  arrange_to_wind_down();
  return seen->result;
}

}  // namespace opencudart::runtime
