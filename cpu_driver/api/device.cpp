// The manual's Device Management and Peer Context Memory Access.
#include <algorithm>
#include <charconv>

#include "base/interfaces/cpu_device.hpp"
#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/context/context_lifetime.hpp"
#include "cpu_driver/streams/capture.hpp"
#include "cpu_driver/textures/array.hpp"

using namespace opencudart::cpu;

namespace {

// Cuts the text to fit.
void write_text(std::string_view text, char* buffer, int capacity) {
  require(buffer != nullptr && capacity > 0, "there is no buffer");
  buffer[text.copy(buffer, capacity - 1)] = '\0';
}

// Parses "domain:bus:device.function", "domain:bus:device" or "bus:device.function" into the first three.
std::array<unsigned, 3> parse_pci_address(std::string_view text) {
  std::vector<unsigned> fields;
  for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    const auto [stop, error] = std::from_chars(at, end, fields.emplace_back(), 16);
    require(error == std::errc{} && (stop == end || *stop == ':' || *stop == '.'),
            "this is not a PCI address");
    at = stop;
  }
  const auto colons = std::ranges::count(text, ':');
  require((colons == 1 || colons == 2) && fields.size() >= 3, "this is not a PCI address");
  return colons == 1 ? std::array{0U, fields[0], fields[1]} : std::array{fields[0], fields[1], fields[2]};
}

void report_atomics(unsigned* capabilities, const CUatomicOperation* operations, unsigned count,
                    unsigned supported) {
  require(count != 0, "no operation was named");
  for (const CUatomicOperation operation : required(operations, count)) {
    require(static_cast<unsigned>(operation) < CU_ATOMIC_OPERATION_MAX, "no such atomic operation");
  }
  std::ranges::fill(required(capabilities, count), supported);
}

// The one notification that exists is for a memory budget, and these devices have none: it is never sent.
struct Subscription : HandleOwner<CUasyncCallbackHandle, CUDA_ERROR_INVALID_VALUE> {
  static constexpr const char* noun = "notification callback";
};

void require_two_devices(CUdevice first, CUdevice second) {
  require(device_at(first).ordinal != device_at(second).ordinal, CUDA_ERROR_INVALID_DEVICE,
          "the devices are the same");
}

}  // namespace

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return enter([&] {
    CUdevice& result = required(device);
    result = device_at(ordinal).ordinal;
  });
}

CUresult cuDeviceGetCount(int* count) {
  return enter([&] { required(count) = device_count(); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return enter([&] {
    device_at(device);
    write_text(opencudart::cpu_device::name, name, length);
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return enter([&] { required(uuid) = device_at(device).uuid(); });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return enter([&] {
    device_at(device);
    required(bytes) = total_memory();
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return enter([&] {
    const auto found = device_attribute(attribute, device_at(device));
    if (!found) refuse(CUDA_ERROR_INVALID_VALUE, "no such device attribute: {}", static_cast<int>(attribute));
    required(value) = *found;
  });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return enter([&] {
    device_at(device);
    required(major) = architecture().capability / 10;
    required(minor) = architecture().capability % 10;
  });
}

CUresult cuDeviceGetProperties(CUdevprop* properties, CUdevice device) {
  return enter([&] {
    device_at(device);
#define LIMIT(name) static_cast<int>(device_limit(CU_DEVICE_ATTRIBUTE_##name))
    required(properties) = {LIMIT(MAX_THREADS_PER_BLOCK),
                            {LIMIT(MAX_BLOCK_DIM_X), LIMIT(MAX_BLOCK_DIM_Y), LIMIT(MAX_BLOCK_DIM_Z)},
                            {LIMIT(MAX_GRID_DIM_X), LIMIT(MAX_GRID_DIM_Y), LIMIT(MAX_GRID_DIM_Z)},
                            LIMIT(MAX_SHARED_MEMORY_PER_BLOCK),
                            LIMIT(TOTAL_CONSTANT_MEMORY),
                            LIMIT(WARP_SIZE),
                            LIMIT(MAX_PITCH),
                            LIMIT(MAX_REGISTERS_PER_BLOCK),
                            LIMIT(CLOCK_RATE),
                            LIMIT(TEXTURE_ALIGNMENT)};
#undef LIMIT
  });
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* width, CUarray_format format, unsigned channels,
                                            CUdevice device) {
  return enter([&] {
    device_at(device);
    required(width) = most_linear_texels(checked_element_size(format, channels));
  });
}

CUresult cuDeviceGetExecAffinitySupport(int* supported, CUexecAffinityType type, CUdevice device) {
  return enter([&] {
    device_at(device);
    require(type == CU_EXEC_AFFINITY_TYPE_SM_COUNT, "no such affinity type");
    required(supported) = 0;
  });
}

// A GPU on PCIe promises nothing here, and programs tested on this driver should not come to rely on more.
CUresult cuDeviceGetHostAtomicCapabilities(unsigned* capabilities, const CUatomicOperation* operations,
                                           unsigned count, CUdevice device) {
  return enter([&] {
    device_at(device);
    report_atomics(capabilities, operations, count, 0);
  });
}

CUresult cuDeviceGetPCIBusId(char* text, int length, CUdevice device) {
  return enter([&] {
    const std::string address = fmt::format("0000:{:02X}:00.0", device_at(device).pci_bus());
    write_text(address, text, length);
    require(address.size() < static_cast<size_t>(length), "the buffer is too short");
  });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* text) {
  return enter([&] {
    CUdevice& result = required(device);
    const auto [domain, bus, slot] = parse_pci_address(&required(text));
    for (CUdevice candidate = 0; candidate < device_count(); ++candidate) {
      if (domain != 0 || slot != 0 || static_cast<int>(bus) != device_at(candidate).pci_bus()) continue;
      result = candidate;
      return;
    }
    refuse(CUDA_ERROR_INVALID_DEVICE, "no device has that PCI address");
  });
}

CUresult cuDeviceRegisterAsyncNotification(CUdevice device, CUasyncCallback callback, void* /*data*/,
                                           CUasyncCallbackHandle* handle) {
  return enter([&] {
    CUasyncCallbackHandle& result = required(handle);
    device_at(device);
    require(callback != nullptr, "the callback is null");
    result = publish(std::make_shared<Subscription>());
  });
}

CUresult cuDeviceUnregisterAsyncNotification(CUdevice device, CUasyncCallbackHandle handle) {
  return enter([&] {
    device_at(device);
    withdraw(*lookup<Subscription>(handle));
  });
}

// No other hardware writes to this memory, so no write is ever outstanding.
CUresult cuFlushGPUDirectRDMAWrites(CUflushGPUDirectRDMAWritesTarget target,
                                    CUflushGPUDirectRDMAWritesScope scope) {
  return enter([&] {
    current_context();
    require(target == CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX, "no such target");
    require(scope == CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER ||
                scope == CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_ALL_DEVICES,
            "no such scope");
  });
}

CUresult cuDeviceCanAccessPeer(int* possible, CUdevice device, CUdevice peer) {
  return enter([&] { required(possible) = device_at(device).ordinal != device_at(peer).ordinal ? 1 : 0; });
}

CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice source,
                                 CUdevice destination) {
  return enter([&] {
    int& result = required(value);
    require_two_devices(source, destination);
    switch (attribute) {
      case CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED:
      case CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED:
      case CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED: result = 1; return;
      case CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK:
      case CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED: result = 0; return;
      default: refuse(CUDA_ERROR_INVALID_VALUE, "no such peer attribute");
    }
  });
}

CUresult cuDeviceGetP2PAtomicCapabilities(unsigned* capabilities, const CUatomicOperation* operations,
                                          unsigned count, CUdevice source, CUdevice destination) {
  return enter([&] {
    require(capabilities != nullptr && operations != nullptr, "a required pointer is null");
    require_two_devices(source, destination);
    report_atomics(capabilities, operations, count,
                   CU_ATOMIC_CAPABILITY_SIGNED | CU_ATOMIC_CAPABILITY_UNSIGNED |
                       CU_ATOMIC_CAPABILITY_REDUCTION | CU_ATOMIC_CAPABILITY_SCALAR_32 |
                       CU_ATOMIC_CAPABILITY_SCALAR_64);
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext handle, unsigned flags) {
  return enter([&] {
    const ContextPtr context = current_context();
    require_flags(flags, 0);
    const ContextPtr peer = lookup<Context>(handle);
    require(peer->device != context->device, CUDA_ERROR_PEER_ACCESS_UNSUPPORTED,
            "the contexts are on one device");
    require(context->peers.insert(peer).second, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED,
            "peer access is already on");
    apply_peer_access();
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext handle) {
  return enter([&] {
    require_unsafe_call_allowed();
    const ContextPtr context = current_context();
    const ContextPtr peer = lookup<Context>(handle);
    require(context->peers.contains(peer), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "peer access is not on");
    wait(submit(pending_work(*context)));  // Kernels that were launched with access keep it.
    context->peers.erase(peer);
    apply_peer_access();
  });
}
