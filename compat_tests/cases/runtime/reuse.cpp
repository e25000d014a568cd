// Freeing and allocating again, which a runtime may serve from a cache, and the rules that it must keep if it
// does.
#include <thread>

#include "compat_tests/cases/runtime/support/props.hpp"

using namespace compat;

namespace {

constexpr size_t mib = 1 << 20;

void ask_for_caching() { setenv("OPENCUDART_FAST", "1", /*replace=*/0); }

void* allocated(size_t size) {
  void* memory = nullptr;
  PREPARE(cudaMalloc(&memory, size));
  return memory;
}

cudaMemoryType type_of(const void* memory) {
  cudaPointerAttributes attributes{};
  PREPARE(cudaPointerGetAttributes(&attributes, memory));
  return attributes.type;
}

}  // namespace

COMPAT_CASE("reuse/a free waits for running work, and a second one is refused") {
  ask_for_caching();
  cudaStream_t stream = a_stream();
  for (const bool pinned : {false, true}) {
    const auto release = pinned ? cudaFreeHost : cudaFree;
    for (int round = 0; round < 2; ++round) {
      int* memory = pinned ? pinned_ints(mib) : device_ints(mib);
      OBSERVE(type_of(memory));
      PREPARE(cudaLaunchHostFunc(
          stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds{50}); }, nullptr));
      kernels::launch_add(memory, 1, 1, stream);
      OBSERVE(release(memory));
      OBSERVE(cudaStreamQuery(stream));
      OBSERVE(type_of(memory + 1));
      OBSERVE(release(memory));
    }
  }
}

COMPAT_CASE("reuse/a block that a reset or the driver took is not handed out again") {
  ask_for_caching();
  PREPARE(cudaFree(allocated(4 * mib)));
  void* outlived = allocated(8 * mib);
  PREPARE(DRIVER(cuDevicePrimaryCtxReset)(0));
  OBSERVE(cudaFree(outlived));
  void* memory = allocated(4 * mib);
  OBSERVE(cudaMemset(memory, 1, 4 * mib));
  OBSERVE(contents(memory, 1));

  // Its address now goes to a smaller block, behind the runtime's back.
  CUdeviceptr smaller = 0;
  PREPARE(DRIVER(cuMemFree)(reinterpret_cast<CUdeviceptr>(memory)));
  PREPARE(DRIVER(cuMemAlloc)(&smaller, 2 * mib));
  OBSERVE(cudaFree(reinterpret_cast<void*>(smaller)));
  OBSERVE(cudaMemset(allocated(4 * mib), 1, 4 * mib));
  OBSERVE(cudaMemset(allocated(4 * mib - 1), 1, 4 * mib));
}

COMPAT_CASE("reuse/large pinned memory is mapped, keeps its flags, and is freed like any other") {
  ask_for_caching();
  for (const unsigned flags :
       {cudaHostAllocDefault, cudaHostAllocPortable | cudaHostAllocMapped, cudaHostAllocWriteCombined}) {
    void* memory = nullptr;
    unsigned kept_flags = 0;
    OBSERVE(cudaHostAlloc(&memory, 33 * mib, flags));
    OBSERVE(type_of(memory));
    OBSERVE(cudaHostGetFlags(&kept_flags, memory));
    OBSERVE(kept_flags);
    constexpr size_t count = 33 * mib / sizeof(int);
    int* last = static_cast<int*>(memory) + count - 1;
    *last = 5;
    kernels::launch_add(last, 1, 1);
    OBSERVE(contents(last, 1));
    OBSERVE(cudaFreeHost(last));
    OBSERVE(cudaFreeHost(memory));
    OBSERVE(cudaFreeHost(memory));
  }
}
