// The table of all memory that a kernel or a copy may touch: where it is, whose it is, and who may use it.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <optional>
#include <shared_mutex>
#include <string_view>
#include <vector>

#include "base/arch/processor.hpp"
#include "base/files/preload.hpp"
#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {

inline constexpr int most_devices = 64;
using DeviceSet = std::uint64_t;  // One bit for each device.
inline constexpr DeviceSet all_devices = ~DeviceSet{0};
constexpr DeviceSet device_bit(int device) { return DeviceSet{1} << device; }

enum class MemoryKind {
  device,      // cuMemAlloc
  variable,    // A module's __device__ or __constant__ variable, or other memory that a launch needs.
  heap,        // malloc in a kernel
  pool,        // cuMemAllocAsync
  graph,       // A graph's allocation node.
  mapped,      // cuMemMap
  imported,    // cuIpcOpenMemHandle
  managed,     // cuMemAllocManaged, or a __managed__ variable.
  pinned,      // cuMemHostAlloc
  registered,  // cuMemHostRegister
};

// For reports: "device", "pinned host" and so on.
std::string_view name_of(MemoryKind kind);

inline const HostSite* current_host_site() {
  return opencudart_host_site != nullptr ? opencudart_host_site(nullptr) : nullptr;
}

struct Allocation {
  Address address = 0;
  std::size_t size = 0;        // As requested: no padding is accessible.
  std::byte* bytes = nullptr;  // Stays mapped after a free, unless the memory is the user's own (registered).
  MemoryKind kind = MemoryKind::device;
  int device = 0;
  DeviceSet readers = 0;
  DeviceSet writers = 0;
  std::uint64_t owner = 0;  // The id of the context or pool that it belongs to, or 0.
  unsigned flags = 0;       // Those of the call that made it.
  std::uint64_t id = 0;     // Never repeated. The table sets it, if it is 0.
  bool managed_pool = false;
  bool is_exported = false;
  const HostSite* allocated_by = current_host_site();  // Both are null unless the program is being checked.
  const HostSite* freed_by = nullptr;
  std::string_view name;  // Of a variable. It lasts as long as the process.

  [[nodiscard]] bool holds(Address start, std::size_t length) const {
    return start - address < size && length <= size - (start - address);
  }
  [[nodiscard]] std::byte* bytes_at(Address start) const { return bytes + (start - address); }
  [[nodiscard]] bool readable_by(int reader) const { return (readers & device_bit(reader)) != 0; }
  [[nodiscard]] bool writable_by(int writer) const { return (writers & device_bit(writer)) != 0; }
  [[nodiscard]] bool is_managed() const { return kind == MemoryKind::managed || managed_pool; }
  [[nodiscard]] bool is_host_accessible() const { return as_address(bytes) == address; }
};

// A variable starts with a value, and mapped memory may have got one under another address or in another
// process.
inline bool starts_undefined(const Allocation& allocation) {
  const MemoryKind kind = allocation.kind;
  return !allocation.is_host_accessible() && !allocation.is_exported &&
         (kind == MemoryKind::device || kind == MemoryKind::pool || kind == MemoryKind::graph);
}

struct Neighbour {
  Allocation allocation;
  bool freed = false;
};

// Safe from any thread. Look-ups return copies, which a caller may keep while generation() stays the same.
class AllocationTable {
 public:
  struct Request {
    MemoryKind kind = MemoryKind::device;
    int device = 0;
    std::size_t size = 0;
    std::size_t alignment = Arena::least_alignment;
    std::uint64_t owner = 0;
    unsigned flags = 0;
    std::string_view name;
  };

  // Before any other use. It is told with no lock held.
  using Listener = void (*)(const Allocation& allocation, bool is_new);
  void tell_changes_to(Listener listener) { listener_ = listener; }

  // Reserves addresses and enters them. Nothing if there is no room.
  [[nodiscard]] std::optional<Allocation> allocate(const Request& request);
  // Undoes allocate(). False if no allocation starts at `address`.
  bool free(Address address);

  // Enters memory whose addresses the caller manages. False if it overlaps an entry.
  bool insert(Allocation allocation);
  [[nodiscard]] std::uint64_t next_id() { return ++last_id_; }
  std::optional<Allocation> remove(Address address, const HostSite* by = current_host_site());

  // The allocation that holds the byte at `address`.
  [[nodiscard]] std::optional<Allocation> find(Address address) const;
  [[nodiscard]] bool overlaps(Address address, std::size_t size) const;
  // For a fault's report: the live allocation closest to `address`, or the recently freed one that held it.
  [[nodiscard]] std::optional<Neighbour> nearest(Address address) const;
  [[nodiscard]] std::vector<Allocation> owned_by(std::uint64_t owner) const;
  // Bytes of the device's own memory that are in the table.
  [[nodiscard]] std::size_t bytes_used(int device) const;

  // The listener is told, as if it were new.
  void note_export(Address address);
  void set_access(Address address, DeviceSet readers, DeviceSet writers);
  // Which other devices may use `device`'s plain memory and variables, now and later.
  void set_peers(int device, DeviceSet peers);

  // Changes whenever an earlier look-up may have become wrong.
  [[nodiscard]] std::uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

 private:
  using Entries = std::map<Address, Allocation>;

  bool enter(Allocation& allocation);
  [[nodiscard]] bool is_superseded(const Allocation& freed, Address address) const;
  [[nodiscard]] Entries::const_iterator first_overlap(Address address, std::size_t size) const;

  alignas(arch::cache_line_size) std::atomic<std::uint64_t> generation_{
      1};  // Read by every worker: keep it off the lock's line.
  alignas(arch::cache_line_size) mutable std::shared_mutex mutex_;
  Listener listener_ = nullptr;
  Entries entries_;
  std::deque<Allocation> recently_freed_;
  std::array<DeviceSet, most_devices> peers_{};
  std::array<std::size_t, most_devices> bytes_used_{};
  std::atomic<std::uint64_t> last_id_{0};
};

// The process's table. It is never destroyed.
AllocationTable& allocations();

}  // namespace opencudart::cpu
