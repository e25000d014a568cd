// Pageable copies, against the same copy from pinned memory; and allocations, with OPENCUDART_FAST=1.
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/runtime/comparison.hpp"

namespace {

constexpr size_t mib = 1 << 20;
constexpr size_t room = 1024 * mib;

struct Buffers {
  Buffers() {
    check(nvidia().cudaMalloc(reinterpret_cast<void**>(&device), room));
    check(nvidia().cudaMallocHost(reinterpret_cast<void**>(&pinned), room));
  }

  std::vector<char> pageable = std::vector<char>(room, 1);
  char* pinned = nullptr;
  char* device = nullptr;
};

enum class Form { blocking, async, pitched, eight_threads };

// Until the bytes have landed.
double time_copy(const RuntimeUnderTest& runtime, Form form, char* to, const char* from, size_t size,
                 cudaMemcpyKind kind, CUstream stream) {
  constexpr size_t pitch = 16384;
  return nanoseconds_each(1, [&] {
    if (form == Form::blocking) runtime.cudaMemcpy(to, from, size, kind);
    if (form == Form::pitched) runtime.cudaMemcpy2D(to, pitch, from, pitch, pitch - 384, size / pitch, kind);
    const bool in_stream = form == Form::async || form == Form::eight_threads;
    if (in_stream) runtime.cudaMemcpyAsync(to, from, size, kind, stream);
    check(cuStreamSynchronize(in_stream ? stream : nullptr));
  });
}

void copy(benchmark::State& state, cudaMemcpyKind kind, Form form) {
  static Buffers buffers;
  const size_t size = state.range(0) << 10;
  const std::vector<Stream> streams(form == Form::eight_threads ? 8 : 1);

  // Each copy takes the next stretch of the buffers, so that no side finds its bytes in a cache.
  size_t next = 0;
  const auto side = [&](const RuntimeUnderTest& runtime, char* host) -> Side {
    return [&, host] {
      const size_t first = std::exchange(next, next + streams.size());
      const auto one_thread = [&](int index) {
        const size_t at = (first + index) * size % room;
        const bool up = kind == cudaMemcpyHostToDevice;
        return time_copy(runtime, form, (up ? buffers.device : host) + at, (up ? host : buffers.device) + at,
                         size, kind, streams[index]);
      };
      return streams.size() == 1 ? one_thread(0) : on_threads(8, one_thread);
    };
  };
  comparison(state, side(nvidia(), buffers.pinned),
             [&](const RuntimeUnderTest& runtime) { return side(runtime, buffers.pageable.data()); });
}

const bool registered = [] {
  const auto add = [](const std::string& name, Form form, std::initializer_list<int> sizes) {
    for (const cudaMemcpyKind kind : {cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost}) {
      for (const int kib : sizes) {
        const std::string full = name + (kind == cudaMemcpyHostToDevice ? "/up" : "/down");
        benchmark::RegisterBenchmark(full.c_str(), copy, kind, form)
            ->ArgName("KiB")
            ->Arg(kib)
            ->Iterations(kib <= 2048    ? 120
                         : kib <= 16384 ? 18
                                        : 6);
      }
    }
  };
  add("copy", Form::blocking, {4, 256, 1 << 10, 2 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20});
  add("copy_async", Form::async, {256 << 10});
  add("copy_pitched", Form::pitched, {64 << 10});
  add("copy_in_8_threads", Form::eight_threads, {16 << 10});
  return true;
}();

using Allocate = cudaError_t (*RuntimeUnderTest::*)(void**, size_t);
using Release = cudaError_t (*RuntimeUnderTest::*)(void*);

void allocate_again(benchmark::State& state, Allocate allocate, Release release) {
  const auto side = [&](const RuntimeUnderTest& runtime) -> Side {
    return [&] {
      return nanoseconds_each(10, [&] {
        void* memory = nullptr;
        (runtime.*allocate)(&memory, 4 * mib);
        (runtime.*release)(memory);
      });
    };
  };
  comparison(state, {}, side, ours_fast());
}

BENCHMARK_CAPTURE(allocate_again, device, &RuntimeUnderTest::cudaMalloc, &RuntimeUnderTest::cudaFree)
    ->Iterations(12);
BENCHMARK_CAPTURE(allocate_again, pinned, &RuntimeUnderTest::cudaMallocHost, &RuntimeUnderTest::cudaFreeHost)
    ->Iterations(6);

void pin_afresh(benchmark::State& state) {
  static size_t size = 256 * mib;  // Never the same twice, so never from the cache.
  const auto side = [](const RuntimeUnderTest& runtime) -> Side {
    return [&] {
      void* memory = nullptr;
      const double time = nanoseconds_each(1, [&] { runtime.cudaMallocHost(&memory, ++size); });
      runtime.cudaFreeHost(memory);
      return time;
    };
  };
  comparison(state, {}, side, ours_fast());
}

BENCHMARK(pin_afresh)->Iterations(3);

void thrust_loop(benchmark::State& state) {
  const auto side = [](const RuntimeUnderTest& runtime) -> Side {
    return [&] { return nanoseconds_each(10, runtime.thrust_step); };
  };
  comparison(state, {}, side, ours_fast());
}

BENCHMARK(thrust_loop)->Iterations(12);

}  // namespace
