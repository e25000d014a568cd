#include "opencudart/driver/device.hpp"

#include <array>
#include <tuple>

#include "driver_layer/cpp/core/calls.hpp"
#include "driver_layer/cpp/textures/live_mipmaps.hpp"

namespace opencudart::driver {

using detail::attempt;
using detail::output;

namespace {

std::string text_from(const detail::Call<char*, int, CUdevice>& call, CUdevice device) {
  std::array<char, 256> text{};
  call(text.data(), text.size() - 1, device);
  return text.data();
}

}  // namespace

Result<int> driver_version() {
  return attempt([] { return output(CU(DriverGetVersion)); });
}

Result<std::vector<Device>> Device::all() {
  return attempt([] {
    std::vector<Device> devices;
    for (int ordinal = 0, count = output(CU(DeviceGetCount)); ordinal < count; ++ordinal) {
      devices.push_back(Device{ordinal});
    }
    return devices;
  });
}

// A CUdevice is its ordinal.
Result<Device> Device::at(int ordinal) {
  return attempt([&] {
    const int count = output(CU(DeviceGetCount));
    if (ordinal >= 0 && ordinal < count) return Device{ordinal};
    detail::refuse(CUDA_ERROR_INVALID_DEVICE, {"there is no device ", ordinal, ": the count is ", count});
  });
}

Result<Device> Device::best() {
  return attempt([] {
    const auto merit = [](Device device) {
      return std::tuple{*device.capability(), *device.get(attribute::multiprocessors), *device.total_bytes()};
    };
    std::optional<Device> best;
    for (const Device device : *all()) {
      if (*device.get(attribute::compute_mode) == CU_COMPUTEMODE_PROHIBITED) continue;
      if (!best || merit(device) > merit(*best)) best = device;
    }
    if (best) return *best;
    detail::refuse(CUDA_ERROR_NO_DEVICE, {"no device's compute mode allows a context"});
  });
}

Result<std::string> Device::name() const {
  return attempt([&] { return text_from(CU(DeviceGetName), device_); });
}

Result<std::string> Device::pci_bus_id() const {
  return attempt([&] { return text_from(CU(DeviceGetPCIBusId), device_); });
}

Result<CUuuid> Device::uuid() const {
  return attempt([&] { return output(CU(DeviceGetUuid), device_); });
}

Result<Capability> Device::capability() const {
  return attempt([&] {
    return Capability{*number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                      *number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)};
  });
}

Result<std::size_t> Device::total_bytes() const {
  return attempt([&] { return output(CU(DeviceTotalMem), device_); });
}

Result<int> Device::number(CUdevice_attribute key) const {
  return attempt([&] { return output(CU(DeviceGetAttribute), key, device_); });
}

Result<Link> Device::link_to(Device peer) const {
  return attempt([&] {
    detail::require(peer != *this, "device ", device_, " has no link to itself");
    const auto ask = [&](CUdevice_P2PAttribute key) {
      return output(CU(DeviceGetP2PAttribute), key, device_, peer.device_);
    };
    return Link{.from = *this,
                .to = peer,
                .can_access = ask(CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED) != 0,
                .can_access_arrays = ask(CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED) != 0,
                .native_atomics = ask(CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED) != 0,
                .performance_rank = ask(CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK)};
  });
}

Result<> Device::reset() const {
  return attempt([&] {
    detail::destroy_live_mipmaps(device_);
    CU(DevicePrimaryCtxReset)(device_);
  });
}

Result<std::vector<Link>> topology() {
  return attempt([] {
    const std::vector<Device> devices = *Device::all();
    std::vector<Link> links;
    for (const Device from : devices) {
      for (const Device to : devices) {
        if (from != to) links.push_back(*from.link_to(to));
      }
    }
    return links;
  });
}

}  // namespace opencudart::driver
