#include "runtime/diagnostics/ledger.hpp"

#include "runtime/core/locks.hpp"

namespace opencudart::runtime {
namespace {

const Holding* around(const std::map<ResourceKey, Holding>& holdings, ResourceKey key) {
  auto next = holdings.upper_bound(key);
  if (next == holdings.begin()) return nullptr;
  const Holding& before = (--next)->second;
  const bool contains = is_memory(key.first) && key.second - before.key.second < before.bytes;
  return before.key == key || contains ? &before : nullptr;
}

}  // namespace

const Site* Ledger::site_of(const Observation& seen) {
  if (!keeps_history_) return nullptr;
  const Site site{&seen.function, seen.stack()};
  const auto lock = locked(Lock::diagnostics);
  return &*sites_.insert(site).first;
}

bool Ledger::promise(int device, size_t bytes, size_t limit) {
  const auto lock = locked(Lock::diagnostics);
  Use& use = uses_[device];
  if (bytes > limit - std::min(limit, use.now + use.promised)) return false;
  use.promised += bytes;
  return true;
}

void Ledger::withdraw(int device, size_t bytes) {
  const auto lock = locked(Lock::diagnostics);
  uses_[device].promised -= bytes;
}

void Ledger::add(const Holding& holding, bool promised) {
  const auto lock = locked(Lock::diagnostics);
  // If the handle is still on the books, it was released where the runtime cannot see.
  if (const auto stale = held_.find(holding.key); stale != held_.end()) remove(stale);
  released_.erase(holding.key);
  held_.emplace(holding.key, holding);
  count_ = held_.size();

  Use& use = uses_[holding.device];
  if (promised) use.promised -= holding.bytes;
  use.now += holding.bytes;
  use.peak = std::max(use.peak, use.now);
}

Holding Ledger::remove(Holdings::iterator held) {
  const Holding holding = held_.extract(held).mapped();
  count_ = held_.size();
  uses_[holding.device].now -= holding.bytes;
  return holding;
}

std::optional<Holding> Ledger::take(ResourceKey key) {
  const auto lock = locked(Lock::diagnostics);
  const auto held = held_.find(key);
  return held != held_.end() ? std::optional{remove(held)} : std::nullopt;
}

void Ledger::keep_released(const Holding& released) {
  if (released_.insert_or_assign(released.key, released).second) release_order_.push_back(released.key);
  if (release_order_.size() <= most_released) return;
  // The oldest entry may be for an earlier life of the handle that has just been released again.
  if (release_order_.front() != released.key) released_.erase(release_order_.front());
  release_order_.pop_front();
}

void Ledger::bury(Holding holding, const Site* release) {
  if (release == nullptr) return;
  holding.released = release;
  const auto lock = locked(Lock::diagnostics);
  keep_released(holding);
}

void Ledger::drop(ContextId context, const Site* reset) {
  const auto lock = locked(Lock::diagnostics);
  for (auto held = held_.begin(); held != held_.end();) {
    const auto here = held++;
    if (here->second.context != context) continue;
    Holding holding = remove(here);
    holding.released = reset;
    if (reset != nullptr) keep_released(holding);
  }
}

std::optional<Holding> Ledger::find(ResourceKey key) const {
  const auto lock = locked(Lock::diagnostics);
  const Holding* found = around(held_, key);
  if (found == nullptr) found = around(released_, key);
  return found != nullptr ? std::optional{*found} : std::nullopt;
}

std::optional<Holding> Ledger::held(ResourceKey key) const {
  const auto lock = locked(Lock::diagnostics);
  const auto found = held_.find(key);
  return found != held_.end() ? std::optional{found->second} : std::nullopt;
}

std::vector<Holding> Ledger::holdings() const {
  const auto lock = locked(Lock::diagnostics);
  std::vector<Holding> all;
  all.reserve(held_.size());
  for (const auto& [key, holding] : held_) all.push_back(holding);
  return all;
}

Ledger::Use Ledger::use_of(int device) const {
  const auto lock = locked(Lock::diagnostics);
  const auto use = uses_.find(device);
  return use != uses_.end() ? use->second : Use{};
}

void refuse_past_limit(Observation& seen, size_t bytes, size_t limit, size_t in_use) {
  seen.refuse(cudaErrorMemoryAllocation,
              fmt::format("{} more would pass the memory limit of {}, with {} in use", size_text(bytes),
                          size_text(limit), size_text(in_use)));
}

}  // namespace opencudart::runtime
