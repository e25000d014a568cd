#include "diagnostics/ledger/ledger.hpp"

#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {
namespace {

const ResourceRecord* around(const std::map<ResourceKey, ResourceRecord>& records, ResourceKey key) {
  auto next = records.upper_bound(key);
  if (next == records.begin()) return nullptr;
  const ResourceRecord& before = (--next)->second;
  const bool contains = is_memory(key.first) && key.second - before.key.second < before.bytes;
  return before.key == key || contains ? &before : nullptr;
}

}  // namespace

const Site* Ledger::site_of(const Observation& call) {
  if (!keeps_history_) return nullptr;
  const Site site{call.function, call.stack(), call.library()};
  const auto lock = locked(Lock::tools);
  return &*sites_.insert(site).first;
}

bool Ledger::reserve(int device, size_t bytes, size_t limit) {
  const auto lock = locked(Lock::tools);
  Use& use = uses_[device];
  if (bytes > limit - std::min(limit, use.now + use.reserved)) return false;
  use.reserved += bytes;
  return true;
}

void Ledger::cancel_reservation(int device, size_t bytes) {
  const auto lock = locked(Lock::tools);
  uses_[device].reserved -= bytes;
}

void Ledger::add(const ResourceRecord& record, bool reserved) {
  const auto lock = locked(Lock::tools);
  // If the handle is still recorded, it was released where the runtime cannot see.
  if (const auto stale = held_.find(record.key); stale != held_.end()) remove(stale);
  released_.erase(record.key);
  held_.emplace(record.key, record);
  if (!record.is_librarys_own()) ++count_;

  Use& use = uses_[record.device];
  if (reserved) use.reserved -= record.bytes;
  use.now += record.bytes;
  use.peak = std::max(use.peak, use.now);
}

ResourceRecord Ledger::remove(Records::iterator held) {
  const ResourceRecord record = held_.extract(held).mapped();
  if (!record.is_librarys_own()) --count_;
  uses_[record.device].now -= record.bytes;
  return record;
}

std::optional<ResourceRecord> Ledger::take(ResourceKey key) {
  const auto lock = locked(Lock::tools);
  const auto held = held_.find(key);
  return held != held_.end() ? std::optional{remove(held)} : std::nullopt;
}

void Ledger::keep_released(const ResourceRecord& released) {
  if (released_.insert_or_assign(released.key, released).second) release_order_.push_back(released.key);
  if (release_order_.size() <= most_released) return;
  // The oldest entry may be for an earlier life of the handle that has just been released again.
  if (release_order_.front() != released.key) released_.erase(release_order_.front());
  release_order_.pop_front();
}

void Ledger::note_release(ResourceRecord record, const Site* release) {
  if (release == nullptr) return;
  record.released = release;
  const auto lock = locked(Lock::tools);
  keep_released(record);
}

void Ledger::drop(ContextId context, const Site* reset) {
  const auto lock = locked(Lock::tools);
  for (auto held = held_.begin(); held != held_.end();) {
    const auto here = held++;
    if (here->second.context != context) continue;
    ResourceRecord record = remove(here);
    record.released = reset;
    if (reset != nullptr) keep_released(record);
  }
}

std::optional<ResourceRecord> Ledger::find(ResourceKey key) const {
  const auto lock = locked(Lock::tools);
  const ResourceRecord* found = around(held_, key);
  if (found == nullptr) found = around(released_, key);
  return found != nullptr ? std::optional{*found} : std::nullopt;
}

std::optional<ResourceRecord> Ledger::held(ResourceKey key) const {
  const auto lock = locked(Lock::tools);
  const auto found = held_.find(key);
  return found != held_.end() ? std::optional{found->second} : std::nullopt;
}

std::vector<ResourceRecord> Ledger::records() const {
  const auto lock = locked(Lock::tools);
  std::vector<ResourceRecord> all;
  all.reserve(held_.size());
  for (const auto& [key, record] : held_) all.push_back(record);
  return all;
}

Ledger::Use Ledger::use_of(int device) const {
  const auto lock = locked(Lock::tools);
  const auto use = uses_.find(device);
  return use != uses_.end() ? use->second : Use{};
}

void refuse_past_limit(Observation& call, size_t bytes, size_t limit, size_t in_use) {
  call.refuse(cudaErrorMemoryAllocation,
              fmt::format("{} more would pass the memory limit of {}, with {} in use", size_text(bytes),
                          size_text(limit), size_text(in_use)));
}

}  // namespace opencudart::diagnostics
