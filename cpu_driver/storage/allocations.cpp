// The allocation table, as an ordered map under a readers' lock.
#include "cpu_driver/storage/allocations.hpp"

#include <algorithm>
#include <mutex>

#include "cpu_driver/storage/poison.hpp"

namespace opencudart::cpu {
namespace {

constexpr std::size_t frees_remembered = 256;

bool lives_on_host(MemoryKind kind) {
  return kind == MemoryKind::managed || kind == MemoryKind::pinned || kind == MemoryKind::registered;
}

// Pools and mappings have access rules of their own.
bool follows_peer_access(MemoryKind kind) {
  return kind == MemoryKind::device || kind == MemoryKind::variable || kind == MemoryKind::heap ||
         kind == MemoryKind::imported;
}

Arena& arena_for(MemoryKind kind) { return lives_on_host(kind) ? host_arena() : device_arena(); }

}  // namespace

std::string_view name_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::device: return "device";
    case MemoryKind::variable: return "variable";
    case MemoryKind::heap: return "device heap";
    case MemoryKind::pool: return "pool";
    case MemoryKind::graph: return "graph";
    case MemoryKind::mapped: return "mapped";
    case MemoryKind::imported: return "imported";
    case MemoryKind::managed: return "managed";
    case MemoryKind::pinned: return "pinned host";
    case MemoryKind::registered: return "registered host";
  }
  return "unknown";
}

std::optional<Allocation> AllocationTable::allocate(const Request& request) {
  Arena& arena = arena_for(request.kind);
  const auto address = arena.reserve(request.size, request.alignment);
  if (!address) return std::nullopt;

  const DeviceSet users = lives_on_host(request.kind) ? all_devices : device_bit(request.device);
  Allocation allocation{.address = *address,
                        .size = request.size,
                        .bytes = arena.bytes(*address),
                        .kind = request.kind,
                        .device = request.device,
                        .readers = users,
                        .writers = users,
                        .owner = request.owner,
                        .flags = request.flags,
                        .name = request.name};
  if (enter(allocation)) return allocation;
  arena.release(*address, request.size);  // The user registered memory of ours after freeing it.
  return std::nullopt;
}

bool AllocationTable::free(Address address) {
  const auto allocation = remove(address);
  if (allocation) arena_for(allocation->kind).release(address, allocation->size);
  return allocation.has_value();
}

bool AllocationTable::insert(Allocation allocation) { return enter(allocation); }

bool AllocationTable::enter(Allocation& allocation) {
  std::unique_lock lock{mutex_};
  if (first_overlap(allocation.address, allocation.size) != entries_.end()) return false;
  if (allocation.id == 0) allocation.id = next_id();
  if (follows_peer_access(allocation.kind)) {
    allocation.readers |= peers_[allocation.device];
    allocation.writers |= peers_[allocation.device];
  }
  entries_.emplace(allocation.address, allocation);
  if (!allocation.is_host_accessible()) bytes_used_[allocation.device] += allocation.size;
  lock.unlock();
  if (starts_undefined(allocation)) poison(allocation.bytes, allocation.size);
  if (listener_ != nullptr) listener_(allocation, /*is_new=*/true);
  return true;
}

std::optional<Allocation> AllocationTable::remove(Address address, const HostSite* by) {
  std::unique_lock lock{mutex_};
  const auto entry = entries_.extract(address);
  if (entry.empty()) return std::nullopt;
  ++generation_;
  const Allocation& allocation = entry.mapped();
  if (!allocation.is_host_accessible()) bytes_used_[allocation.device] -= allocation.size;
  recently_freed_.push_front(allocation);
  recently_freed_.front().freed_by = by;
  if (recently_freed_.size() > frees_remembered) recently_freed_.pop_back();
  lock.unlock();
  if (starts_undefined(allocation) || allocation.is_exported) unmap_poison(allocation.bytes, allocation.size);
  if (listener_ != nullptr) listener_(allocation, /*is_new=*/false);
  return allocation;
}

auto AllocationTable::first_overlap(Address address, std::size_t size) const -> Entries::const_iterator {
  const auto after = entries_.upper_bound(address);
  if (after != entries_.begin() && std::prev(after)->second.holds(address, 1)) return std::prev(after);
  return after != entries_.end() && after->first - address < size ? after : entries_.end();
}

std::optional<Allocation> AllocationTable::find(Address address) const {
  const std::shared_lock lock{mutex_};
  const auto entry = first_overlap(address, 1);
  if (entry == entries_.end()) return std::nullopt;
  return entry->second;
}

bool AllocationTable::overlaps(Address address, std::size_t size) const {
  const std::shared_lock lock{mutex_};
  return first_overlap(address, size) != entries_.end();
}

// Whether a later allocation has taken the place of `freed`, or has `address` in its gap.
bool AllocationTable::is_superseded(const Allocation& freed, Address address) const {
  if (first_overlap(freed.address, freed.size) != entries_.end()) return true;
  const auto after = entries_.upper_bound(address);
  if (after == entries_.begin()) return false;
  const Allocation& before = std::prev(after)->second;
  return before.id > freed.id &&
         address - (before.address + before.size) < std::max(before.size, Arena::wide_gap);
}

std::optional<Neighbour> AllocationTable::nearest(Address address) const {
  const std::shared_lock lock{mutex_};
  if (const auto entry = first_overlap(address, 1); entry != entries_.end()) return Neighbour{entry->second};
  for (const Allocation& freed : recently_freed_) {
    if (freed.holds(address, 1) && !is_superseded(freed, address)) return Neighbour{freed, true};
  }
  if (entries_.empty()) return std::nullopt;

  const auto after = entries_.upper_bound(address);
  if (after == entries_.begin()) return Neighbour{after->second};
  const Allocation& before = std::prev(after)->second;
  const bool before_is_closer =
      after == entries_.end() || address - (before.address + before.size) < after->first - address;
  return Neighbour{before_is_closer ? before : after->second};
}

std::vector<Allocation> AllocationTable::owned_by(std::uint64_t owner) const {
  const std::shared_lock lock{mutex_};
  std::vector<Allocation> owned;
  for (const auto& [address, allocation] : entries_) {
    if (allocation.owner == owner) owned.push_back(allocation);
  }
  return owned;
}

std::size_t AllocationTable::bytes_used(int device) const {
  const std::shared_lock lock{mutex_};
  return bytes_used_[device];
}

void AllocationTable::note_export(Address address) {
  std::unique_lock lock{mutex_};
  entries_.at(address).is_exported = true;
  const Allocation allocation = entries_.at(address);
  lock.unlock();
  if (listener_ != nullptr) listener_(allocation, /*is_new=*/true);
}

void AllocationTable::set_access(Address address, DeviceSet readers, DeviceSet writers) {
  const std::scoped_lock lock{mutex_};
  const auto entry = entries_.find(address);
  if (entry == entries_.end()) return;
  entry->second.readers = readers;
  entry->second.writers = writers;
  ++generation_;
}

void AllocationTable::set_peers(int device, DeviceSet peers) {
  const std::scoped_lock lock{mutex_};
  peers_[device] = peers;
  for (auto& [address, allocation] : entries_) {
    if (allocation.device != device || !follows_peer_access(allocation.kind)) continue;
    allocation.readers = allocation.writers = peers | device_bit(device);
  }
  ++generation_;
}

AllocationTable& allocations() {
  static AllocationTable& instance = *new AllocationTable;
  return instance;
}

}  // namespace opencudart::cpu
