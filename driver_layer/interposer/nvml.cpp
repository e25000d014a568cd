#include "driver_layer/interposer/nvml.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/files/preload.hpp"
#include "driver_layer/interposer/observed_call.hpp"

// As much of NVML's interface as is needed, since its header comes in a package of its own.
struct NvmlMemory {
  unsigned long long total, free, used;
};

struct NvmlMemoryV2 {
  unsigned version;
  unsigned long long total, reserved, free, used;
};

extern "C" [[gnu::visibility("default")]] int nvmlDeviceGetMemoryInfo(void* device, NvmlMemory* memory);
extern "C" [[gnu::visibility("default")]] int nvmlDeviceGetMemoryInfo_v2(void* device, NvmlMemoryV2* memory);

namespace opencudart::interposer {
namespace {

constexpr int nvml_success = 0;
constexpr int nvml_function_not_found = 13;

void* nvmls_export(const char* name) {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  void* address = opencudart_find_past_interposer(library, name);
  dlclose(library);
  return address;
}

template <typename... Arguments>
int call_nvml(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(nvmls_export(name));
  return function != nullptr ? function(arguments...) : nvml_function_not_found;
}

// The two number devices differently. NVML writes a UUID as GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx.
int ordinal_of(void* device) {
  std::array<char, 96> text{};
  if (!driver_has_started() ||
      call_nvml("nvmlDeviceGetUUID", device, text.data(), unsigned{text.size()}) != nvml_success)
    return no_device;
  std::string digits = text.data();
  std::erase(digits, '-');

  const driver::Driver& cu = driver::load().legacy;
  for (int ordinal = 0; ordinal < *Result<int>::from(cu.DeviceGetCount); ++ordinal) {
    const auto uuid =
        std::bit_cast<std::array<unsigned char, 16>>(*Result<CUuuid>::from(cu.DeviceGetUuid, ordinal));
    if (digits.ends_with(fmt::format("{:02x}", fmt::join(uuid, "")))) return ordinal;
  }
  return no_device;
}

template <typename Memory>
int get_memory(const char* name, void* device, Memory* memory) noexcept {
  const int result = call_nvml(name, device, memory);
  const auto limited =
      result == nvml_success ? diagnostics::limited_memory_of(ordinal_of(device)) : std::nullopt;
  if (!limited || limited->limit >= memory->total) return result;
  memory->total = limited->limit;
  memory->free = std::min<size_t>(memory->free, limited->limit - std::min(limited->limit, limited->in_use));
  memory->used = memory->total - memory->free;
  if constexpr (requires { memory->reserved; }) memory->reserved = 0;
  return result;
}

}  // namespace

void* stand_before_nvml(const char* name, void* address) {
  for (const auto& [own_name, own] :
       {std::pair{"nvmlDeviceGetMemoryInfo", reinterpret_cast<void*>(nvmlDeviceGetMemoryInfo)},
        {"nvmlDeviceGetMemoryInfo_v2", reinterpret_cast<void*>(nvmlDeviceGetMemoryInfo_v2)}}) {
    if (std::string_view{name} == own_name && nvmls_export(name) == address) return own;
  }
  return address;
}

}  // namespace opencudart::interposer

int nvmlDeviceGetMemoryInfo(void* device, NvmlMemory* memory) {
  return opencudart::interposer::get_memory(__func__, device, memory);
}

int nvmlDeviceGetMemoryInfo_v2(void* device, NvmlMemoryV2* memory) {
  return opencudart::interposer::get_memory(__func__, device, memory);
}
