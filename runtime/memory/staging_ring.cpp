#include "runtime/memory/staging_ring.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "runtime/convert/attributes.hpp"
#include "runtime/memory/host_pages.hpp"

namespace opencudart::runtime {
namespace {

// The device writes at half its speed to lines that a core still has in its own cache. So a ring is well
// larger than the caches of those that drain it, and each copy starts where the last one ended.
constexpr size_t large_ring_bytes = size_t{32} << 20;
constexpr size_t small_ring_bytes = size_t{4} << 20;

constinit std::array<Ring, RingLease::most> rings{};  // The first is the large one.
constinit std::array<std::atomic<bool>, RingLease::most> are_taken{};
constinit std::atomic<unsigned> leases_begun = 0;
constinit std::atomic<unsigned> leases_ended = 0;

// The pages are ours, not the driver's, because a reset by anyone would free those under a running copy. It
// only unpins these, and the next copy pins them again.
bool pin(const Driver& cu, Ring& ring, size_t bytes) {
  if (ring.pages == nullptr) {
    ring = {map_pages(bytes), bytes};
    if (ring.pages == nullptr) return false;
    madvise(ring.pages, bytes, MADV_DONTFORK);
  }
  cudaPointerAttributes attributes{};
  return (query_pointer_attributes(cu, ring.pages, attributes) && attributes.type == cudaMemoryTypeHost) ||
         cu.MemHostRegister(ring.pages, bytes, CU_MEMHOSTREGISTER_PORTABLE) == CUDA_SUCCESS;
}

}  // namespace

RingLease::RingLease(const Driver& cu, bool is_large) : ended_before_{leases_ended} {
  for (int number = is_large ? 0 : 1; number < (is_large ? 1 : most); ++number) {
    if (are_taken[number].exchange(true)) continue;
    number_ = number;
    ++leases_begun;
    is_pinned_ = pin(cu, ring(), is_large ? large_ring_bytes : small_ring_bytes);
    return;
  }
}

RingLease::~RingLease() {
  if (number_ == most) return;
  ++leases_ended;
  are_taken[number_] = false;
}

Ring& RingLease::ring() const { return rings[number_]; }

int RingLease::overlapping() const {
  return static_cast<int>(std::min<unsigned>(leases_begun - ended_before_, most));
}

}  // namespace opencudart::runtime
