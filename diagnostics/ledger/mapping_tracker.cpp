#include "diagnostics/ledger/mapping_tracker.hpp"

#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {

bool MappingTracker::take_over(Observation& call, Next& next) {
  const auto* releases = call.effect<Releases>();
  if (releases != nullptr && releases->kind == Resource::physical_memory) {
    drop_uses({releases->handle.value}, call, next);
  } else if (const auto* range = call.effect<UnmapsMemory>()) {
    unmap(*range, call, next);
  } else if (const auto* retains = call.effect<RetainsMemory>()) {
    next();
    if (call.succeeded()) add_use(retains->physical.read());
  } else if (const auto* maps = call.effect<MapsMemory>()) {
    next();
    if (!call.succeeded()) return true;
    add_use(maps->physical.value);
    const auto lock = locked(Lock::tools);
    mappings_[maps->address] = maps->physical.value;
  }
  return call.answered;
}

void MappingTracker::add_use(const void* physical) {
  const auto lock = locked(Lock::tools);
  ++further_uses_[physical];
}

// Before the call, since another thread may get the same handle as soon as the driver has it back. Returns
// whether they stay dropped.
bool MappingTracker::drop_uses(const std::vector<const void*>& handles, Observation& call, Next& next) {
  std::vector<const void*> still_used;
  std::vector<ResourceRecord> ended;
  for (const void* physical : handles) {
    auto lock = locked(Lock::tools);
    if (const auto uses = further_uses_.find(physical); uses != further_uses_.end()) {
      if (--uses->second == 0) further_uses_.erase(uses);
      still_used.push_back(physical);
      continue;
    }
    lock.unlock();
    if (const auto record = ledger_.take(key_of(Resource::physical_memory, physical)))
      ended.push_back(*record);
  }
  next();

  if (call.succeeded() || came_too_late(call.result)) {
    for (const ResourceRecord& record : ended) ledger_.note_release(record, ledger_.site_of(call));
    return true;
  }
  for (const void* physical : still_used) add_use(physical);
  for (const ResourceRecord& record : ended) ledger_.add(record, /*reserved=*/false);
  return false;
}

void MappingTracker::unmap(const UnmapsMemory& range, Observation& call, Next& next) {
  Mappings removed;
  std::vector<const void*> handles;
  auto lock = locked(Lock::tools);
  for (auto mapping = mappings_.lower_bound(range.address);
       mapping != mappings_.end() && mapping->first - range.address < range.bytes;) {
    handles.push_back(mapping->second);
    removed.insert(mappings_.extract(mapping++));
  }
  lock.unlock();
  if (drop_uses(handles, call, next)) return;
  lock.lock();
  mappings_.merge(removed);
}

}  // namespace opencudart::diagnostics
