// The reservation behind the arenas, and their best-fit allocator.
#include "cpu_driver/storage/address_space.hpp"

#include <sys/mman.h>

#include <algorithm>
#include "base/arch/processor.hpp"

namespace opencudart::cpu {
namespace {

constexpr std::size_t least_for_huge_pages = 16 * arch::huge_page_size;
constexpr std::size_t gibibyte = std::size_t{1} << 30;
constexpr std::size_t tebibyte = std::size_t{1} << 40;
constexpr std::size_t longest_quarantine = 256;
constexpr std::size_t most_wide_gaps = 16384;  // Each costs a page, and a page of the page table.

// In order: device addresses, reserved addresses, the bytes of both, and host memory.
struct Layout {
  Address base = 0;
  std::size_t part = 0;  // For device memory, and again for host memory.
  std::size_t reserved = 0;

  [[nodiscard]] std::size_t offset_of_bytes() const { return part + reserved; }
};

std::optional<Layout> try_layout(std::size_t part, std::size_t reserved) {
  void* start = mmap(nullptr, 3 * part + 2 * reserved + arch::huge_page_size, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return std::nullopt;
  return Layout{round_up(as_address(start), arch::huge_page_size), part, reserved};
}

// Settles for less under an address-space limit. With nothing at all, every allocation fails.
Layout reserve_addresses() {
  auto layout = try_layout(tebibyte, 15 * tebibyte);
  for (std::size_t part = 128 * gibibyte; !layout && part >= arch::huge_page_size; part /= 2)
    layout = try_layout(part, 0);
  return layout.value_or(Layout{});
}

const Layout& layout() {
  static const Layout instance = reserve_addresses();
  return instance;
}

}  // namespace

Arena::Arena(Address base, std::size_t size, std::byte* bytes, Pages pages)
    : base_{base}, size_{size}, bytes_{bytes}, writable_bytes_{pages == Pages::own ? 0 : size} {
  if (size > arch::huge_page_size)
    add_free({base + arch::huge_page_size, size - arch::huge_page_size});  // Room for underruns.
  // Where huge pages are the default, each small range would take one to itself.
  if (pages == Pages::own) madvise(bytes, size, MADV_NOHUGEPAGE);
}

// Gaps may take an eighth of the arena, which leaves room for all the memory that a device claims.
std::size_t Arena::gap_after(std::size_t size) const {
  const std::size_t wanted = std::max(size, gaps_.size() < most_wide_gaps ? wide_gap : least_alignment);
  return gap_bytes_ + wanted <= size_ / 8 ? wanted : least_alignment;
}

std::optional<Address> Arena::reserve(std::size_t size, std::size_t alignment) {
  if (size > size_ || alignment > size_) return std::nullopt;
  alignment = std::max(alignment, least_alignment);
  const std::scoped_lock lock{mutex_};
  size = round_up(size, least_alignment);
  std::size_t gap = gap_after(size);
  auto address = take(size + gap, alignment);
  if (!address) address = take(size + (gap = least_alignment), alignment);
  while (!address && !quarantine_.empty()) {
    end_oldest_quarantine();
    address = take(size + gap, alignment);
  }
  if (!address) return std::nullopt;
  gaps_.emplace(*address, gap);
  gap_bytes_ += gap;
  if (size >= least_for_huge_pages)
    madvise(bytes(*address / arch::page_size() * arch::page_size()), size, MADV_HUGEPAGE);
  return address;
}

std::optional<Address> Arena::take(std::size_t size, std::size_t alignment) {
  const auto fit = free_by_size_.lower_bound({size + alignment - least_alignment, 0});
  if (fit == free_by_size_.end()) return std::nullopt;
  const auto [length, start] = *fit;
  const Address address = round_up(start, alignment);
  const Address end = address + size;

  if (const std::size_t needed = round_up(end - base_, arch::huge_page_size); needed > writable_bytes_) {
    if (mprotect(bytes_ + writable_bytes_, needed - writable_bytes_, PROT_READ | PROT_WRITE) != 0)
      return std::nullopt;
    writable_bytes_ = needed;
  }
  remove_free({start, length});
  add_free({start, address - start});
  add_free({end, start + length - end});
  return address;
}

void Arena::add_free(Range range) {
  if (range.size == 0) return;
  free_.emplace(range.address, range.size);
  free_by_size_.emplace(range.size, range.address);
}

void Arena::remove_free(Range range) {
  free_.erase(range.address);
  free_by_size_.erase({range.size, range.address});
}

void Arena::release(Address address, std::size_t size) {
  discard(address, size);
  if (round_up(size, least_alignment) >= least_for_huge_pages)
    madvise(bytes(address / arch::page_size() * arch::page_size()), round_up(size, least_alignment),
            MADV_NOHUGEPAGE);
  const std::scoped_lock lock{mutex_};
  const std::size_t gap = gaps_.extract(address).mapped();
  gap_bytes_ -= gap;
  quarantined_bytes_ += quarantine_.emplace_back(Range{address, round_up(size, least_alignment) + gap}).size;
  while (quarantine_.size() > longest_quarantine || quarantined_bytes_ > size_ / 32) end_oldest_quarantine();
}

void Arena::discard(Address address, std::size_t size) const {
  const Address first = round_up(address, arch::page_size());
  const Address last = (address + size) / arch::page_size() * arch::page_size();
  if (first < last) madvise(bytes(first), last - first, MADV_DONTNEED);
}

void Arena::end_oldest_quarantine() {
  const Range range = quarantine_.front();
  quarantine_.pop_front();
  quarantined_bytes_ -= range.size;

  Range merged = range;
  if (const auto next = free_.find(range.address + range.size); next != free_.end()) {
    merged.size += next->second;
    remove_free({next->first, next->second});
  }
  if (auto previous = free_.lower_bound(range.address); previous != free_.begin()) {
    const auto [start, length] = *--previous;
    if (start + length == range.address) {
      merged = {start, length + merged.size};
      remove_free({start, length});
    }
  }
  add_free(merged);

  // Pages shared with neighbours outlive release(); they can go once the neighbours have gone too.
  const Address first = std::max(merged.address, range.address / arch::page_size() * arch::page_size());
  const Address last =
      std::min(merged.address + merged.size, round_up(range.address + range.size, arch::page_size()));
  discard(first, last - first);
}

Arena& device_arena() {
  const Layout& all = layout();
  static Arena& instance = *new Arena{all.base, all.part, as_pointer(all.base + all.offset_of_bytes())};
  return instance;
}

Arena& reservation_arena() {
  const Layout& all = layout();
  if (all.reserved == 0) return device_arena();
  const Address base = all.base + all.part;
  static Arena& instance = *new Arena{base, all.reserved, as_pointer(base + all.offset_of_bytes()),
                                      Arena::Pages::mapped_by_caller};
  return instance;
}

Arena& host_arena() {
  const Address base = layout().base + 2 * layout().offset_of_bytes();
  static Arena& instance = *new Arena{base, layout().part, as_pointer(base)};
  return instance;
}

}  // namespace opencudart::cpu
