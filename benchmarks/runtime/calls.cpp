// Launches and small calls, where a runtime's own work shows beside the driver's.
#include <array>
#include <vector>

#include "benchmarks/runtime/comparison.hpp"

namespace {

constexpr int batch = 200;  // Well inside the driver's queue, so that a call never waits for the device.

void launch(benchmark::State& state, void (*RuntimeUnderTest::*way)(cudaStream_t),
            const RuntimeUnderTest& (*challenger)() = ours) {
  const int threads = static_cast<int>(state.range(0));
  const std::vector<Stream> streams(threads);

  const auto side = [&](const std::function<void(CUstream)>& launch_into) -> Side {
    const auto one_thread = [&streams, launch_into](int index) {
      launch_into(streams[index]);  // A thread's first call is its slowest.
      const double time = nanoseconds_each(batch, [&] { launch_into(streams[index]); });
      check(cuStreamSynchronize(streams[index]));
      return time;
    };
    return [=] { return threads == 1 ? one_thread(0) : on_threads(threads, one_thread); };
  };
  const auto bare = [function = ours().kernel()](CUstream stream) {
    int* unused = nullptr;
    int number = 1;
    std::array<void*, 2> arguments{&unused, &number};
    cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments.data(), nullptr);
  };
  comparison(
      state, side(bare), [&](const RuntimeUnderTest& runtime) { return side(runtime.*way); }, challenger());
}

BENCHMARK_CAPTURE(launch, chevrons, &RuntimeUnderTest::launch_by_chevrons)
    ->ArgName("threads")
    ->Arg(1)
    ->Iterations(480);
BENCHMARK_CAPTURE(launch, chevrons, &RuntimeUnderTest::launch_by_chevrons)
    ->ArgName("threads")
    ->Arg(8)
    ->Iterations(60);
BENCHMARK_CAPTURE(launch, call, &RuntimeUnderTest::launch_by_call)
    ->ArgName("threads")
    ->Arg(1)
    ->Iterations(480);
BENCHMARK_CAPTURE(launch, call, &RuntimeUnderTest::launch_by_call)
    ->ArgName("threads")
    ->Arg(8)
    ->Iterations(60);

BENCHMARK_CAPTURE(launch, traced, &RuntimeUnderTest::launch_by_chevrons, ours_traced)
    ->ArgName("threads")
    ->Arg(1)
    ->Iterations(60);

struct Fixture {
  Fixture() {
    check(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    check(cuMemAlloc(&address, 64));
    check(cuMemAllocHost(&pinned, 64));
    device = reinterpret_cast<void*>(address);
  }

  CUresult pointer_attributes() {
    std::array wanted{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                      CU_POINTER_ATTRIBUTE_HOST_POINTER};
    std::array<void*, 5> outputs{&attributes.type, &number, &attributes.device, &attributes.devicePointer,
                                 &attributes.hostPointer};
    return cuPointerGetAttributes(wanted.size(), wanted.data(), outputs.data(), address);
  }

  Stream stream;
  CUevent event = nullptr;
  CUdeviceptr address = 0;
  void* device = nullptr;
  void* pinned = nullptr;
  int number = 0;
  CUcontext context = nullptr;
  unsigned long long context_id = 0;
  cudaPointerAttributes attributes{};
  cudaDeviceProp properties{};
};

template <typename Call>
Side repeating(Fixture& fixture, Call call) {
  return [&fixture, call] {
    const double time = nanoseconds_each(batch, call);
    check(cuStreamSynchronize(fixture.stream));
    return time;
  };
}

// CALL(function, (its arguments), the driver's call), with a Fixture named `it`.
#define CALL(function, arguments, floor) CONTEST(call, function, arguments, floor, ours())->Iterations(240)
#define CONTEST(group, function, arguments, floor, challenger)                    \
  void group##_##function(benchmark::State& state) {                              \
    Fixture it;                                                                   \
    comparison(                                                                   \
        state, repeating(it, [&] { floor; }),                                     \
        [&](const RuntimeUnderTest& runtime) {                                    \
          return repeating(it, [&, call = runtime.function] { call arguments; }); \
        },                                                                        \
        challenger);                                                              \
  }                                                                               \
  BENCHMARK(group##_##function)->Name(#group "/" #function)

CALL(cudaGetLastError, (), benchmark::ClobberMemory());
CALL(cudaGetDeviceCount, (&it.number), cuDeviceGetCount(&it.number));
CALL(cudaDeviceGetAttribute, (&it.number, cudaDevAttrWarpSize, 0),
     cuDeviceGetAttribute(&it.number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
CALL(cudaGetDevice, (&it.number), cuCtxGetCurrent(&it.context));
CALL(cudaSetDevice, (0), cuCtxGetCurrent(&it.context));
CALL(cudaEventRecord, (it.event, it.stream), cuEventRecord(it.event, it.stream));
CALL(cudaEventQuery, (it.event), cuEventQuery(it.event));
CALL(cudaStreamQuery, (it.stream), cuStreamQuery(it.stream));
CALL(cudaMemcpyAsync, (it.device, it.pinned, 64, cudaMemcpyHostToDevice, it.stream),
     cuMemcpyHtoDAsync(it.address, it.pinned, 64, it.stream));
CALL(cudaPointerGetAttributes, (&it.attributes, it.device), it.pointer_attributes());

// NVIDIA's 12.9 takes a millisecond.
CONTEST(call, cudaGetDeviceProperties, (&it.properties, 0), benchmark::ClobberMemory(), ours())
    ->Iterations(6);

CONTEST(traced, cudaEventRecord, (it.event, it.stream), cuEventRecord(it.event, it.stream), ours_traced())
    ->Iterations(60);

// Where our share of a call goes. Here the floor includes the driver call with which a runtime must make sure
// of the thread's context, so what is left above it is our own code.
#define CHECKED_CALL(function, arguments, floor)                                                   \
  CONTEST(checked_call, function, arguments, (cuCtxGetId(nullptr, &it.context_id), floor), ours()) \
      ->Iterations(240)

CHECKED_CALL(cudaEventRecord, (it.event, it.stream), cuEventRecord(it.event, it.stream));
CHECKED_CALL(cudaStreamQuery, (it.stream), cuStreamQuery(it.stream));
CHECKED_CALL(cudaMemcpyAsync, (it.device, it.pinned, 64, cudaMemcpyHostToDevice, it.stream),
             cuMemcpyHtoDAsync(it.address, it.pinned, 64, it.stream));

}  // namespace
