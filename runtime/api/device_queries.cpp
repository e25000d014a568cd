// Device management: what the devices are. None of these creates a context.
#include <pthread.h>

#include <cstring>

#include "runtime/api/gate.hpp"
#include "runtime/convert/attributes.hpp"
#include "runtime/convert/formats.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// Clocks, modes and the watchdog can be changed under a running program, and under MPS the multiprocessor
// count is the current context's share. No other attribute changes.
constexpr bool can_change(cudaDeviceAttr attribute) {
  return attribute == cudaDevAttrClockRate || attribute == cudaDevAttrMemoryClockRate ||
         attribute == cudaDevAttrComputeMode || attribute == cudaDevAttrKernelExecTimeout ||
         attribute == cudaDevAttrMultiProcessorCount;
}

struct alignas(8) Answer {
  int value;
  bool known;
};

constinit std::array<std::array<std::atomic<Answer>, cudaDevAttrMax>, max_devices> answers{};

// A forked child cannot use the driver, and must hear so.
void forget_answers() {
  for (int device = 0; device < process().device_count; ++device) {
    for (std::atomic<Answer>& answer : answers[device]) answer = Answer{};
  }
}

bool has_slot(cudaDeviceAttr attribute, int device) {
  return static_cast<size_t>(device) < answers.size() && static_cast<size_t>(attribute) < cudaDevAttrMax;
}

[[gnu::noinline]] Result<int> learn_attribute(const Driver& cu, cudaDeviceAttr attribute, int device) {
  const auto value = Result<int>::from(cu.DeviceGetAttribute, as_driver(attribute), device);
  if (!value || !has_slot(attribute, device) || can_change(attribute)) return value;
  static constinit std::atomic<bool> guarded_against_fork = false;
  if (!guarded_against_fork.exchange(true)) pthread_atfork(nullptr, nullptr, forget_answers);
  answers[device][attribute] = {*value, true};
  return value;
}

[[gnu::always_inline]] inline Result<int> attribute_of(const Driver& cu, cudaDeviceAttr attribute,
                                                       int device) {
  const Answer answer =
      has_slot(attribute, device) ? answers[device][attribute].load(std::memory_order_relaxed) : Answer{};
  return answer.known ? answer.value : learn_attribute(cu, attribute, device);
}

// How many of the criteria that cudaChooseDevice considers a device meets. A zeroed field is none.
int criteria_met(const cudaDeviceProp& device, const cudaDeviceProp& wanted) {
  const std::string_view name{wanted.name, strnlen(wanted.name, sizeof wanted.name)};
  return static_cast<int>(name == device.name) +
         static_cast<int>(std::pair{device.major, device.minor} >= std::pair{wanted.major, wanted.minor}) +
         static_cast<int>(device.totalGlobalMem >= wanted.totalGlobalMem) +
         static_cast<int>(device.multiProcessorCount >= wanted.multiProcessorCount);
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{count}, FailsWith{cudaErrorNoDevice}),
                              [&](const Driver&) -> Status {
                                if (count == nullptr) return null_argument("count");
                                *count = process().device_count;
                                return ok;
                              });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{prop}, device,
                      ReportsMemory{.total = prop != nullptr ? &prop->totalGlobalMem : nullptr}),
      [&](const Driver& cu) -> Status {
        if (prop == nullptr) return null_argument("prop");
        return write_properties(cu, device, *prop, offsetof(cudaDeviceProp, reserved));
      });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{value}, attr, device), [&](const Driver& cu) -> Status {
    if (value == nullptr) return null_argument("value");
    return attribute_of(cu, attr, device).store(value);
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* prop) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{device}, prop), [&](const Driver& cu) -> Status {
    if (device == nullptr) return null_argument("device");
    if (prop == nullptr) return null_argument("prop");
    for (int candidate = 0, best = -1; candidate < process().device_count; ++candidate) {
      const auto properties = properties_of(cu, candidate);
      if (!properties) return properties.status();
      if (const int met = criteria_met(**properties, *prop); met > best) {
        best = met;
        *device = candidate;
      }
    }
    return ok;
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* pciBusId) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{device}, pciBusId),
                              [&](const Driver& cu) { return cu.DeviceGetByPCIBusId(device, pciBusId); });
}

cudaError_t cudaDeviceGetPCIBusId(char* pciBusId, int len, int device) {
  return enter<Needs::driver>(OPENCUDART_CALL(Elements{pciBusId}, len, device),
                              [&](const Driver& cu) { return cu.DeviceGetPCIBusId(pciBusId, len, device); });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* maxWidthInElements,
                                                 const cudaChannelFormatDesc* fmtDesc, int device) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{maxWidthInElements}, fmtDesc, device),
                              [&](const Driver& cu) -> Status {
                                if (maxWidthInElements == nullptr) return null_argument("maxWidthInElements");
                                if (fmtDesc == nullptr) return null_argument("fmtDesc");
                                return to_driver(*fmtDesc).then([&](Format format) {
                                  return cu.DeviceGetTexture1DLinearMaxWidth(maxWidthInElements, format.type,
                                                                             format.channels, device);
                                });
                              });
}

cudaError_t cudaDeviceGetNvSciSyncAttributes(void* nvSciSyncAttrList, int device, int flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(nvSciSyncAttrList, device, Flags{flags}),
      [&](const Driver& cu) { return cu.DeviceGetNvSciSyncAttributes(nvSciSyncAttrList, device, flags); });
}

cudaError_t cudaDeviceRegisterAsyncNotification(int device, cudaAsyncCallback callbackFunc, void* userData,
                                                cudaAsyncCallbackHandle_t* callback) {
  return enter<Needs::driver>(OPENCUDART_CALL(device, callbackFunc, userData, Out{callback}),
                              [&](const Driver& cu) -> Status {
                                if (callback == nullptr) return null_argument("callback");
                                return cu.DeviceRegisterAsyncNotification(device, as_driver(callbackFunc),
                                                                          userData, as_driver(callback));
                              });
}

cudaError_t cudaDeviceUnregisterAsyncNotification(int device, cudaAsyncCallbackHandle_t callback) {
  return enter<Needs::driver>(OPENCUDART_CALL(device, callback), [&](const Driver& cu) {
    return cu.DeviceUnregisterAsyncNotification(device, as_driver(callback));
  });
}
