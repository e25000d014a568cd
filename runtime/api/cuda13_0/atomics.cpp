// Which atomic operations a device can do to the host's memory, and to a peer's.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaDeviceGetHostAtomicCapabilities(unsigned* capabilities, const cudaAtomicOperation* operations,
                                                unsigned count, int device) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Elements{capabilities}, operations, count, device), [&](const Driver& cu) {
        return cu.DeviceGetHostAtomicCapabilities(capabilities, as_driver(operations), count, device);
      });
}

cudaError_t cudaDeviceGetP2PAtomicCapabilities(unsigned* capabilities, const cudaAtomicOperation* operations,
                                               unsigned count, int srcDevice, int dstDevice) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Elements{capabilities}, operations, count, srcDevice, dstDevice),
      [&](const Driver& cu) {
        return cu.DeviceGetP2PAtomicCapabilities(capabilities, as_driver(operations), count, srcDevice,
                                                 dstDevice);
      });
}
