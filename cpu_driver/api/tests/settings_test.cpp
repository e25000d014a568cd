// Which devices the driver presents, and what it exports.
#include <dlfcn.h>

#include <cstdio>
#include <filesystem>

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

namespace {

int attribute(CUdevice_attribute which, CUdevice device = 0) {
  int value = 0;
  MUST(cuDeviceGetAttribute(&value, which, device));
  return value;
}

// The PCI bus of each device, which stays with it however the devices are numbered.
std::string buses(const Environment& environment) {
  return output_of(environment, [] {
    if (const CUresult result = cuInit(0); result != CUDA_SUCCESS) return show(result);
    int count = 0;
    MUST(cuDeviceGetCount(&count));
    for (CUdevice device = 0; device < count; ++device)
      std::cout << attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device);
  });
}

std::string visible_of_four(const char* list) {
  return buses({{"OPENCUDART_CPU_DEVICES", "4"}, {"CUDA_VISIBLE_DEVICES", list}});
}

}  // namespace

TEST_CASE("OPENCUDART_CPU_DEVICES sets the number of devices") {
  CHECK(buses({}) == "1");
  CHECK(buses({{"OPENCUDART_CPU_DEVICES", " 3 "}}) == "123");
  CHECK(buses({{"OPENCUDART_CPU_DEVICES", "0"}}) == "CUDA_ERROR_NO_DEVICE ");
  const std::string warned = buses({{"OPENCUDART_CPU_DEVICES", "many"}});
  CHECK(warned.find("OPENCUDART_CPU_DEVICES") != std::string::npos);
  CHECK(warned.ends_with("\n1"));
}

TEST_CASE("CUDA_VISIBLE_DEVICES picks and orders devices, up to the first entry that names none") {
  CHECK(visible_of_four("2,0") == "31");
  CHECK(visible_of_four("3, 1") == "42");
  CHECK(visible_of_four("1,4,0") == "2");
  CHECK(visible_of_four("0,-1,2") == "1");
  CHECK(visible_of_four("GPU-03,GPU-016f7065-6e63-7564-6172-742d63707500") == "42");
  CHECK(visible_of_four("GPU-0") == "CUDA_ERROR_NO_DEVICE ");
  CHECK(visible_of_four("") == "CUDA_ERROR_NO_DEVICE ");
  CHECK(visible_of_four("none") == "CUDA_ERROR_NO_DEVICE ");
  CHECK(visible_of_four("1,1") == "CUDA_ERROR_INVALID_DEVICE ");
}

TEST_CASE("OPENCUDART_CPU_CAPABILITY sets the capability, its limits, and the newest PTX that loads") {
  const auto describe = [] {
    start();
    std::cout << attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) << '.'
              << attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) << ' '
              << attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) << ' '
              << attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) << ' ';
    char log[200] = {};
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
    CUmodule module = nullptr;
    const CUresult result =
        cuModuleLoadDataEx(&module, ".version 8.0\n.target sm_86\n.address_size 64\n", 2, options, values);
    std::cout << (result == CUDA_SUCCESS ? "loads" : "refused");
  };
  CHECK(output_of({}, describe) == "9.0 2048 232448 loads");
  CHECK(output_of({{"OPENCUDART_CPU_CAPABILITY", "sm_86"}}, describe) == "8.6 1536 101376 loads");
  CHECK(output_of({{"OPENCUDART_CPU_CAPABILITY", "7.5"}}, describe) == "7.5 1024 65536 refused");
}

TEST_CASE("OPENCUDART_CPU_MEMORY sets a device's memory, which is otherwise 4 GiB at most") {
  const auto describe = [] {
    start();
    size_t total = 0;
    CUdeviceptr block = 0;
    cuDeviceTotalMem(&total, 0);
    std::cout << (total >> 20) << (cuMemAlloc(&block, 65 << 20) == CUDA_SUCCESS ? " fits" : " refused");
  };
  CHECK(std::stoi(output_of({{"OPENCUDART_CPU_MEMORY", ""}}, describe)) <= 4096);
  CHECK(output_of({{"OPENCUDART_CPU_MEMORY", "64M"}}, describe) == "64 refused");
  CHECK(output_of({{"OPENCUDART_CPU_MEMORY", "6 GiB"}}, describe) == "6144 fits");
}

// NVIDIA's wheels have no stub.
TEST_CASE("every name of the toolkit's stub is exported" * doctest::skip(!std::filesystem::exists(STUB))) {
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed when the test is built.
  std::FILE* names = popen(NM " -D --defined-only '" STUB "'", "r");
  REQUIRE(names != nullptr);
  int count = 0;
  for (char name[128]; std::fscanf(names, "%*s %*s %127s", name) == 1; ++count) {
    CHECK_MESSAGE(dlsym(RTLD_DEFAULT, name) != nullptr, std::string{name});
  }
  CHECK(pclose(names) == 0);
  CHECK(count > 600);
}

TEST_CASE("a function that the driver lacks says so, by either route") {
  const std::string output = output_of({}, [] {
    start();
    void* found = nullptr;
    show(cuMulticastAddDevice(0, 0));
    MUST(cuGetProcAddress("cuMulticastAddDevice", &found, 13000, 0, nullptr));
    show(reinterpret_cast<decltype(&cuMulticastAddDevice)>(found)(0, 0));
  });
  CHECK(output == "CUDA_ERROR_NOT_SUPPORTED CUDA_ERROR_NOT_SUPPORTED ");
}
