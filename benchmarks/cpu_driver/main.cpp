// Times each job on the CPU driver and in plain C++, by turns, and checks that both give the same answer.
//
//   Time       the wall time of the CUDA job: compare runs with OPENCUDART_CPU_THREADS=1 and =2
//   slowdown   the CPU time of the CUDA job, in all threads, over that of the plain one
//   extra_MB   the process's peak resident memory, less the job's own arrays
#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <random>
#include <vector>

#include "benchmarks/cpu_driver/jobs.hpp"

namespace {

// The same random values on the host and on the device. They are small and whole, so float results are exact.
template <typename T>
class Array {
 public:
  Array(size_t size, unsigned most) : host(size), most_(most) {
    cudaMalloc(reinterpret_cast<void**>(&device), bytes());
    refill();
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { cudaFree(device); }

  void refill() {
    std::ranges::generate(host, [&] { return static_cast<T>(random_() & most_); });
    cudaMemcpy(device, host.data(), bytes(), cudaMemcpyHostToDevice);
  }

  [[nodiscard]] bool sides_agree() const {
    std::vector<T> copy(host.size());
    return cudaMemcpy(copy.data(), device, bytes(), cudaMemcpyDeviceToHost) == cudaSuccess && copy == host;
  }

  [[nodiscard]] size_t bytes() const { return host.size() * sizeof(T); }

  std::vector<T> host;
  T* device = nullptr;

 private:
  unsigned most_;
  std::mt19937 random_;
};

struct Job {
  std::function<void()> on_device;
  std::function<void()> on_host;
  std::function<bool()> sides_agree;
  size_t bytes;  // Of its arrays on one side.
  std::function<void()> prepare = [] {};
};

double cpu_seconds_of(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void measure(benchmark::State& state, const Job& job) {
  job.on_device();  // The first launch decodes the kernel.
  job.on_host();
  std::vector<double> slowdowns;
  for ([[maybe_unused]] const auto iteration : state) {
    job.prepare();
    const auto start = std::chrono::steady_clock::now();
    const double device_seconds = cpu_seconds_of(job.on_device);
    state.SetIterationTime(std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
    slowdowns.push_back(device_seconds / cpu_seconds_of(job.on_host));
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["slowdown"] = median(slowdowns);
  state.counters["extra_MB"] =
      (static_cast<double>(usage.ru_maxrss) * 1024 - 2 * static_cast<double>(job.bytes)) / 1e6;
  if (!job.sides_agree()) state.SkipWithError("the device's answer is wrong");
}

void saxpy(benchmark::State& state) {
  const auto n = static_cast<int>(state.range());
  Array<float> x(n, 15);
  Array<float> y(n, 15);
  measure(state, {[&] { bench::device_saxpy(n, 2, x.device, y.device); },
                  [&] { bench::native_saxpy(n, 2, x.host.data(), y.host.data()); },
                  [&] { return y.sides_agree(); }, x.bytes() + y.bytes()});
}

void matmul(benchmark::State& state) {
  const auto n = static_cast<int>(state.range());
  const auto size = static_cast<size_t>(n) * n;
  Array<float> a(size, 15);
  Array<float> b(size, 7);
  Array<float> c(size, 0);
  measure(state, {[&] { bench::device_matmul(n, a.device, b.device, c.device); },
                  [&] { bench::native_matmul(n, a.host.data(), b.host.data(), c.host.data()); },
                  [&] { return c.sides_agree(); }, 3 * c.bytes()});
}

void sort(benchmark::State& state) {
  Array<unsigned> keys(state.range(), UINT32_MAX);
  measure(state, {[&] { bench::device_sort(keys.device, keys.host.size()); },
                  [&] { bench::native_sort(keys.host.data(), keys.host.size()); },
                  [&] { return keys.sides_agree(); }, keys.bytes(), [&] { keys.refill(); }});
}

// In order of size, since the peak of memory never falls.
BENCHMARK(matmul)->Arg(320)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(saxpy)->Arg(1 << 20)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(sort)->Arg(1 << 20)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(5);
BENCHMARK(saxpy)->Arg(1 << 26)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(3);

}  // namespace

int main(int argc, char** argv) {
  setenv("OPENCUDART_DRIVER", "cpu", 1);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
