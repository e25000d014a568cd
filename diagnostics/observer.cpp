// Takes each call through the tools, and gives them their turn at exit.
#include "diagnostics/observer.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <ranges>

#include "base/files/preload.hpp"
#include "base/settings/unknown_variables.hpp"
#include "base/threads/stay_loaded.hpp"
#include "base/threads/thread_id.hpp"
#include "base/threads/unwinder.hpp"
#include "diagnostics/events/kernel_names.hpp"
#include "diagnostics/events/locks.hpp"
#include "diagnostics/tool_set.hpp"
#include "driver_layer/loader/loader.hpp"

namespace opencudart::diagnostics {
namespace {

// Never destroyed. A forked child leaves its parent's behind, with all that it holds, and makes its own.
constinit std::atomic<const ToolSet*> the_tools = nullptr;
constinit std::atomic<const Driver*> the_driver = nullptr;  // Once a call has started it.
constinit std::atomic<int> unfinished_process = 0;
constinit thread_local int thread_id = 0;

// Diagnostics must not change what a program sees: if one fails, the call goes on without it.
template <typename Step>
void ignoring_failure(Step step) {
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
  const ToolSet* set = the_tools;
  if (set == nullptr) return;
  for (const auto& tool : set->tools() | std::views::reverse) ignoring_failure([&] { step(*tool); });
}

void before_driver_exits() {
  if (const Driver* cu = the_driver) for_each_tool([&](Tool& tool) { tool.before_driver_exits(*cu); });
}

// Exit handlers run in reverse, so one that is registered after the driver's start runs before its end.
void note_driver(const Api& api) {
  const Driver* cu = the_driver == nullptr ? api.started_driver() : nullptr;
  if (cu != nullptr && the_driver.exchange(cu) == nullptr) std::atexit(before_driver_exits);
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
  if (status == 0) before_driver_exits();  // One that fails may be fleeing a device that hangs.
  return finish_with(&Tool::finish, status);
}

void arrange_to_finish_at_once() {
  static constinit ImmediateExitHandler handler{finish_at_once};
  static constinit std::atomic<bool> arranged = false;
  if (opencudart_at_immediate_exit != nullptr && !arranged.exchange(true))
    opencudart_at_immediate_exit(&handler);
}

// The program's destructors may still release things. A handler that is registered this late runs after those
// of every library.
[[gnu::destructor]] void arrange_to_finish() {
  const ToolSet* set = the_tools;
  if (set != nullptr && !set->tools().empty()) on_exit(finish, nullptr);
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
  ToolSet set;
  const Generation* parent;
};

void open_tools() {
  static constinit const Options* options = nullptr;
  static constinit const Generation* latest = nullptr;
  auto lock = locked(Lock::tool_set);
  if (the_tools != nullptr) return;
  if (options == nullptr) {
    warn_of_misspelt_settings();
    options = new Options;
    pthread_atfork(nullptr, nullptr, [] {
      the_tools = nullptr;
      thread_id = 0;
    });
  }
  latest = new Generation{ToolSet{*options}, latest};
  the_tools = &latest->set;
  unfinished_process = getpid();
  lock.unlock();
  if (the_tools.load()->tools().empty()) return;
  prime_unwinder();
  stay_loaded();  // For the exit handlers.
  arrange_to_finish_at_once();
}

// Null if there was no memory to open them with.
const ToolSet* tools() {
  if (the_tools == nullptr) ignoring_failure(open_tools);
  return the_tools;
}

int this_thread_id() {
  if (thread_id == 0) thread_id = kernel_thread_id();
  return thread_id;
}

class ToolChain final : public Next {
 public:
  ToolChain(const ToolSet& set, Observation& call, Continuation proceed)
      : remaining_{set.tools()}, call_{call}, proceed_{proceed} {}

  void operator()() override {
    if (remaining_.empty()) return make_call();
    Tool& tool = *remaining_.front();
    remaining_ = remaining_.subspan(1);
    ignoring_failure([&] { tool.watch(call_, *this); });
    if (!call_.answered) (*this)();
  }

 private:
  void make_call() {
    call_.answered = true;
    call_.start = Clock::now();
    call_.result = proceed_(call_.reason);
    call_.duration = Clock::now() - call_.start;

    if (call_.succeeded()) return call_.reason.clear();
    call_.reason = quotable(call_.reason);
    // The table's stand-in for a missing function cannot speak for itself.
    if (call_.result == cudaErrorCallRequiresNewerDriver && call_.reason.empty()) {
      call_.reason =
          fmt::format("the driver, of version {}, lacks what this call needs", driver::load().version);
    }
  }

  std::span<const std::unique_ptr<Tool>> remaining_;
  Observation& call_;
  Continuation proceed_;
};

}  // namespace

std::optional<cudaError_t> observe(const Call& call, Continuation proceed) {
  const ToolSet* set = tools();
  if (set != nullptr && set->tools().empty()) return std::nullopt;

  Observation observed{call, this_thread_id()};
  if (set == nullptr) return proceed(observed.reason);
  ToolChain{*set, observed, proceed}();
  if (observed.succeeded()) ignoring_failure([&] { note_kernel_handle(observed); });
  note_driver(*call.api);
  return observed.result;
}

std::optional<cudaError_t> observe_for_process(const Call& call, Continuation proceed) {
  if (opencudart_observe_1 == nullptr) return observe(call, proceed);
  static constinit std::atomic<bool> is_kept = false;
  if (!is_kept && !is_kept.exchange(true)) stay_loaded();  // The tools keep the names of its functions.
  std::optional<cudaError_t> result;
  opencudart_observe_1(call, proceed, result);
  return result;
}

bool has_tools() {
  const ToolSet* set = tools();
  return set == nullptr || !set->tools().empty();
}

void annotate(const Annotation& note) {
  if (tools() != nullptr) for_each_tool([&](Tool& tool) { tool.annotate(note, this_thread_id()); });
}

std::optional<LimitedMemory> limited_memory_of(int device) {
  const ToolSet* set = tools();
  const std::optional<size_t> limit = set != nullptr ? set->memory_limit() : std::nullopt;
  if (!limit) return std::nullopt;
  return LimitedMemory{*limit, device != no_device ? set->ledger().use_of(device).now : 0};
}

}  // namespace opencudart::diagnostics
