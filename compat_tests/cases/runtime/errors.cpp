// The last error, the error texts, the versions, and life without a driver.
#include <unistd.h>
#include <cstring>

#include "compat_tests/cases/runtime/support/props.hpp"
#include "compat_tests/harness/children.hpp"

using namespace compat;

COMPAT_CASE("no-driver/every error has its name and its text", NEEDS_NO_DRIVER) {
  for (int code = -1; code <= cudaErrorApiFailureBase + 1; ++code) {
    const auto error = static_cast<cudaError_t>(code);
    const std::string texts = words(cudaGetErrorName(error), "|", cudaGetErrorString(error));
    if (code < 12 || !texts.starts_with("unrecognized")) observe(text(code), texts);
  }
}

COMPAT_CASE("no-driver/the error is there from the start, on every thread, and is never cleared",
            NEEDS_NO_DRIVER) {
  OBSERVE(cudaPeekAtLastError());
  OBSERVE(cudaGetLastError());
  OBSERVE(cudaGetLastError());
  on_new_thread([] { OBSERVE(cudaGetLastError()); });
  OBSERVE(cudaRuntimeGetVersion(nullptr));
  OBSERVE(cudaGetLastError());
  kernels::launch_nothing(1, 1);
  OBSERVE(cudaGetLastError());
  OBSERVE(cudaDeviceReset());
}

COMPAT_CASE("no-driver/only the versions and channel descriptors are given", NEEDS_NO_DRIVER) {
  int value = -5;
  void* pointer = &value;
  OBSERVE(cudaGetDeviceCount(&value));
  OBSERVE(cudaGetDevice(&value));
  OBSERVE(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
  OBSERVE(value);
  OBSERVE(cudaMalloc(&pointer, 16));
  OBSERVE(cudaMallocHost(&pointer, 16));
  OBSERVE(cudaGetSymbolAddress(&pointer, kernels::counter));
  OBSERVE(pointer == &value);
  OBSERVE(cudaMemcpy(&value, &value, sizeof value, cudaMemcpyHostToHost));
  OBSERVE(cudaDriverGetVersion(&value));
  OBSERVE(value);
  OBSERVE(cudaRuntimeGetVersion(&value));
  OBSERVE(value);
  OBSERVE(cudaCreateChannelDesc(1, 2, 3, 4, cudaChannelFormatKindFloat));
}

COMPAT_CASE(
    "error/the last error belongs to its thread, outlasts successes and a reset, and is cleared by one "
    "read") {
  OBSERVE(cudaGetLastError());
  OBSERVE(cudaSetDevice(-1));
  OBSERVE(cudaFree(nullptr));
  OBSERVE(cudaPeekAtLastError());
  on_new_thread([] { OBSERVE(cudaGetLastError()); });
  OBSERVE(cudaMalloc(nullptr, 1));
  OBSERVE(cudaDeviceReset());
  OBSERVE(cudaGetLastError());
  OBSERVE(cudaGetLastError());

  cudaStream_t stream = a_stream();
  const StreamBlocker blocker{stream};
  OBSERVE(cudaStreamQuery(stream));
  OBSERVE(cudaGetLastError());
}

COMPAT_CASE("error/a device fault stays with the context, but not with the last error") {
  int* values = device_ints();
  fault_the_device();
  OBSERVE(cudaGetLastError());
  OBSERVE(cudaGetLastError());
  OBSERVE(cudaFree(nullptr));
  OBSERVE(cudaFree(values));
  kernels::launch_nothing(1, 1);
  OBSERVE(cudaGetLastError());
  on_new_thread([] {
    OBSERVE(cudaGetLastError());
    OBSERVE(cudaGetDevice(kept<int>()));
    OBSERVE(cudaSetDevice(0));
    OBSERVE(cudaDeviceSynchronize());
  });
  OBSERVE(cudaDeviceReset());
}

COMPAT_CASE("error/a device that has faulted is unavailable after a reset") {
  fault_the_device();
  PREPARE(cudaDeviceReset());
  const auto try_to_use_it = [](const char* where) {
    const auto note = [&](const char* call, cudaError_t result) {
      observe(words(where, call), words(result, "bound", current_context() != nullptr));
    };
    note("device", cudaGetDevice(kept<int>()));
    note("allocation", cudaMalloc(kept<void*>(), 16));
    note("launch", cudaLaunchKernel(kernels::nothing, 1, 1, nullptr, 0, nullptr));
    note("wait", cudaDeviceSynchronize());
    note("choice", cudaSetDevice(0));
    note("reset", cudaDeviceReset());
  };
  try_to_use_it("same thread");
  on_new_thread([&] { try_to_use_it("new thread"); });
  on_new_thread([] {
    OBSERVE(cudaInitDevice(0, 0, 0));
    OBSERVE(current_context() != nullptr);
  });
  for (const unsigned flags : {unsigned{cudaDeviceScheduleYield}, 3U}) {
    on_new_thread([&] {
      const cudaError_t result = cudaInitDevice(0, flags, cudaInitDeviceFlagsAreValid);
      observe(words("initialising with flags", flags), words(result, "bound", current_context() != nullptr));
      observe(words("setting flags", flags), cudaSetDeviceFlags(flags));
      unsigned left = 0x5555;
      const cudaError_t read = cudaGetDeviceFlags(&left);
      observe(words("flags after refusing", flags), words(read, left));
    });
  }
}

COMPAT_CASE("error/with every device hidden, each call says so") {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  int value = -5;
  OBSERVE(cudaPeekAtLastError());
  OBSERVE(cudaGetDeviceCount(&value));
  OBSERVE(value);
  OBSERVE(cudaGetLastError());
  OBSERVE(cudaGetLastError());
  OBSERVE(cudaGetDevice(&value));
  OBSERVE(cudaSetDevice(0));
  OBSERVE(cudaFree(nullptr));
  OBSERVE(cudaDeviceReset());
  OBSERVE(cudaDriverGetVersion(&value));
  OBSERVE(value >= 13000);
  OBSERVE(cudaGetDriverEntryPointByVersion("cuInit", kept<void*>(), 12000, 0, nullptr));
}

COMPAT_CASE("version/which calls initialise the driver") {
  const auto initialises = [](const char* name, const std::function<void()>& call) {
    in_child([&] {
      call();
      observe(name, DRIVER(cuDeviceGetCount)(kept<int>()) == CUDA_SUCCESS);
    });
  };
  initialises("cudaRuntimeGetVersion", [] { cudaRuntimeGetVersion(kept<int>()); });
  initialises("cudaDriverGetVersion", [] { cudaDriverGetVersion(kept<int>()); });
  initialises("cudaGetErrorName", [] { cudaGetErrorName(cudaSuccess); });
  initialises("cudaGetErrorString", [] { cudaGetErrorString(cudaSuccess); });
  initialises("cudaGetLastError", cudaGetLastError);
  initialises("cudaPeekAtLastError", cudaPeekAtLastError);
  initialises("cudaGetDeviceCount", [] { cudaGetDeviceCount(kept<int>()); });
  initialises("cudaGetDevice", [] { cudaGetDevice(kept<int>()); });
  initialises("cudaDeviceReset", cudaDeviceReset);
}

COMPAT_CASE("version/the versions are the header's and the driver's") {
  int version = 0;
  int drivers = 0;
  OBSERVE(cudaRuntimeGetVersion(&version));
  OBSERVE(version == CUDART_VERSION);
  OBSERVE(cudaDriverGetVersion(&version));
  PREPARE(DRIVER(cuDriverGetVersion)(&drivers));
  OBSERVE(version == drivers);
}

COMPAT_CASE("version/entry points are the driver's, in the form that the flags and the caller ask for") {
  const auto look_up = [](const char* name, unsigned version, unsigned long long flags) {
    void* function = &function;
    void* drivers = nullptr;
    auto status = static_cast<cudaDriverEntryPointQueryResult>(3);
    const cudaError_t result = cudaGetDriverEntryPointByVersion(name, &function, version, flags, &status);
    DRIVER(cuGetProcAddress)(name, &drivers, static_cast<int>(version), flags, nullptr);
    observe(words(name, version, flags), words(result, "status", status, "null", function == nullptr,
                                               "the driver's", function == drivers));
  };
  for (const unsigned flags : {0, 1, 2, 3}) look_up("cuMemcpyAsync", 12000, flags);
  for (const unsigned version : {0, 11000, 11020, 13000, 99000}) look_up("cuMemAllocAsync", version, 0);
  look_up("cuNoSuchFunction", 12000, 0);
  look_up("", 12000, 0);

  void* plain = nullptr;
  void* per_thread = nullptr;
  void* by_twin = nullptr;
  const auto twin =
      reinterpret_cast<decltype(&cudaGetDriverEntryPoint)>(runtime_symbol("cudaGetDriverEntryPoint_ptsz"));
  OBSERVE(cudaGetDriverEntryPoint("cuMemcpyAsync", &plain, cudaEnableDefault, nullptr));
  OBSERVE(cudaGetDriverEntryPoint("cuMemcpyAsync", &per_thread, cudaEnablePerThreadDefaultStream, nullptr));
  OBSERVE(plain != per_thread);
  OBSERVE(twin("cuMemcpyAsync", &by_twin, cudaEnableDefault, nullptr));
  OBSERVE(by_twin == per_thread);
  OBSERVE(twin("cuMemcpyAsync", &by_twin, cudaEnableLegacyStream, nullptr));
  OBSERVE(by_twin == plain);
  OBSERVE(cudaGetDriverEntryPoint("cuNoSuchFunction", &plain, cudaEnableDefault, nullptr));
  OBSERVE(plain == nullptr);
  OBSERVE(primary_is_active());
}
