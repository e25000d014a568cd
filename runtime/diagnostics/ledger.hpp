// The books of what the program holds, and of what it lately released. It never calls the driver, and each
// method takes the lock.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <set>

#include "runtime/diagnostics/resources.hpp"

namespace opencudart::runtime {

// A call in the program.
struct Site {
  const Function* function;
  Stack stack;

  auto operator<=>(const Site&) const = default;
};

struct Holding {
  Resource kind;
  ResourceKey key;
  size_t bytes = 0;
  int device = no_device;               // Whose memory the bytes are, unless they are the host's.
  ContextId context = ContextId::none;  // The one that it dies with.
  const Site* acquired = nullptr;
  const Site* released = nullptr;
};

class Ledger {
 public:
  struct Use {
    size_t now = 0;
    size_t peak = 0;
    size_t promised = 0;  // To allocations under way.
  };

  // Has it keep call stacks and releases, which only reports need. Call it before any other method.
  void keep_history() { keeps_history_ = true; }

  // The one copy of the call's site, which lasts. Null if no history is kept.
  const Site* site_of(const Observation& seen);

  // Sets bytes aside for an allocation, unless they would pass the limit. Each promise ends in `withdraw`.
  bool promise(int device, size_t bytes, size_t limit);
  void withdraw(int device, size_t bytes);

  // Takes the place of a promise of its bytes, if `promised`.
  void add(const Holding& holding, bool promised);

  // Another thread may get the same handle as soon as the driver has it back. So a holding is taken out
  // before the call that releases it, and added again if that fails.
  std::optional<Holding> take(ResourceKey key);
  void bury(Holding holding, const Site* release);

  // A reset has ended the context, and all that was in it.
  void drop(ContextId context, const Site* reset);

  // The held or else released resource with that handle or, for memory, around that address.
  [[nodiscard]] std::optional<Holding> find(ResourceKey key) const;

  [[nodiscard]] std::optional<Holding> held(ResourceKey key) const;
  [[nodiscard]] std::vector<Holding> holdings() const;
  [[nodiscard]] size_t count() const { return count_; }  // It takes no lock, for a signal handler's sake.
  [[nodiscard]] Use use_of(int device) const;            // For no_device, of the host's pinned memory.

 private:
  using Holdings = std::map<ResourceKey, Holding>;
  static constexpr size_t most_released = 16384;

  Holding remove(Holdings::iterator held);
  void keep_released(const Holding& released);

  bool keeps_history_ = false;
  std::atomic<size_t> count_ = 0;
  std::set<Site> sites_;
  Holdings held_;
  Holdings released_;
  std::deque<ResourceKey> release_order_;
  std::map<int, Use> uses_;
};

// Refuses an allocation, or a graph's launch, for which `promise` found no room.
void refuse_past_limit(Observation& seen, size_t bytes, size_t limit, size_t in_use);

}  // namespace opencudart::runtime
