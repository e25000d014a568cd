#include "benchmarks/cpu_driver/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ctime>
#include <optional>
#include <thread>

namespace bench {
namespace {

// Long enough for a JIT that compiles in the background to finish.
constexpr int warm_up_rounds = 3;
constexpr double warm_up_seconds = 2.5;

double now(Clock clock) {
  // Another thread's time is counted only at a tick or when it sleeps, and a worker spins a little before
  // that.
  if (clock == Clock::process_cpu) std::this_thread::sleep_for(std::chrono::microseconds{200});
  timespec time{};
  clock_gettime(clock == Clock::wall ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::unique_ptr<BoundKernel> load(const Side& side, std::string_view name, const Workload& workload) {
  auto kernel = side.bind(name, workload);
  for (std::size_t i = 0; i < workload.arguments.size(); ++i) {
    if (workload.arguments[i].kind == Argument::Kind::input) kernel->write(i, workload.arguments[i].words);
  }
  return kernel;
}

// Some kernels work in place, so every round starts from the outputs' first contents.
double time_round(BoundKernel& kernel, const Workload& workload, Method method) {
  for (std::size_t i = 0; i < workload.arguments.size(); ++i) {
    if (workload.arguments[i].is_output()) kernel.write(i, workload.arguments[i].words);
  }
  const double start = now(method.clock);
  for (int launch = 0; launch < method.launches_per_round; ++launch) kernel.launch_and_wait();
  return (now(method.clock) - start) / method.launches_per_round;
}

// Indexed like the arguments, and empty for those that are not outputs.
std::vector<Words> outputs_of(BoundKernel& kernel, const Workload& workload) {
  std::vector<Words> outputs(workload.arguments.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!workload.arguments[i].is_output()) continue;
    outputs[i].resize(workload.arguments[i].words.size());
    kernel.read(i, outputs[i]);
  }
  return outputs;
}

std::optional<std::string> integer_mismatch(const Words& actual, const Words& expected) {
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end()) return std::nullopt;
  return fmt::format("element {} is {}, not {}", got - actual.begin(), *got, *wanted);
}

std::optional<std::string> float_mismatch(const Words& actual, const Words& expected) {
  double mean = 0;
  for (const std::uint32_t word : expected) mean += std::abs(std::bit_cast<float>(word));
  mean /= static_cast<double>(expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto got = std::bit_cast<float>(actual[i]);
    const auto wanted = std::bit_cast<float>(expected[i]);
    const bool is_close =
        std::abs(got - wanted) <= float_tolerance * (std::abs(wanted) + mean);  // No NaN is.
    if (!is_close) return fmt::format("element {} is {}, not {}", i, got, wanted);
  }
  return std::nullopt;
}

std::optional<std::string> first_mismatch(BoundKernel& kernel, const Workload& workload,
                                          const std::vector<Words>& expected) {
  const std::vector<Words> actual = outputs_of(kernel, workload);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto compare =
        workload.arguments[i].kind == Argument::Kind::float_output ? float_mismatch : integer_mismatch;
    if (const auto mismatch = compare(actual[i], expected[i]))
      return fmt::format("argument {}, {}", i, *mismatch);
  }
  return std::nullopt;
}

}  // namespace

Measurement measure(const NamedWorkload& named, std::span<const Side> sides, const Side& reference,
                    Method method) {
  const Workload workload = named.make(method.scale);
  const std::vector<Words> expected = [&] {
    const auto kernel = load(reference, named.name, workload);
    time_round(*kernel, workload, method);
    return outputs_of(*kernel, workload);
  }();
  std::vector<std::unique_ptr<BoundKernel>> kernels;
  kernels.reserve(sides.size());
  for (const Side& side : sides) kernels.push_back(load(side, named.name, workload));

  Measurement result;
  const auto run_each = [&] {
    for (const auto& kernel : kernels) time_round(*kernel, workload, method);
  };
  const auto check_each = [&](std::string_view launch) {
    for (std::size_t i = 0; i < sides.size(); ++i) {
      if (const auto mismatch = first_mismatch(*kernels[i], workload, expected)) {
        result.mismatches.push_back(
            fmt::format("{} on {}, {} launch: {}", named.name, sides[i].name, launch, *mismatch));
      }
    }
  };

  run_each();
  check_each("first");
  // The warm-up's time starts here, since OpenCL may spend all of it compiling during its first launch.
  const double warm_at = now(Clock::wall) + warm_up_seconds;
  for (int round = 1; round < warm_up_rounds || now(Clock::wall) < warm_at; ++round) run_each();

  std::vector<std::vector<double>> times(sides.size());
  for (int round = 0; round < method.rounds; ++round) {
    for (std::size_t i = 0; i < sides.size(); ++i)
      times[i].push_back(time_round(*kernels[i], workload, method));
  }
  check_each("last");
  result.seconds.resize(sides.size());
  std::ranges::transform(times, result.seconds.begin(), median);
  return result;
}

}  // namespace bench
