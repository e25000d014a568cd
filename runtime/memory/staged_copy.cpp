#include "runtime/memory/staged_copy.hpp"

#include "driver_layer/loader/relaxed_capture_mode.hpp"
#include "runtime/convert/attributes.hpp"
#include "runtime/convert/counterparts.hpp"
#include "runtime/memory/copy_workers.hpp"
#include "runtime/memory/pipeline.hpp"
#include "runtime/memory/staging_budget.hpp"
#include "runtime/memory/stream_claim.hpp"

namespace opencudart::runtime {
namespace {

// From this size the driver's own upload waits for its stream and for the copy, as a staged one must. A
// smaller one is staged only if it is synchronous and its stream is idle.
constexpr size_t smallest_waiting_upload = size_t{4} << 20;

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

// Earlier work may still be writing the source, so a copy waits for an event of its own. That follows the
// legacy stream's implicit waits too.
bool wait_for_turn(const Driver& cu, CUstream stream, bool may_be_long) {
  constexpr std::chrono::microseconds idle_streams_time{20};
  if (!may_be_long && cu.StreamQuery(stream) != CUDA_SUCCESS) return false;
  const auto turn = Result<CUevent>::from(cu.EventCreate, CU_EVENT_DISABLE_TIMING);
  if (!turn) return false;
  CUresult state = cu.EventRecord(*turn, stream);
  const auto deadline = CopyJob::Clock::now() + idle_streams_time;
  if (state == CUDA_SUCCESS && may_be_long) {
    state = cu.EventSynchronize(*turn);
  } else if (state == CUDA_SUCCESS) {
    do state = cu.EventQuery(*turn);
    while (state == CUDA_ERROR_NOT_READY && CopyJob::Clock::now() < deadline);
  }
  cu.EventDestroy(*turn);
  return state == CUDA_SUCCESS;
}

// Where small copies do not pay, large ones still may.
constinit StagingBudget small_copies_budget;
constinit StagingBudget large_copies_budget;

}  // namespace

std::optional<Status> try_staged_copy(const Driver& cu, const RowCopy& copy,
                                      std::optional<cudaStream_t> asynchronous_in) {
  cudaStream_t stream = asynchronous_in.value_or(nullptr);
  const auto route = route_of(cu, copy);
  if (!route || CopyWorkers::count() == 0) return std::nullopt;
  const bool is_small = route->bytes() < smallest_waiting_upload;
  const bool driver_would_wait = !is_small || !route->up;
  StagingBudget& budget = is_small ? small_copies_budget : large_copies_budget;
  if ((!driver_would_wait && asynchronous_in) || is_being_captured(cu, stream) || !may_spin(cu, stream))
    return std::nullopt;
  // Whoever chose the number of workers wants them used.
  if (!CopyWorkers::count_was_chosen() && !budget.admits(route->bytes())) return std::nullopt;

  // Waiting first leaves the workers free for other streams.
  const RelaxedCaptureMode relaxed{cu};
  if (!wait_for_turn(cu, stream, driver_would_wait)) return std::nullopt;

  const CopyWorkers workers;
  const RingLease lease{cu, /*is_large=*/static_cast<bool>(workers)};
  if (!lease) return std::nullopt;
  const StreamClaim claim{cu, stream, route->bytes(), lease};
  if (!claim) return std::nullopt;
  Pipeline pipeline{cu, *route, stream, workers, lease.ring()};
  const std::optional<Status> copied = pipeline.run();
  // The driver would have made overlapping copies one after another.
  budget.record(route->bytes(), copied && *copied ? pipeline.speed_up() * lease.overlapping() : 1);
  return copied;
}

}  // namespace opencudart::runtime
