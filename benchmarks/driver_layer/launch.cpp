// A checked launch against the bare driver call. The sides take turns, a batch at a time and in changing
// order, so that drift in the machine falls on each alike.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>

#include "driver_layer/loader/loader.hpp"
#include "opencudart/driver.hpp"

using namespace opencudart::driver;

namespace {

// Few enough that the driver's queue never fills, which would make the GPU set the pace of both sides.
constexpr int batch = 100;

constexpr const char* ptx = R"(.version 7.0 .target sm_75 .address_size 64
.entry saxpy(.param .u32 n, .param .f32 a, .param .u64 x, .param .u64 y) { ret; })";

struct Fixture {
  Context context = *Context::primary(*Device::best());
  Kernel kernel = *Module::load(context, ptx)->kernel("saxpy");
  Stream stream = *Stream::create(context, {.non_blocking = true});
  DeviceBuffer<float> x = *DeviceBuffer<float>::allocate(context, 32);
  DeviceBuffer<float> y = *DeviceBuffer<float>::allocate(context, 32);
};

const Fixture& fixture() {
  static const Fixture made;
  return made;
}

// Runs a batch, and returns the nanoseconds that one launch of it took.
template <typename Launch>
std::function<double()> side(Launch one) {
  return [one] {
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < batch; ++round) one();
    const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    fixture().context.synchronize().value();
    return taken.count() / batch;
  };
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// `noise` is the same ratio between two bare sides, and would be 1 on a quiet machine.
void launch_cost(benchmark::State& state, bool on_own_stream, bool is_current) {
  const auto& [context, kernel, stream, x, y] = fixture();
  std::optional<ContextGuard> guard;
  if (is_current) guard.emplace(*context.make_current());

  // On the default stream, the bare call cannot do without a current context.
  const auto bare = side([cu = &load().legacy, function = kernel.raw(), raw_x = x.raw(), raw_y = y.raw(),
                          queue = on_own_stream ? stream.raw() : nullptr,
                          to_bind = on_own_stream || is_current ? nullptr : context.raw()] {
    int count = 32;
    float a = 2;
    std::array<const void*, 4> arguments{&count, &a, &raw_x, &raw_y};
    if (to_bind != nullptr) cu->CtxSetCurrent(to_bind);
    const CUresult result = cu->LaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, queue,
                                             const_cast<void**>(arguments.data()), nullptr);
    if (to_bind != nullptr) cu->CtxSetCurrent(nullptr);
    if (result != CUDA_SUCCESS) throw Error{result, "the bare launch"};
  });
  const auto checked = side([&it = fixture(), queue = on_own_stream ? StreamRef{stream} : StreamRef{}] {
    launch(it.kernel, {.grid = 1, .block = 32, .stream = queue}, 32, 2.0f, it.x, it.y).value();
  });

  const std::array sides{bare, checked, bare};
  std::array<std::vector<double>, 3> times;
  std::array<std::size_t, 3> order{0, 1, 2};
  while (state.KeepRunning()) {
    for (const std::size_t turn : order) times[turn].push_back(sides[turn]());
    std::ranges::next_permutation(order);
  }
  state.counters["bare_ns"] = median(times[0]);
  state.counters["checked_ns"] = median(times[1]);
  state.counters["ratio"] = median(times[1]) / median(times[0]);
  state.counters["noise"] = median(times[2]) / median(times[0]);
}

BENCHMARK_CAPTURE(launch_cost, default_stream, false, true)->Iterations(360);
BENCHMARK_CAPTURE(launch_cost, own_stream, true, true)->Iterations(360);
BENCHMARK_CAPTURE(launch_cost, own_stream_no_current_context, true, false)->Iterations(360);
BENCHMARK_CAPTURE(launch_cost, default_stream_no_current_context, false, false)->Iterations(360);

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("device", *fixture().context.device()->name());
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
