// Devices: their identity and their limits.
#include <cstring>

#include "compat_tests/cases/driver/fixture.hpp"
#include "compat_tests/cases/driver/risky_calls.hpp"

using namespace fixture;

COMPAT_CASE("device/identity, and arguments that name no device") {
  PREPARE(cuInit(0));
  int count = 0;
  int value = 0;
  CUdevice device = -1;
  char text[64] = {};
  CUuuid uuid{};
  size_t bytes = 0;
  PREPARE(cuDeviceGetCount(&count));
  OBSERVE(cuDeviceGetCount(nullptr));
  OBSERVE(cuDeviceGet(&device, 0));
  OBSERVE(device);
  OBSERVE(cuDeviceGet(&device, count));
  OBSERVE(cuDeviceGet(&device, -1));
  OBSERVE(cuDeviceGet(nullptr, 0));
  OBSERVE(cuDeviceGetName(text, 4, 0));
  OBSERVE(std::strlen(text));

  OBSERVE(cuDeviceGetName(text, sizeof text, count));
  OBSERVE(cuDeviceGetUuid(&uuid, 0));
  OBSERVE(cuDeviceGetUuid(&uuid, count));

  OBSERVE(cuDeviceTotalMem(&bytes, 0));
  OBSERVE(bytes > 0);

  OBSERVE(cuDeviceTotalMem(&bytes, count));

  OBSERVE(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, count));
  OBSERVE(cuDeviceGetAttribute(&value, CUdevice_attribute{}, 0));
  OBSERVE(cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(250), 0));
  OBSERVE(cuDeviceGetPCIBusId(text, sizeof text, 0));
  OBSERVE(std::strlen(text));
  OBSERVE(cuDeviceGetByPCIBusId(&device, text));
  OBSERVE(device);
  OBSERVE(cuDeviceGetByPCIBusId(&device, "ffff:ff:1f.0"));
  OBSERVE(cuDeviceGetByPCIBusId(&device, "not an id"));

  OBSERVE(cuDeviceGetPCIBusId(text, 5, 0));
  OBSERVE(std::strlen(text));

  OBSERVE(cuDeviceGetPCIBusId(text, sizeof text, count));
  OBSERVE(cuDeviceCanAccessPeer(&value, 0, 0));
  OBSERVE(value);
  OBSERVE(cuDeviceCanAccessPeer(&value, 0, count));

  OBSERVE(cuDeviceGetP2PAttribute(&value, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 0));
  OBSERVE(cuDeviceGetP2PAttribute(&value, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, count));
  OBSERVE(cuDeviceGetTexture1DLinearMaxWidth(&bytes, CU_AD_FORMAT_FLOAT, 4, 0));
  OBSERVE(bytes);
  OBSERVE(cuDeviceGetTexture1DLinearMaxWidth(&bytes, CU_AD_FORMAT_UNSIGNED_INT8, 1, 0));
  OBSERVE(bytes);
  OBSERVE(cuDeviceGetTexture1DLinearMaxWidth(&bytes, CU_AD_FORMAT_FLOAT, 3, 0));
}

COMPAT_CASE("device/the limits that compute capability 9.0 fixes") {
  PREPARE(cuInit(0));
  // Runs of CUdevice_attribute values, leaving out those that describe one board or one machine.
  const std::pair<int, int> runs[] = {{1, 12},    {14, 15},   {18, 19},   {21, 31},  {39, 39},
                                      {41, 49},   {51, 83},   {89, 95},   {97, 97},  {106, 106},
                                      {111, 111}, {115, 115}, {122, 123}, {126, 126}};
  for (const auto& [first, last] : runs) {
    for (int which = first; which <= last; ++which) {
      compat::observe(compat::words("attribute", which), attribute(static_cast<CUdevice_attribute>(which)));
    }
  }
  int answered = 0;
  for (int which = 1; which < CU_DEVICE_ATTRIBUTE_MAX; ++which) {
    int value = 0;
    answered +=
        cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(which), 0) == CUDA_SUCCESS ? 1 : 0;
  }
  OBSERVE(answered);
}

COMPAT_CASE("device/null and empty arguments, some of which crash NVIDIA's driver") {
  static char text[16];
  static CUdevice device;
  const std::initializer_list<RiskyCall> calls = {
      RISKY(cuDeviceGetName(nullptr, 4, 0)),
      RISKY(cuDeviceGetUuid(nullptr, 0)),
      RISKY(cuDeviceTotalMem(nullptr, 0)),
      RISKY(cuDeviceGetAttribute(nullptr, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0)),
      RISKY(cuDeviceCanAccessPeer(nullptr, 0, 0)),
      RISKY(cuDeviceGetByPCIBusId(&device, nullptr)),
      RISKY(cuDeviceGetPCIBusId(text, 0, 0)),
      RISKY(cuDeviceGetName(text, 0, 0)),
      RISKY(cuThreadExchangeStreamCaptureMode(nullptr)),
      RISKY(cuGetProcAddress("cuInit", nullptr, 13000, 0, nullptr)),
  };
  observe_each([] { PREPARE(cuInit(0)); }, calls);
}
