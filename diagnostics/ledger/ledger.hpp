// A record of what the program holds, and of what it lately released. It never calls the driver, and each
// method takes the lock.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <set>

#include "diagnostics/events/observation.hpp"
#include "diagnostics/events/resource.hpp"

namespace opencudart::diagnostics {

// A call in the program.
struct Site {
  Function function;
  Stack stack;
  CallingLibrary library;

  auto operator<=>(const Site&) const = default;
};

struct ResourceRecord {
  Resource kind;
  ResourceKey key;
  size_t bytes = 0;
  int device = no_device;               // Whose memory the bytes are, unless they are the host's.
  ContextId context = ContextId::none;  // The one that it dies with.
  const Site* acquired = nullptr;
  const Site* released = nullptr;

  [[nodiscard]] bool is_librarys_own() const { return acquired != nullptr && acquired->library.is_nvidias; }
};

class Ledger {
 public:
  struct Use {
    size_t now = 0;
    size_t peak = 0;
    size_t reserved = 0;  // To allocations under way.
  };

  // Has it keep call stacks and releases, which only reports need. Call it before any other method.
  void keep_history() { keeps_history_ = true; }

  // The one copy of the call's site, which lasts. Null if no history is kept.
  const Site* site_of(const Observation& call);

  // Sets bytes aside for an allocation, unless they would pass the limit. Each reservation ends in
  // `cancel_reservation`.
  bool reserve(int device, size_t bytes, size_t limit);
  void cancel_reservation(int device, size_t bytes);

  // Takes the place of a reservation of its bytes, if `reserved`.
  void add(const ResourceRecord& record, bool reserved);

  // Another thread may get the same handle as soon as the driver has it back. So a record is taken out
  // before the call that releases it, and added again if that fails.
  std::optional<ResourceRecord> take(ResourceKey key);
  void note_release(ResourceRecord record, const Site* release);

  // A reset has ended the context, and all that was in it.
  void drop(ContextId context, const Site* reset);

  // The held or else released resource with that handle or, for memory, around that address.
  [[nodiscard]] std::optional<ResourceRecord> find(ResourceKey key) const;

  [[nodiscard]] std::optional<ResourceRecord> held(ResourceKey key) const;
  [[nodiscard]] std::vector<ResourceRecord> records() const;

  // Of what the program itself holds. It takes no lock, for a signal handler's sake.
  [[nodiscard]] size_t count() const { return count_; }

  [[nodiscard]] Use use_of(int device) const;  // For no_device, of the host's pinned memory.

 private:
  using Records = std::map<ResourceKey, ResourceRecord>;
  static constexpr size_t most_released = 16384;

  ResourceRecord remove(Records::iterator held);
  void keep_released(const ResourceRecord& released);

  bool keeps_history_ = false;
  std::atomic<size_t> count_ = 0;
  std::set<Site> sites_;
  Records held_;
  Records released_;
  std::deque<ResourceKey> release_order_;
  std::map<int, Use> uses_;
};

// Refuses an allocation, or a graph's launch, for which `reserve` found no room.
void refuse_past_limit(Observation& call, size_t bytes, size_t limit, size_t in_use);

}  // namespace opencudart::diagnostics
