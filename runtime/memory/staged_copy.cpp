#include "runtime/memory/staged_copy.hpp"

#include <sys/mman.h>

#include "driver_layer/loader/relaxed_capture_mode.hpp"
#include "runtime/convert/attributes.hpp"
#include "runtime/convert/counterparts.hpp"
#include "runtime/memory/copy_workers.hpp"
#include "runtime/memory/host_pages.hpp"
#include "runtime/memory/pipeline.hpp"
#include "runtime/memory/staging_budget.hpp"
#include "runtime/memory/stream_claim.hpp"

namespace opencudart::runtime {
namespace {

bool is(const Driver& cu, const void* pointer, cudaMemoryType type) {
  cudaPointerAttributes attributes{};
  return query_pointer_attributes(cu, pointer, attributes) && attributes.type == type;
}

// How far the rows reach from their first byte, unless they overlap or run off the address space.
std::optional<size_t> span_of(size_t pitch, size_t width, size_t height) {
  size_t span = 0;
  if (pitch < width || __builtin_mul_overflow(pitch, height - 1, &span) ||
      __builtin_add_overflow(span, width, &span)) {
    return std::nullopt;
  }
  return span;
}

// The driver refuses a copy that overruns its allocation before it writes anything, so such a one must go to
// it.
bool is_within_an_allocation(const Driver& cu, CUdeviceptr start, size_t span) {
  CUdeviceptr base = 0;
  size_t size = 0;
  return cu.MemGetAddressRange(&base, &size, start) == CUDA_SUCCESS && span <= base + size - start;
}

std::optional<Route> route_of(const Driver& cu, const RowCopy& copy) {
  const bool up = is(cu, copy.to, cudaMemoryTypeDevice);
  if (copy.kind != cudaMemcpyDefault && copy.kind != (up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost)) {
    return std::nullopt;
  }
  Route route{.up = up,
              .host = static_cast<std::byte*>(up ? const_cast<void*>(copy.from) : copy.to),
              .host_pitch = up ? copy.from_pitch : copy.to_pitch,
              .device = as_driver(up ? copy.to : copy.from),
              .device_pitch = up ? copy.to_pitch : copy.from_pitch,
              .width = copy.width,
              .height = copy.height};
  const auto on_host = span_of(route.host_pitch, route.width, route.height);
  const auto on_device = span_of(route.device_pitch, route.width, route.height);
  if (!on_host || !on_device || route.host == nullptr || !is(cu, route.host, cudaMemoryTypeUnregistered) ||
      !(up || is(cu, copy.from, cudaMemoryTypeDevice)) ||
      !is_within_an_allocation(cu, route.device, *on_device) ||
      !is(cu, route.host + *on_host - 1, cudaMemoryTypeUnregistered)) {
    return std::nullopt;
  }

  if (route.host_pitch == route.width && route.device_pitch == route.width) {
    route.width = route.host_pitch = route.device_pitch = *on_host;
    route.height = 1;
  }
  return Pipeline::can_carry(route) ? std::optional{route} : std::nullopt;
}

// The pinned buffer, which goes with the workers. The pages are ours, not the driver's, because a reset by
// anyone would free those under a running copy. It only unpins these, and the next copy pins them again.
Ring* pinned_ring(const Driver& cu, const CopyWorkers& /*held*/) {
  static constinit Ring ring;
  if (ring.pages == nullptr) {
    ring.pages = map_pages(Ring::bytes);
    if (ring.pages == nullptr) return nullptr;
    madvise(ring.pages, Ring::bytes, MADV_DONTFORK);
  }
  const bool pinned =
      is(cu, ring.pages, cudaMemoryTypeHost) ||
      cu.MemHostRegister(ring.pages, Ring::bytes, CU_MEMHOSTREGISTER_PORTABLE) == CUDA_SUCCESS;
  return pinned ? &ring : nullptr;
}

bool is_being_captured(const Driver& cu, CUstream stream) {
  auto capture = CU_STREAM_CAPTURE_STATUS_NONE;
  return cu.StreamIsCapturing(stream, &capture) != CUDA_SUCCESS || capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

// A program that asks for waits that sleep or yield wants its cores for other work.
bool may_spin(const Driver& cu, CUstream stream) {
  CUstreamAttrValue own{};
  unsigned flags = 0;
  if (cu.StreamGetAttribute(stream, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &own) != CUDA_SUCCESS ||
      cu.CtxGetFlags(&flags) != CUDA_SUCCESS) {
    return false;
  }
  return own.syncPolicy != CU_SYNC_POLICY_YIELD && own.syncPolicy != CU_SYNC_POLICY_BLOCKING_SYNC &&
         (flags & (CU_CTX_SCHED_YIELD | CU_CTX_SCHED_BLOCKING_SYNC)) == 0;
}

constinit StagingBudget budget;

// Whoever chose the number of workers wants them used.
bool is_worth_staging(size_t bytes) { return CopyWorkers::count_was_chosen() || budget.admits(bytes); }

}  // namespace

std::optional<Status> try_staged_copy(const Driver& cu, const RowCopy& copy, cudaStream_t stream) {
  const size_t bytes = copy.width * copy.height;
  const auto route = route_of(cu, copy);
  if (!route || CopyWorkers::count() == 0 || is_being_captured(cu, stream) || !may_spin(cu, stream) ||
      !is_worth_staging(bytes)) {
    return std::nullopt;
  }

  const RelaxedCaptureMode relaxed{cu};
  Pipeline pipeline{cu, *route, stream};
  // Earlier work may still be writing the source. Waiting first leaves the workers free for other streams.
  if (!pipeline.wait_for_turn()) return std::nullopt;

  const CopyWorkers workers;
  Ring* ring = workers ? pinned_ring(cu, workers) : nullptr;
  if (ring == nullptr) return std::nullopt;
  const StreamClaim claim{cu, stream};
  if (!claim) return std::nullopt;
  const std::optional<Status> copied = pipeline.run(workers, *ring);
  budget.record(bytes, copied && *copied ? pipeline.speed_up() : 1);
  return copied;
}

}  // namespace opencudart::runtime
