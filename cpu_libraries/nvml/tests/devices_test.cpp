// What no recording of one GPU can pin: several devices, and the CPU driver's settings.
#include <nvml.h>

#include "cpu_driver/api/tests/fresh_process.hpp"

TEST_CASE("memory is counted on the right device when CUDA numbers them otherwise") {
  const fresh::Environment settings{
      {"OPENCUDART_CPU_DEVICES", "3"}, {"OPENCUDART_CPU_MEMORY", "64M"}, {"CUDA_VISIBLE_DEVICES", "2,0"}};
  const std::string output = fresh::output_of(settings, [] {
    CUcontext context = nullptr;
    CUdeviceptr block = 0;
    unsigned count = 0;
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
    MUST(cuMemAlloc(&block, 5 << 20));
    nvmlInit();
    nvmlDeviceGetCount(&count);
    for (unsigned index = 0; index < count; ++index) {
      nvmlDevice_t device = nullptr;
      nvmlMemory_t memory{};
      nvmlDeviceGetHandleByIndex(index, &device);
      nvmlDeviceGetMemoryInfo(device, &memory);
      std::cout << (memory.used >> 20) << '/' << (memory.total >> 20) << ' ';
    }
  });
  CHECK(output == "0/64 0/64 5/64 ");
}
