#include "runtime/memory/allocations.hpp"

#include <atomic>
#include <tuple>

#include "base/arch/processor.hpp"
#include "driver_layer/loader/relaxed_capture_mode.hpp"
#include "runtime/convert/counterparts.hpp"
#include "runtime/core/contexts.hpp"
#include "runtime/memory/block_cache.hpp"
#include "runtime/memory/copy_workers.hpp"
#include "runtime/memory/host_pages.hpp"

namespace opencudart::runtime {
namespace {

constexpr size_t smallest_own_mapping = size_t{32} << 20;

constinit Published<BlockCache> the_cache;
constinit std::atomic<int> captures = 0;

// Null unless it was asked for.
BlockCache* cache() { return process().fast ? &the_cache.get(std::make_unique<BlockCache>) : nullptr; }

// A free waits only for the current context, which is enough while no other device can be using the block.
bool may_keep_blocks() {
  const ThreadState& thread = this_thread();
  return captures == 0 && thread.primary_of != no_device && thread.context != ContextId::none &&
         devices_in_use() == 1;
}

// Zero if nothing is allocated there.
unsigned long long buffer_id_at(const Driver& cu, void* address) {
  auto attribute = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  unsigned long long id = 0;
  void* output = &id;
  cu.PointerGetAttributes(1, &attribute, &output, as_driver(address));
  return id;
}

bool is_alive(const Driver& cu, const CachedBlock& block) {
  return buffer_id_at(cu, block.address) == block.buffer_id;
}

Status free_in_driver(const Driver& cu, Memory kind, void* pointer) {
  return kind == Memory::device ? cu.MemFree(as_driver(pointer)) : cu.MemFreeHost(pointer);
}

Status destroy(const Driver& cu, const CachedBlock& block) {
  const bool alive = is_alive(cu, block);
  if (!block.own_pages) return alive ? free_in_driver(cu, block.request.kind, block.address) : ok;
  const Status unpinned = alive ? cu.MemHostUnregister(block.address) : ok;
  if (unpinned) unmap_pages(block.address, block.request.size);
  return unpinned;
}

// The program has freed these already, so no capture of its own may suffer for them.
void evict(const Driver& cu, const std::vector<CachedBlock>& blocks) {
  if (blocks.empty()) return;
  const RelaxedCaptureMode relaxed{cu};
  for (const CachedBlock& block : blocks) std::ignore = destroy(cu, block);
}

// The driver faults its pages in one by one as it pins them. Huge pages, touched by several cores, are far
// quicker.
void* pin_own_pages(const Driver& cu, size_t size, unsigned flags) {
  if (size < smallest_own_mapping || (flags & ~(cudaHostAllocPortable | cudaHostAllocMapped)) != 0)
    return nullptr;
  if (!fits_in_free_memory(size))
    return nullptr;  // Touching too much would bring the kernel's killer, not an error.
  std::byte* pages = map_pages(size);
  if (pages == nullptr) return nullptr;

  if (const CopyWorkers workers; workers) {
    const int count = static_cast<int>((size + arch::huge_page_size - 1) / arch::huge_page_size);
    CopyJob touching{workers, count, [pages](int page) { pages[page * arch::huge_page_size] = {}; }};
    touching.allow(count);
    while (touching.help()) {
    }
  }
  static_assert(cudaHostAllocPortable == cudaHostRegisterPortable &&
                cudaHostAllocMapped == cudaHostRegisterMapped);
  if (cu.MemHostRegister(pages, size, flags) == CUDA_SUCCESS) return pages;
  unmap_pages(pages, size);
  return nullptr;
}

}  // namespace

Status allocate(const Driver& cu, Memory kind, void** pointer, size_t size, unsigned flags) {
  const auto from_driver = [&] {
    return kind == Memory::device ? cu.MemAlloc(as_driver(pointer), size)
                                  : cu.MemHostAlloc(pointer, size, flags);
  };
  BlockCache* blocks = cache();
  if (blocks == nullptr || !may_keep_blocks()) return making_room(cu, from_driver);

  const CachedBlock::Request request{kind, size, flags, this_thread().context};
  std::optional<CachedBlock> block = blocks->take(request);
  if (!block || !is_alive(cu, *block)) {
    void* own = kind == Memory::pinned ? pin_own_pages(cu, size, flags) : nullptr;
    if (Status made = own != nullptr ? ok : making_room(cu, from_driver); !made) return made;
    void* address = own != nullptr ? own : *pointer;
    block = {request, address, buffer_id_at(cu, address), own != nullptr};
  }
  blocks->lend(*block);
  *pointer = block->address;
  return ok;
}

Status release(const Driver& cu, Memory kind, void* pointer) {
  BlockCache* blocks = cache();
  if (blocks == nullptr) return free_in_driver(cu, kind, pointer);

  const auto block = blocks->recall(kind, pointer);
  if (!block) {
    if (is_kept(cu, pointer)) return refuse(cudaErrorInvalidValue, "{} has already been freed", pointer);
    return free_in_driver(cu, kind, pointer);
  }
  if (!is_alive(cu, *block)) {
    const Status verdict = free_in_driver(cu, kind, pointer);  // The address may be someone else's by now.
    std::ignore = destroy(cu, *block);
    return verdict;
  }

  const bool keeping = may_keep_blocks() && block->request.context == this_thread().context;
  if (Status done = keeping ? Status{cu.CtxSynchronize()} : destroy(cu, *block); !done || !keeping) {
    if (!done) blocks->lend(*block);
    return done;
  }
  evict(cu, blocks->keep(*block));
  return ok;
}

bool release_kept_blocks(const Driver& cu) {
  BlockCache* blocks = cache();
  if (blocks == nullptr) return false;
  const std::vector<CachedBlock> kept = blocks->take_all();
  evict(cu, kept);
  return !kept.empty();
}

size_t kept_device_bytes() {
  const BlockCache* blocks = cache();
  return blocks != nullptr ? blocks->kept_bytes(Memory::device, this_thread().context) : 0;
}

bool is_kept(const Driver& cu, const void* pointer) {
  const BlockCache* blocks = cache();
  const auto block = blocks != nullptr ? blocks->find_kept(pointer) : std::nullopt;
  return block && is_alive(cu, *block);
}

void note_shared(const void* pointer) {
  if (BlockCache* blocks = cache()) blocks->recall(Memory::device, pointer, /*anywhere=*/true);
}

void note_capture_begun() { ++captures; }

void note_capture_ended() {
  // The capture may have been begun through the driver.
  for (int count = captures; count > 0 && !captures.compare_exchange_weak(count, count - 1);) {
  }
}

}  // namespace opencudart::runtime
