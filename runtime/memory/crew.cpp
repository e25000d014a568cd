#include "runtime/memory/crew.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "base/container_limits.hpp"
#include "runtime/core/residence.hpp"
#include "settings/settings.hpp"

namespace opencudart::runtime {
namespace {

constexpr int undecided = -1;
constexpr int most_by_default = 12;  // Enough to fill a PCIe 5 link.

constinit std::atomic<int> headcount = undecided;
constinit std::atomic<bool> taken = false;
constinit std::atomic<int> shift = 0;
constinit std::atomic<int> working = 0;
constinit const std::function<void()>* task_of_shift = nullptr;

void* work(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "opencudart-copy");
  for (unsigned done = 0;; ++done) {
    shift.wait(static_cast<int>(done));
    (*task_of_shift)();
    --working;
  }
}

int wanted_size() {
  if (const auto chosen = settings::read(settings::copy_threads)) return *chosen;
  // The caller needs a core too, and one worker is no faster than the driver.
  const int spare = usable_cores() - 1;
  return spare < 2 ? 0 : std::min(spare, most_by_default);
}

int start_workers() {
  const int wanted = wanted_size();
  if (wanted == 0) return 0;
  stay_loaded();
  pthread_atfork(nullptr, nullptr, [] { headcount = 0; });  // A child has none of them.

  // Workers take no signal of the program's, except a fault of their own, which its handler may want to mend.
  sigset_t blocked;
  sigset_t callers;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &callers);
  int started = 0;
  for (pthread_t worker{}; started < wanted && pthread_create(&worker, nullptr, work, nullptr) == 0;
       ++started) {
    pthread_detach(worker);
  }
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  return started;
}

}  // namespace

bool Crew::exists() {
  // While the first caller starts them, others see none.
  if (int expected = undecided; headcount == undecided && headcount.compare_exchange_strong(expected, 0))
    headcount = start_workers();
  return headcount > 0;
}

Crew::Crew() : hired_{exists() && !taken.exchange(true)} {}

void Crew::start(const std::function<void()>& task) const {
  task_of_shift = &task;
  working = headcount.load();
  ++shift;
  shift.notify_all();
}

Crew::~Crew() {
  if (!hired_) return;
  while (working != 0) std::this_thread::yield();
  taken = false;
}

}  // namespace opencudart::runtime
