#include "runtime/memory/copy_workers.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <ctime>
#include <thread>
#include <utility>

#include "base/arch/processor.hpp"
#include "base/settings/settings.hpp"
#include "base/threads/container_limits.hpp"
#include "base/threads/detached_thread.hpp"
#include "base/threads/signals.hpp"
#include "base/threads/stay_loaded.hpp"

namespace opencudart::runtime {
namespace {

constexpr int most_by_default = 12;  // Enough to fill a PCIe 5 link.

// A part or a transfer takes tens of microseconds, and waking from sleep as long again.
constexpr std::chrono::microseconds longest_spin{200};

// An idle thread would keep alive a process whose own threads have all ended.
constexpr time_t seconds_before_retiring = 1;

using WorkerSet = uint32_t;  // A bit for each.

// One word, so that a worker who takes a part knows that its job has not ended.
struct alignas(8) OpenParts {
  int next = 0;
  int end = 0;
};

// A worker may run long after the job that woke it, so nothing that it looks at is on a caller's stack.
constinit std::atomic<bool> workers_are_held = false;
constinit std::atomic<WorkerSet> living = 0;
constinit std::atomic<WorkerSet> asleep = 0;
constinit std::atomic<WorkerSet> invited = 0;  // Empty once the job has no part left to take.
constinit std::atomic<uint32_t> wake_ups = 0;
constinit const std::function<void(int)>* current_job = nullptr;
constinit int parts_in_job = 0;
alignas(arch::cache_line_size) constinit std::atomic<OpenParts> open_parts;
alignas(arch::cache_line_size) constinit std::atomic<int> parts_done = 0;

WorkerSet first_workers(int count) { return static_cast<WorkerSet>((uint64_t{1} << count) - 1); }

bool do_next_part() {
  OpenParts seen = open_parts;
  do {
    if (seen.next >= seen.end) return false;
  } while (!open_parts.compare_exchange_weak(seen, {seen.next + 1, seen.end}));
  if (seen.next + 1 == parts_in_job) invited = 0;
  (*current_job)(seen.next);
  ++parts_done;
  return true;
}

// A worker offers its core between parts. If another thread wants it, it then goes with no part in hand, and
// not in the middle of one that the caller would have to wait for.
void serve_while_invited(WorkerSet self) {
  for (auto busy = CopyJob::Clock::now(); (invited & self) != 0; std::this_thread::yield()) {
    if (do_next_part()) {
      busy = CopyJob::Clock::now();
    } else if (CopyJob::Clock::now() - busy > longest_spin) {
      return;
    }
  }
}

// False if it is time to retire. The standard's waits can neither time out nor wake chosen threads.
bool sleep_until_woken(WorkerSet self, uint32_t known_wake_ups) {
  timespec deadline{};
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += seconds_before_retiring;
  asleep |= self;
  return syscall(SYS_futex, &wake_ups, FUTEX_WAIT_BITSET_PRIVATE, known_wake_ups, &deadline, nullptr, self) ==
             0 ||
         errno != ETIMEDOUT;
}

void wake_invited() {
  ++wake_ups;
  if (const WorkerSet sleepers = asleep & invited; sleepers != 0) {
    asleep &= ~sleepers;
    syscall(SYS_futex, &wake_ups, FUTEX_WAKE_BITSET_PRIVATE, CopyWorkers::most, nullptr, nullptr, sleepers);
  }
}

void work(WorkerSet self);

// Each new worker starts the next, so that the caller pays for one at most.
void start_one_worker() {
  const WorkerSet missing = invited & ~living;
  const WorkerSet next = missing & -missing;
  if (next == 0 || (living.fetch_or(next) & next) != 0) return;
  if (!start_worker_thread("opencudart-copy", [next] { work(next); })) living &= ~next;
}

void work(WorkerSet self) {
  start_one_worker();
  uint32_t known_wake_ups = 0;
  do {
    known_wake_ups = wake_ups;
    serve_while_invited(self);
  } while (sleep_until_woken(self, known_wake_ups));
  living &= ~self;
}

constinit std::atomic<bool> user_chose_count = false;

int decide_worker_count() {
  if (const auto chosen = settings::read(settings::copy_threads)) {
    user_chose_count = true;
    return *chosen;
  }
  // The caller needs a core too, and on two cores the driver's copy is as fast.
  const int spare = usable_cores() - 1;
  return spare < 2 ? 0 : std::min(spare, most_by_default);
}

}  // namespace

int CopyWorkers::count() {
  static constinit std::atomic<int> decided = -1;
  if (decided < 0) {
    const int wanted = decide_worker_count();
    if (wanted != 0) stay_loaded();
    decided = wanted;
  }
  return decided;
}

bool CopyWorkers::count_was_chosen() { return user_chose_count; }

CopyWorkers::CopyWorkers() : held_{count() != 0 && !workers_are_held.exchange(true)} {}

CopyWorkers::~CopyWorkers() {
  if (held_) workers_are_held = false;
}

CopyJob::CopyJob(const CopyWorkers& workers, int parts, std::function<void(int)> do_part, int most_workers)
    : is_alone_{!workers}, parts_{parts}, do_part_{std::move(do_part)} {
  if (is_alone_) return;
  current_job = &do_part_;
  parts_in_job = parts;
  parts_done = 0;
  invited = first_workers(std::min({CopyWorkers::count(), most_workers, parts - 1}));
  start_one_worker();
}

CopyJob::~CopyJob() {
  if (is_alone_) return;
  const int begun = open_parts.exchange({}).next;
  for (const auto start = Clock::now(); parts_done != begun;) pause(start);
  invited = 0;
}

void CopyJob::allow(int end) {
  if (is_alone_) {
    allowed_alone_ = std::min(end, parts_);
    return;
  }
  OpenParts seen = open_parts;
  while (!open_parts.compare_exchange_weak(seen, {seen.next, std::min(end, parts_)})) {
  }
  wake_invited();
}

bool CopyJob::help() {
  if (!is_alone_) return do_next_part();
  if (next_alone_ == allowed_alone_) return false;
  do_part_(next_alone_++);
  return true;
}

// The caller never yields, which on a busy machine would cost it a whole time slice. But a worker that is
// this late has lost its core, and may need the caller's. Unlike a sleep, this wait cannot be cancelled.
void CopyJob::pause(Clock::time_point start) {
  if (Clock::now() - start < longest_spin) return arch::pause();
  const timespec nap{.tv_nsec = 20'000};
  syscall(SYS_futex, &parts_done, FUTEX_WAIT_PRIVATE, parts_done.load(), &nap);
}

}  // namespace opencudart::runtime
