// Programs with two devices. No recording exists for these: they follow the manual.
#include <cstring>

#include "compat_tests/cases/runtime/support/props.hpp"

using namespace compat;

namespace {

int current_device() {
  int device = -1;
  PREPARE(cudaGetDevice(&device));
  return device;
}

int device_of(const void* memory) {
  cudaPointerAttributes attributes{};
  PREPARE(cudaPointerGetAttributes(&attributes, memory));
  return attributes.device;
}

}  // namespace

COMPAT_CASE("devices/each thread has its own device, and each device its own variables", NEEDS_TWO_DEVICES) {
  PREPARE(cudaSetDevice(1));
  CHECK(!primary_is_active(0));
  CHECK(device_of(device_ints()) == 1);
  on_new_thread([] { CHECK(current_device() == 0); });
  kernels::launch_bump();

  void* counter = nullptr;
  PREPARE(cudaGetSymbolAddress(&counter, kernels::counter));
  CHECK(contents(counter, 1) == "11");
  PREPARE(cudaSetDevice(0));
  PREPARE(cudaGetSymbolAddress(&counter, kernels::counter));
  CHECK(contents(counter, 1) == "7");

  PREPARE(cudaSetDevice(1));
  PREPARE(cudaDeviceReset());
  CHECK(primary_is_active(0));
  CHECK(!primary_is_active(1));
  CHECK(current_device() == 1);
  CHECK(device_of(device_ints()) == 1);
}

COMPAT_CASE("devices/a thread that has not chosen starts on the first valid device", NEEDS_TWO_DEVICES) {
  std::array order{1, 0};
  PREPARE(cudaSetValidDevices(order.data(), 2));
  CHECK(current_device() == 1);
  CHECK(device_of(device_ints()) == 1);
  CHECK(!primary_is_active(0));
}

COMPAT_CASE("devices/peers copy to one another, and reach one another's memory once allowed",
            NEEDS_TWO_DEVICES) {
  int* first = device_ints(4, 10);
  PREPARE(cudaSetDevice(1));
  int* second = device_ints(4, 20);
  CHECK(cudaMemcpyPeer(second, 1, first, 0, 8) == cudaSuccess);
  CHECK(contents(second, 4) == "10 11 22 23");
  const cudaMemcpy3DPeerParms back{.srcPtr = {second + 3, 4, 4, 1},
                                   .srcDevice = 1,
                                   .dstPtr = {first, 4, 4, 1},
                                   .dstDevice = 0,
                                   .extent = {4, 1, 1}};
  CHECK(cudaMemcpy3DPeer(&back) == cudaSuccess);
  CHECK(contents(first, 2) == "23 11");

  int able = 0;
  int supported = 0;
  PREPARE(cudaDeviceCanAccessPeer(&able, 1, 0));
  PREPARE(cudaDeviceGetP2PAttribute(&supported, cudaDevP2PAttrAccessSupported, 1, 0));
  CHECK(able == supported);
  if (able == 0) return;
  CHECK(cudaDeviceDisablePeerAccess(0) == cudaErrorPeerAccessNotEnabled);
  CHECK(cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess);
  CHECK(cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessAlreadyEnabled);
  kernels::launch_add(first, 2, 100);
  CHECK(contents(first, 2) == "123 111");
  CHECK(cudaDeviceDisablePeerAccess(0) == cudaSuccess);
}

COMPAT_CASE("devices/a stream keeps to its device, but may wait for another's event", NEEDS_TWO_DEVICES) {
  cudaStream_t stream = a_stream();
  PREPARE(cudaSetDevice(1));
  cudaEvent_t event = a_finished_event();
  int device = -1;
  PREPARE(cudaStreamGetDevice(stream, &device));
  CHECK(device == 0);
  CHECK(cudaEventRecord(event, stream) == cudaErrorInvalidResourceHandle);
  CHECK(cudaStreamWaitEvent(stream, event, 0) == cudaSuccess);
}
