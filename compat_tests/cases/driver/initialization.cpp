// Start-up, error texts, entry points by name, fork and exit.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

COMPAT_CASE("initialization/calls are refused until cuInit, which takes no flags") {
  int count = 0;
  CUcontext context = nullptr;
  CUdeviceptr block = 0;
  CUgraph graph = nullptr;
  CUlibrary library = nullptr;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  OBSERVE(cuDeviceGetCount(&count));
  OBSERVE(cuDriverGetVersion(&count));
  OBSERVE(count >= 13000);
  OBSERVE(cuDriverGetVersion(nullptr));
  OBSERVE(cuCtxGetCurrent(&context));
  OBSERVE(cuCtxSetCurrent(nullptr));
  OBSERVE(cuMemAlloc(&block, 4));
  OBSERVE(cuGraphCreate(&graph, 0));
  OBSERVE(cuThreadExchangeStreamCaptureMode(&mode));
  OBSERVE(cuLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OBSERVE(cuInit(1));
  OBSERVE(cuInit(0));
  OBSERVE(cuInit(0));
  OBSERVE(cuInit(1));
  OBSERVE(cuDeviceGetCount(&count));
  OBSERVE(count > 0);
}

COMPAT_CASE("initialization/every result has a name and a text") {
  for (int code = 0; code < 1000; ++code) {
    const char* name = nullptr;
    const char* text = nullptr;
    if (cuGetErrorName(static_cast<CUresult>(code), &name) != CUDA_SUCCESS) continue;
    PREPARE(cuGetErrorString(static_cast<CUresult>(code), &text));
    compat::observe(compat::words(code, name), text);
  }
  const char* text = "unchanged";
  OBSERVE(cuGetErrorName(static_cast<CUresult>(998), &text));
  OBSERVE(text);
  text = "unchanged";
  OBSERVE(cuGetErrorString(static_cast<CUresult>(998), &text));
  OBSERVE(text);
}

COMPAT_CASE("initialization/entry points are found by name, version and default stream") {
  const auto find = [](const char* name, int version, cuuint64_t flags = 0) {
    void* found = &found;
    auto status = static_cast<CUdriverProcAddressQueryResult>(3);
    const CUresult result = cuGetProcAddress(name, &found, version, flags, &status);
    const char* pointer = found == &found ? "untouched" : (found == nullptr ? "null" : "set");
    compat::observe(compat::words(name, version, flags), compat::words(result, status, pointer));
    return found;
  };
  OBSERVE(find("cuMemAlloc", 3020) == find("cuMemAlloc", 13000));
  OBSERVE(find("cuMemAlloc", 3010) == find("cuMemAlloc", 3020));
  OBSERVE(find("cuMemAlloc", 13000, 2) == find("cuMemAlloc", 13000, 1));
  OBSERVE(find("cuStreamQuery", 13000, 2) == find("cuStreamQuery", 13000, 1));
  OBSERVE(find("cuStreamQuery", 13000, 0) == find("cuStreamQuery", 13000, 1));
  OBSERVE(find("cuCtxGetDevice", 12090) == find("cuCtxGetDevice", 13000));
  find("cuStreamQuery", 6000, 2);
  find("cuMemAllocAsync", 11010);
  find("cuMemAlloc_v2", 13000);
  find("cuNoSuchFunction", 13000);
  find("cuGraphInstantiate", 13000);
  find("cuProfilerStart", 13000);
  find("", 13000);
  find("cuInit", 0);
  find("cuInit", 99000);
  find("cuInit", 13000, 3);
  find("cuInit", 13000, 4);
  OBSERVE(find("cuStreamQuery", 13000, 3) == find("cuStreamQuery", 13000, 2));
  void* found = nullptr;
  OBSERVE(cuGetProcAddress("cuInit", &found, 13000, 0, nullptr));
  OBSERVE(cuGetProcAddress("cuNoSuchFunction", &found, 13000, 0, nullptr));
}

COMPAT_CASE("initialization/a child can use the driver only if its parent had not started it") {
  const auto in_child = [](auto work) {
    if (const pid_t child = fork(); child != 0) {
      waitpid(child, nullptr, 0);
      return;
    }
    work();
    std::_Exit(0);
  };
  int count = 0;
  in_child([&] {
    OBSERVE(cuInit(0));
    OBSERVE(cuDeviceGetCount(&count));
  });
  start();
  in_child([&] {
    CUcontext context = nullptr;
    CUdeviceptr block = 0;
    OBSERVE(cuDeviceGetCount(&count));
    OBSERVE(cuDriverGetVersion(&count));
    OBSERVE(cuCtxGetCurrent(&context));
    OBSERVE(cuMemAlloc(&block, 4));
    OBSERVE(cuInit(0));
    OBSERVE(cuDevicePrimaryCtxRetain(&context, 0));
  });
  OBSERVE(word_at(zeroed()));
}

COMPAT_CASE("initialization/exit handlers registered before and after cuInit") {
  std::atexit([] {
    int count = 0;
    CUcontext context = nullptr;
    OBSERVE(cuDeviceGetCount(&count));
    OBSERVE(cuCtxGetCurrent(&context));
    OBSERVE(cuInit(0));
    OBSERVE(cuDriverGetVersion(&count));
  });
  start();
  std::atexit([] { OBSERVE(cuCtxSynchronize()); });
}
