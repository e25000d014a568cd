// The books of what the program holds, and of what it lately released. It never calls the driver, and each
// method takes the lock.
#pragma once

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

  // The one copy of a site, which lasts.
  const Site* remember(const Site& site);

  // Sets bytes aside for an allocation, unless they would pass the limit. Each promise ends in `withdraw`.
  bool promise(int device, size_t bytes, size_t limit);
  void withdraw(int device, size_t bytes);

  // Takes the place of a promise of its bytes, if `promised`.
  void add(const Holding& holding, bool promised);

  // Another thread may get the same handle as soon as the driver has it back. So a holding is taken out
  // before the call that releases it, and added again if that fails.
  std::optional<Holding> take(ResourceKey key);
  void bury(const Holding& released);

  // A reset has ended the context, and all that was in it.
  void drop(ContextId context, const Site* reset);

  // The held or else released resource with that handle or, for memory, around that address.
  [[nodiscard]] std::optional<Holding> find(ResourceKey key) const;

  [[nodiscard]] std::vector<Holding> holdings() const;
  [[nodiscard]] Use use_of(int device) const;  // For no_device, of the host's pinned memory.

 private:
  using Holdings = std::map<ResourceKey, Holding>;
  static constexpr size_t most_released = 16384;

  Holding remove(Holdings::iterator held);
  void keep_released(const Holding& released);

  std::set<Site> sites_;
  Holdings held_;
  Holdings released_;
  std::deque<ResourceKey> release_order_;
  std::map<int, Use> uses_;
};

}  // namespace opencudart::runtime
