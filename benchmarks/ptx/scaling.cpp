// How the time to unpack, index, link and parse a module grows with it, in each way that a module can grow.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <ctime>

#include "cpu_driver/ptx/body.hpp"
#include "cpu_driver/ptx/images/container.hpp"
#include "cpu_driver/ptx/linker.hpp"
#include "cpu_driver/ptx/tests/fat_binaries.hpp"
#include "cpu_driver/ptx/tests/refusal.hpp"
#include "cpu_driver/ptx/tests/repeated.hpp"

using namespace opencudart::cpu;
using namespace testing;

namespace {

double seconds_to_load(const std::string& image) {
  const std::clock_t start = std::clock();
  std::vector<ptx::Module> modules;
  modules.push_back(
      ptx::parse_module(std::move(ptx::unpack(image.data(), image.size(), 90).modules.front())));
  const ptx::Linked linked{std::move(modules)};
  for (const auto& function : linked.functions()) benchmark::DoNotOptimize(ptx::parse_body(*function.entity));
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// The module is `head`, the pattern so many times or ten times as many, and `tail`. Of each size's CPU times,
// the least counts.
void ten_times(benchmark::State& state, const char* head, const char* pattern, const char* tail) {
  constexpr size_t usual = 5000;
  const auto image_of = [&](size_t count) {
    return container(entry(ptx_header + head + repeated(pattern, count) + tail, 90, zstd));
  };
  const std::string small = image_of(usual);
  const std::string large = image_of(10 * usual);
  double small_seconds = 1e9;
  double large_seconds = 1e9;
  while (state.KeepRunning()) {
    small_seconds = std::min(small_seconds, seconds_to_load(small));
    large_seconds = std::min(large_seconds, seconds_to_load(large));
  }
  state.counters["usual_ms"] = 1000 * small_seconds;
  state.counters["ratio"] = large_seconds / small_seconds;
}

BENCHMARK_CAPTURE(ten_times, kernels, "",
                  ".entry k#(.param .u64 p) { .reg .b64 r<3>; ld.param.u64 r1, [p]; st.u64 [r1], r1; }\n", "")
    ->Iterations(7);
BENCHMARK_CAPTURE(ten_times, instructions, ".entry k() { .reg .b32 r<999999>; .reg .pred p;",
                  "l#: add.u32 r#, r0, #; @p bra l#;\n", "}")
    ->Iterations(7);
BENCHMARK_CAPTURE(ten_times, calls, ".func f(.param .b32 a) {} .entry k() {",
                  "{ .param .b32 a; st.param.b32 [a], #; call f, (a); }\n", "}")
    ->Iterations(7);
BENCHMARK_CAPTURE(ten_times, variables, "", ".global .u64 v#[2] = {#, v0};\n", "")->Iterations(7);
BENCHMARK_CAPTURE(ten_times, aliases, ".func f() {}", ".func a#(); .alias a#, f;\n", "")->Iterations(7);

}  // namespace
