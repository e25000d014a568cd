// Peer device memory access.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// Peer access joins primary contexts, so the current context has to be one.
Result<CUcontext> peer_context(const Driver& cu, int peer) {
  if (Status primary = check_context_is_primary(this_thread()); !primary) return primary;
  return primary_context(cu, peer);
}

}  // namespace

cudaError_t cudaDeviceCanAccessPeer(int* canAccessPeer, int device, int peerDevice) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{canAccessPeer}, device, peerDevice), [&](const Driver& cu) {
    return cu.DeviceCanAccessPeer(canAccessPeer, device, peerDevice);
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(peerDevice, Flags{flags}), [&](const Driver& cu) -> Status {
    return peer_context(cu, peerDevice).then([&](CUcontext peer) {
      return cu.CtxEnablePeerAccess(peer, flags);
    });
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice) {
  return enter<Needs::context>(OPENCUDART_CALL(peerDevice), [&](const Driver& cu) {
    return peer_context(cu, peerDevice).then(cu.CtxDisablePeerAccess);
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attr, int srcDevice, int dstDevice) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{value}, attr, srcDevice, dstDevice), [&](const Driver& cu) {
    return cu.DeviceGetP2PAttribute(value, as_driver(attr), srcDevice, dstDevice);
  });
}
