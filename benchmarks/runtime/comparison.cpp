#include "benchmarks/runtime/comparison.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

const RuntimeUnderTest& load(const char* name, const std::map<const char*, std::string>& settings = {}) {
  void* plugin =
      dlopen(("$ORIGIN/libruntime_under_test_" + std::string{name} + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) throw std::runtime_error{dlerror()};
  const RuntimeUnderTest& runtime =
      *reinterpret_cast<decltype(&runtime_under_test)>(dlsym(plugin, "runtime_under_test"))();
  // Each copy reads its settings at its first call.
  unsetenv("OPENCUDART_FAST");
  for (const auto& [variable, value] : settings) setenv(variable, value.c_str(), 1);
  check(runtime.cudaSetDevice(0));
  for (const auto& [variable, value] : settings) unsetenv(variable);
  return runtime;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Round by round, since neighbours in time have seen the same machine.
double median_ratio(std::vector<double> above, const std::vector<double>& below) {
  std::ranges::transform(above, below, above.begin(), std::divides{});
  return median(std::move(above));
}

}  // namespace

const RuntimeUnderTest& nvidia() {
  static const RuntimeUnderTest& runtime = load("nvidia");
  return runtime;
}

const RuntimeUnderTest& ours() {
  static const RuntimeUnderTest& runtime = load("ours");
  return runtime;
}

const RuntimeUnderTest& ours_fast() {
  static const RuntimeUnderTest& runtime = load("fast", {{"OPENCUDART_FAST", "1"}});
  return runtime;
}

const RuntimeUnderTest& ours_traced() {
  const auto file = std::filesystem::temp_directory_path() / ("opencudart-bench-" + std::to_string(getpid()));
  static const RuntimeUnderTest& runtime = load("traced", {{"OPENCUDART_TRACE", file}});
  std::filesystem::remove(file);  // The runtime keeps it open.
  // Tracing handles these, and every runtime in the process would then copy more slowly, through the kernel.
  for (const int fault : {SIGSEGV, SIGBUS}) std::signal(fault, SIG_DFL);
  return runtime;
}

void check(int result) {
  if (result != 0) throw std::runtime_error{"a CUDA call failed with error " + std::to_string(result)};
}

void comparison(benchmark::State& state, const Side& floor,
                const std::function<Side(const RuntimeUnderTest&)>& side_of,
                const RuntimeUnderTest& challenger) {
  const std::array<Side, 3> sides{floor ? floor : [] { return 0.0; }, side_of(nvidia()), side_of(challenger)};
  std::array<std::vector<double>, 3> times;
  std::array<size_t, 3> order{0, 1, 2};
  while (state.KeepRunning()) {
    for (const size_t side : order) times[side].push_back(sides[side]());
    std::ranges::next_permutation(order);
  }
  check(nvidia().cudaGetLastError());
  check(challenger.cudaGetLastError());

  state.counters["floor_ns"] = median(times[0]);
  state.counters["nvidia_ns"] = median(times[1]);
  state.counters["ours_ns"] = median(times[2]);
  state.counters["speed_up"] = median_ratio(times[1], times[2]);
  state.counters["to_floor"] = floor ? median_ratio(times[2], times[0]) : 0;
}

double on_threads(int count, const std::function<double(int)>& work) {
  CUcontext context = nullptr;
  check(cuCtxGetCurrent(&context));
  std::atomic<int> waiting = count;
  std::vector<double> results(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) {
    threads.emplace_back([&, index] {
      check(cuCtxSetCurrent(context));
      for (--waiting; waiting != 0;) std::this_thread::yield();
      results[index] = work(index);
    });
  }
  threads.clear();
  return std::reduce(results.begin(), results.end()) / count;
}

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  nvidia();
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
