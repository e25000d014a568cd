// Exported pages are replaced, where they lie, by those of a shared file. Copies and textures keep pointers
// to them.
#include "cpu_driver/memory/interprocess.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "base/arch/processor.hpp"

namespace opencudart::cpu {

// It lasts as long as its allocation.
class SharedPages {
 public:
  SharedPages(std::shared_ptr<SharedFile> shared, std::byte* begin, const MemoryTicket& part)
      : ticket(part), file_(std::move(shared)), pages_(file_->map(begin), file_->size()) {
    all()[begin] = this;
  }
  SharedPages(const SharedPages&) = delete;
  SharedPages& operator=(const SharedPages&) = delete;

  // With very many small allocations, others may lie in the first and the last page.
  ~SharedPages() {
    all().erase(pages_.data());
    static std::array<std::byte, 2 * arch::largest_page_size> kept;  // The state lock guards it.
    const std::span first = std::span{kept}.first(arch::page_size());
    const std::span last = std::span{kept}.last(arch::page_size());
    std::ranges::copy(pages_.first(first.size()), first.begin());
    std::ranges::copy(pages_.last(last.size()), last.begin());
    if (mmap(pages_.data(), pages_.size(), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
      return;
    madvise(pages_.data(), pages_.size(), MADV_NOHUGEPAGE);
    std::ranges::copy(first, pages_.begin());
    std::ranges::copy(last, pages_.last(last.size()).begin());
    if (reserved != 0) device_arena().release(reserved, pages_.size());
  }

  // By their first bytes.
  static std::map<const std::byte*, SharedPages*>& all() {
    return immortal<std::map<const std::byte*, SharedPages*>>();
  }

  static bool overlaps(const std::byte* begin, std::size_t size) {
    const auto after = all().lower_bound(begin + size);
    return after != all().begin() && std::to_address(std::prev(after)->second->pages_.end()) > begin;
  }

  const MemoryTicket ticket;
  // Of an import.
  Address reserved = 0;
  std::uint64_t context = 0;
  int times_opened = 1;

 private:
  std::shared_ptr<SharedFile> file_;
  std::span<std::byte> pages_;
};

namespace {

constexpr const char* purpose = "memory";

// No work starts while the lock is held.
void wait_until_unused(const Allocation& allocation) {
  for (TaskPtr users; !is_done(users = submit(work_that_may_use(allocation)));) {
    wait_unawares(users);
    require(memory_at(allocation.address).id == allocation.id, "another thread freed the memory meanwhile");
  }
}

}  // namespace

std::vector<CUmemLocation> places_to_share() {
  std::vector<CUmemLocation> places{{CU_MEM_LOCATION_TYPE_HOST_NUMA, 0}};
  for (CUdevice device = 0; device < device_count(); ++device)
    places.push_back({CU_MEM_LOCATION_TYPE_DEVICE, device});
  return places;
}

std::string purpose_at(std::string_view what, const CUmemLocation& place) {
  return place.type == CU_MEM_LOCATION_TYPE_DEVICE
             ? fmt::format("{} of device {}", what, device_at(place.id).slot)
             : fmt::format("{} of the host", what);
}

MemoryTicket export_memory(const Allocation& allocation) {
  if (!notes_on(allocation).shared) wait_until_unused(allocation);
  std::shared_ptr<SharedPages>& shared = notes_on(allocation).shared;
  if (shared) return shared->ticket;

  const std::size_t offset = as_address(allocation.bytes) % arch::page_size();
  const std::size_t size = round_up(offset + allocation.size, arch::page_size());
  std::byte* const begin = allocation.bytes - offset;
  require(!SharedPages::overlaps(begin, size), CUDA_ERROR_OUT_OF_MEMORY,
          "the memory shares a page with some that is exported already");
  const auto file = SharedFile::create(purpose, size);
  std::byte* const copy = file->map();
  std::copy_n(begin, size, copy);
  munmap(copy, size);
  shared = std::make_shared<SharedPages>(file, begin, MemoryTicket{file->name(), offset, allocation.size});
  allocations().note_export(allocation.address);
  return shared->ticket;
}

Address import_memory(const MemoryTicket& ticket, CUdevice device, const Context* context) {
  const std::uint64_t owner = context != nullptr ? context->id : 0;
  auto file = SharedFile::open(purpose, ticket.file, CUDA_ERROR_INVALID_VALUE);
  require(context == nullptr || ticket.file.process != file->name().process, CUDA_ERROR_INVALID_CONTEXT,
          "the memory is this process's own");
  const std::size_t size = file->size();
  require(ticket.offset < arch::page_size() && ticket.size != 0 && ticket.size <= size - ticket.offset,
          "the handle is damaged");
  for (const auto& [begin, earlier] : SharedPages::all()) {
    if (earlier->reserved == 0 || earlier->context != owner ||
        earlier->ticket.file.inode != ticket.file.inode)
      continue;
    ++earlier->times_opened;
    return earlier->reserved + earlier->ticket.offset;
  }

  const std::optional<Address> reserved = device_arena().reserve(size, arch::page_size());
  if (!reserved) refuse(CUDA_ERROR_OUT_OF_MEMORY, "there are no addresses left for {} bytes", size);
  const auto shared = std::make_shared<SharedPages>(std::move(file), device_arena().bytes(*reserved), ticket);
  shared->reserved = *reserved;
  shared->context = owner;
  const Address address = *reserved + ticket.offset;
  const DeviceSet users = device_bit(device);
  allocations().insert({address, ticket.size, device_arena().bytes(address), MemoryKind::imported, device,
                        users, users, owner});
  notes_on(memory_at(address)).shared = shared;
  return address;
}

void close_imported_memory(const Allocation& allocation) {
  require(allocation.kind == MemoryKind::imported, "the memory did not come from another process");
  if (--notes_on(allocation).shared->times_opened == 0) release_when_idle(allocation);
}

void free_imported_memory(const Allocation& allocation) {
  require(allocation.owner == 0, "memory from cuIpcOpenMemHandle is closed, not freed");
  close_imported_memory(allocation);
}

}  // namespace opencudart::cpu
