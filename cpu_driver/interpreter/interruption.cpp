#include "cpu_driver/interpreter/interruption.hpp"

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "base/threads/signals.hpp"
#include "cpu_driver/interpreter/cluster.hpp"

namespace opencudart::cpu {
namespace {

constexpr size_t most_blocks = 4;  // Of all workers together.

constinit std::atomic<unsigned> workers = 0;
constinit std::atomic<unsigned> answers = 0;
constinit std::atomic<size_t> blocks_shown = 0;
constinit std::array<struct sigaction, 2> earlier{};

struct sigaction& earlier_action(int signal) { return earlier[signal == SIGINT ? 0 : 1]; }

// It waits a second at most, since a worker may need a lock that the interrupted thread has.
void on_interruption(int signal, siginfo_t* details, void* context) {
  const int programs_errno = errno;
  answers = 0;
  blocks_shown = 0;
  ++Interruption::requests;
  constexpr timespec millisecond{.tv_nsec = 1'000'000};
  for (int waited = 0; waited < 1000 && answers < workers; ++waited) nanosleep(&millisecond, nullptr);
  errno = programs_errno;
  pass_on_signal(earlier_action(signal), signal, details, context);
}

}  // namespace

void watch_for_interruptions() {
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction& before = earlier_action(signal);
    sigaction(signal, nullptr, &before);
    if (before.sa_handler == SIG_IGN || (signal == SIGTERM && before.sa_handler != SIG_DFL)) continue;
    struct sigaction ours = before;
    ours.sa_sigaction = on_interruption;
    ours.sa_flags |= SA_SIGINFO;
    sigaction(signal, &ours, nullptr);
  }
}

Interruption::Interruption() { ++workers; }
Interruption::~Interruption() { --workers; }

void Interruption::answer(std::span<const std::unique_ptr<Cluster>> resident) {
  answered_ = requests;
  for (const auto& cluster : resident) {
    for (const auto& block : cluster->blocks()) {
      const bool has_begun =
          std::ranges::any_of(block->warps(), [](const Warp& it) { return !it.groups().empty(); });
      if (has_begun && ++blocks_shown <= most_blocks)
        findings::write_report(describe_threads(*block, "interrupted"));
    }
  }
  ++answers;
}

}  // namespace opencudart::cpu
