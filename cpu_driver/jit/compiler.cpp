#include "cpu_driver/jit/compiler.hpp"

#include <algorithm>
#include <ctime>
#include <deque>
#include <mutex>
#include <sstream>
#include <thread>

#include "base/files/read_file.hpp"
#include "base/threads/container_limits.hpp"
#include "cpu_driver/interpreter/background_thread.hpp"
#include "cpu_driver/jit/budget.hpp"

namespace opencudart::cpu::jit {
namespace {

using namespace std::chrono_literals;

// Rough figures, which only set the pace. The first translation also loads LLVM.
constexpr Seconds time_to_translate = 10ms;
constexpr Seconds time_to_compile_a_byte = 0.6us;
constexpr Seconds time_saved_by_an_op = 3ns;

constexpr size_t most_translated = 64;  // A text may take half a megabyte.

constinit CompilerCounts counts;
constinit std::atomic<uint64_t> compiled_ops = 0;

Seconds time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

// Whether more threads want to run, this one among them, than there are cores.
bool is_machine_full() {
  std::istringstream load{read_file("/proc/loadavg")};
  std::string average;
  unsigned runnable = 0;
  load >> average >> average >> average >> runnable;
  return runnable > std::thread::hardware_concurrency();
}

// Gives the wall-clock time that it took, and the time on the other clock.
template <typename Action>
std::pair<Seconds, Seconds> timed(clockid_t clock, const Action& action) {
  const Seconds wall = time_on(CLOCK_MONOTONIC);
  const Seconds cpu = time_on(clock);
  action();
  return {time_on(CLOCK_MONOTONIC) - wall, time_on(clock) - cpu};
}

void finish(Job& job, MachineCode code) {
  ++(code.function != nullptr ? counts.regions : counts.failures);
  job.install(std::move(code));
}

// Gives the text that is still to be compiled, or else has finished the job.
std::string try_cache(Job& job) try {
  std::string text = job.translate();
  if (text.empty()) {
    job.install({});
  } else if (std::optional<MachineCode> code = load_from_cache(text)) {
    finish(job, std::move(*code));
    text.clear();
  }
  return text;
} catch (const std::bad_alloc&) {
  finish(job, {.failure = "out of memory"});
  return {};
}

void compile(Job& job, const std::string& text) try {
  finish(job, compile_into_cache(text));
} catch (const std::bad_alloc&) {
  finish(job, {.failure = "out of memory"});
}

// Its thread lasts while there is work.
class BackgroundCompiler {
 public:
  [[nodiscard]] bool add(std::shared_ptr<Job> job) {
    const std::scoped_lock lock{mutex_};
    new_jobs_.push_back(std::move(job));
    has_thread_ = has_thread_ || start_background_thread("opencudart-jit", [this] { serve(); });
    if (!has_thread_) new_jobs_.clear();
    return has_thread_;
  }

 private:
  struct Translated {
    std::shared_ptr<Job> job;
    std::string text;

    [[nodiscard]] Seconds cost() const { return time_to_compile_a_byte * text.size(); }
    [[nodiscard]] double worth() const { return job->heat() / cost().count(); }
  };

  void serve() {
    while (has_work()) {
      budget_.update(time_on(CLOCK_PROCESS_CPUTIME_ID), time_saved_by_an_op * compiled_ops.load());
      if (!translate_next() && !compile_next()) wait();
    }
  }

  bool has_work() {
    const std::scoped_lock lock{mutex_};
    return has_thread_ = !new_jobs_.empty() || !translated_.empty();
  }

  std::shared_ptr<Job> take_new_job() {
    const std::scoped_lock lock{mutex_};
    if (new_jobs_.empty()) return nullptr;
    std::shared_ptr<Job> job = std::move(new_jobs_.front());
    new_jobs_.pop_front();
    return job;
  }

  // Code from the cache repays its translation at once, so that is not charged.
  bool translate_next() {
    if (translated_.size() == most_translated) return false;
    const std::shared_ptr<Job> job = budget_.allows(time_to_translate) ? take_new_job() : nullptr;
    if (!job) return false;
    std::string text;
    const auto [wall, cpu] = timed(CLOCK_THREAD_CPUTIME_ID, [&] { text = try_cache(*job); });
    if (text.empty()) return true;
    budget_.note_work(wall, cpu);
    translated_.push_back({job, std::move(text)});
    return true;
  }

  bool compile_next() {
    const auto best = std::ranges::max_element(translated_, {}, &Translated::worth);
    if (best == translated_.end() || !budget_.allows(best->cost())) return false;
    const auto [wall, cpu] = timed(CLOCK_THREAD_CPUTIME_ID, [&] { compile(*best->job, best->text); });
    budget_.note_work(wall, cpu);
    translated_.erase(best);
    return true;
  }

  // The system counts other threads' time in ticks of a few milliseconds.
  void wait() {
    const auto [wall, cpu] = timed(CLOCK_PROCESS_CPUTIME_ID, [] { std::this_thread::sleep_for(20ms); });
    budget_.note_wait(wall, cpu, is_machine_full());
  }

  std::mutex mutex_;
  std::deque<std::shared_ptr<Job>> new_jobs_;
  bool has_thread_ = false;

  // These are the thread's own.
  Budget budget_{usable_cores(container_limits())};
  std::vector<Translated> translated_;
};

}  // namespace

void compile_now(Job& job) {
  if (const std::string text = try_cache(job); !text.empty()) compile(job, text);
}

void compile_in_background(const std::shared_ptr<Job>& job) {
  static BackgroundCompiler& compiler = *new BackgroundCompiler;
  if (!compiler.add(job)) job->install({});
}

void note_compiled_ops(uint64_t count) {
  if (count != 0) compiled_ops.fetch_add(count, std::memory_order_relaxed);
}

const CompilerCounts& compiler_counts() { return counts; }

}  // namespace opencudart::cpu::jit
