// Memory management: copying and setting linear memory.
#include "runtime/api/gate.hpp"
#include "runtime/memory/transfers.hpp"
#include "runtime/registry/resolve.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// A copy in a stream leaves an overrun to the driver, so other faults are reported first. Its start is still
// checked: past the variable, the driver would take it for some other memory.
size_t checked_bytes(size_t count, Ordering order) { return order ? 1 : count; }

// A blocking copy needs the variable's size too, which a fault hides.
bool direction_precedes_fault(const void* symbol, Ordering order) {
  return this_release::symbols_outlive_faults && order && context_has_faulted(this_thread()) &&
         outlives_fault(registered_variable(symbol));
}

// An empty copy creates no context.
template <typename Copy>
Status unless_empty(size_t count, Copy copy) {
  ThreadState& thread = this_thread();
  const Driver& cu = table_for(thread);
  if (count == 0) return ok;
  const Status bound = need_context(cu, thread);
  return bound ? copy(cu) : bound;
}

Status copy_to_symbol(const void* symbol, const void* src, size_t count, size_t offset, cudaMemcpyKind kind,
                      Ordering order) {
  return unless_empty(count, [&](const Driver& cu) {
    if (Status valid = direction_precedes_fault(symbol, order) ? check_reaches_device(kind) : ok; !valid)
      return valid;
    return symbol_as_destination(cu, symbol, checked_bytes(count, order), offset, kind).then([&](void* dst) {
      return copy_linear(cu, dst, src, count, kind, order);
    });
  });
}

Status copy_from_symbol(void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind,
                        Ordering order) {
  return unless_empty(count, [&](const Driver& cu) {
    if (Status valid = direction_precedes_fault(symbol, order) ? check_leaves_device(kind) : ok; !valid)
      return valid;
    return symbol_as_source(cu, symbol, checked_bytes(count, order), offset, kind).then([&](void* src) {
      return copy_linear(cu, dst, src, count, kind, order);
    });
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, src, count, kind, copies({"dst", dst}, {"src", src}, {count}, kind)),
      [&](const Driver& cu) { return copy_linear(cu, dst, src, count, kind, blocking); });
}
OPENCUDART_PER_THREAD(cudaMemcpy, _ptds, 4)

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, src, count, kind, stream, copies({"dst", dst}, {"src", src}, {count}, kind)),
      [&](const Driver& cu) { return copy_linear(cu, dst, src, count, kind, stream); });
}
OPENCUDART_PER_THREAD(cudaMemcpyAsync, _ptsz, 5)

cudaError_t cudaMemcpy2D(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, dpitch, src, spitch, width, height, kind,
                      copies({"dst", dst, dpitch}, {"src", src, spitch}, {width, height}, kind)),
      [&](const Driver& cu) {
        return copy_rows(cu, End::memory(dst, dpitch), End::memory(src, spitch), width, height, kind,
                         blocking);
      });
}
OPENCUDART_PER_THREAD(cudaMemcpy2D, _ptds, 7)

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, dpitch, src, spitch, width, height, kind, stream,
                      copies({"dst", dst, dpitch}, {"src", src, spitch}, {width, height}, kind)),
      [&](const Driver& cu) {
        return copy_rows(cu, End::memory(dst, dpitch), End::memory(src, spitch), width, height, kind, stream);
      });
}
OPENCUDART_PER_THREAD(cudaMemcpy2DAsync, _ptsz, 8)

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* p) {
  return enter<Needs::context>(OPENCUDART_CALL(p, copies(p)),
                               [&](const Driver& cu) { return copy_volume(cu, p, blocking); });
}
OPENCUDART_PER_THREAD(cudaMemcpy3D, _ptds, 1)

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* p, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(p, stream, copies(p)),
                               [&](const Driver& cu) { return copy_volume(cu, p, stream); });
}
OPENCUDART_PER_THREAD(cudaMemcpy3DAsync, _ptsz, 2)

cudaError_t cudaMemcpyPeer(void* dst, int dstDevice, const void* src, int srcDevice, size_t count) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, dstDevice, src, srcDevice, count, copies_between_devices(dst, src, count)),
      [&](const Driver& cu) {
        return copy_between_devices(cu, dst, dstDevice, src, srcDevice, count, blocking);
      });
}

cudaError_t cudaMemcpyPeerAsync(void* dst, int dstDevice, const void* src, int srcDevice, size_t count,
                                cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, dstDevice, src, srcDevice, count, stream, copies_between_devices(dst, src, count)),
      [&](const Driver& cu) {
        return copy_between_devices(cu, dst, dstDevice, src, srcDevice, count, stream);
      });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* p) {
  return enter<Needs::context>(OPENCUDART_CALL(p, copies(p)),
                               [&](const Driver& cu) { return copy_volume(cu, p, blocking); });
}
OPENCUDART_PER_THREAD(cudaMemcpy3DPeer, _ptds, 1)

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* p, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(p, stream, copies(p)),
                               [&](const Driver& cu) { return copy_volume(cu, p, stream); });
}
OPENCUDART_PER_THREAD(cudaMemcpy3DPeerAsync, _ptsz, 2)

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* src, size_t count, size_t offset,
                               cudaMemcpyKind kind) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(symbol, src, count, offset, kind, copies(device_object, {"src", src}, {count}, kind)),
      [&](const Driver&) { return copy_to_symbol(symbol, src, count, offset, kind, blocking); });
}
OPENCUDART_PER_THREAD(cudaMemcpyToSymbol, _ptds, 5)

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* src, size_t count, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(symbol, src, count, offset, kind, stream,
                      copies(device_object, {"src", src}, {count}, kind)),
      [&](const Driver&) { return copy_to_symbol(symbol, src, count, offset, kind, stream); });
}
OPENCUDART_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz, 6)

cudaError_t cudaMemcpyFromSymbol(void* dst, const void* symbol, size_t count, size_t offset,
                                 cudaMemcpyKind kind) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(dst, symbol, count, offset, kind, copies({"dst", dst}, device_object, {count}, kind)),
      [&](const Driver&) { return copy_from_symbol(dst, symbol, count, offset, kind, blocking); });
}
OPENCUDART_PER_THREAD(cudaMemcpyFromSymbol, _ptds, 5)

cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t count, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(dst, symbol, count, offset, kind, stream,
                      copies({"dst", dst}, device_object, {count}, kind)),
      [&](const Driver&) { return copy_from_symbol(dst, symbol, count, offset, kind, stream); });
}
OPENCUDART_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz, 6)

cudaError_t cudaMemset(void* devPtr, int value, size_t count) {
  return enter<Needs::context>(
      OPENCUDART_CALL(devPtr, value, count, Sets{{"devPtr", devPtr}, {count}}),
      [&](const Driver& cu) { return set_linear(cu, devPtr, value, count, blocking); });
}
OPENCUDART_PER_THREAD(cudaMemset, _ptds, 3)

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(devPtr, value, count, stream, Sets{{"devPtr", devPtr}, {count}}),
      [&](const Driver& cu) { return set_linear(cu, devPtr, value, count, stream); });
}
OPENCUDART_PER_THREAD(cudaMemsetAsync, _ptsz, 4)

cudaError_t cudaMemset2D(void* devPtr, size_t pitch, int value, size_t width, size_t height) {
  return enter<Needs::context>(
      OPENCUDART_CALL(devPtr, pitch, value, width, height, Sets{{"devPtr", devPtr, pitch}, {width, height}}),
      [&](const Driver& cu) { return set_rows(cu, devPtr, pitch, value, width, height, blocking); });
}
OPENCUDART_PER_THREAD(cudaMemset2D, _ptds, 5)

cudaError_t cudaMemset2DAsync(void* devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(devPtr, pitch, value, width, height, stream,
                      Sets{{"devPtr", devPtr, pitch}, {width, height}}),
      [&](const Driver& cu) { return set_rows(cu, devPtr, pitch, value, width, height, stream); });
}
OPENCUDART_PER_THREAD(cudaMemset2DAsync, _ptsz, 6)

cudaError_t cudaMemset3D(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent) {
  return enter<Needs::context>(
      OPENCUDART_CALL(pitchedDevPtr, value, extent, Sets{{}, {extent.width, extent.height, extent.depth}}),
      [&](const Driver& cu) { return set_volume(cu, pitchedDevPtr, value, extent, blocking); });
}
OPENCUDART_PER_THREAD(cudaMemset3D, _ptds, 3)

cudaError_t cudaMemset3DAsync(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(pitchedDevPtr, value, extent, stream,
                      Sets{{}, {extent.width, extent.height, extent.depth}}),
      [&](const Driver& cu) { return set_volume(cu, pitchedDevPtr, value, extent, stream); });
}
OPENCUDART_PER_THREAD(cudaMemset3DAsync, _ptsz, 4)
