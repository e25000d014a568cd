// Times ordinary kernels on the CPU driver, as plain C++ and on OpenCL's CPU platforms, and prints the
// tables. The exit status is 1 if a side's results differ from those of plain C++.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <iterator>

#include "benchmarks/cpu_driver/measurement.hpp"

namespace bench {
namespace {

struct Options {
  std::vector<std::string> only;
  int rounds = 7;
  std::size_t scale = 1;
  bool no_opencl = false;
  bool all_cores = false;
  bool wall_clock = false;

  [[nodiscard]] bool selects(const NamedWorkload& workload) const {
    return only.empty() || std::ranges::find(only, workload.name) != only.end();
  }
  [[nodiscard]] Method method() const {
    return {.rounds = rounds, .clock = wall_clock ? Clock::wall : Clock::process_cpu, .scale = scale};
  }
  [[nodiscard]] std::string_view clock_name() const { return wall_clock ? "wall-clock time" : "CPU time"; }
};

void describe(CLI::App& app, Options& options) {
  std::vector<std::string> names;
  for (const NamedWorkload& workload : kernel_workloads()) names.emplace_back(workload.name);
  names.emplace_back(sort_workload.name);
  names.emplace_back(empty_workload.name);
  app.add_option("--only", options.only, "Run only these")->type_name("NAME")->check(CLI::IsMember(names));
  app.add_option("--rounds", options.rounds, "Take the median of this many rounds")
      ->check(CLI::Range(1, 10'000))
      ->capture_default_str();
  app.add_option("--scale", options.scale, "Give the twelve kernels so many times the work")
      ->check(CLI::Range(1, 32))
      ->capture_default_str();
  app.add_flag("--no-opencl", options.no_opencl, "Leave OpenCL out");
  app.add_flag("--all-cores", options.all_cores, "Do not limit the driver and OpenCL to one worker");
  app.add_flag("--wall-clock", options.wall_clock,
               "Measure wall-clock time, which shows what more workers gain");
}

// In every table, the first side is ours.
void print_heading(std::string_view title, std::span<const Side> sides) {
  fmt::print("\n{}\n{:16}", title, "");
  for (const Side& side : sides) fmt::print("{:>10}", side.name);
  for (const Side& side : sides.subspan(1)) fmt::print("{:>12}", "ours/" + side.name);
  fmt::print("\n");
}

void print_row(std::string_view name, std::span<const double> seconds, double units_per_second) {
  fmt::print("{:16}", name);
  for (const double time : seconds) fmt::print("{:10.2f}", time * units_per_second);
  for (const double time : seconds.subspan(1)) fmt::print("{:12.2f}", seconds.front() / time);
  fmt::print("\n");
  std::fflush(stdout);
}

bool report_mismatches(const Measurement& measurement) {
  for (const std::string& mismatch : measurement.mismatches) fmt::print(stderr, "MISMATCH: {}\n", mismatch);
  return measurement.mismatches.empty();
}

// Returns whether the results agreed, as report_sort does.
bool report_kernels(const Options& options, std::span<const Side> sides, const Side& reference) {
  std::vector<NamedWorkload> selected;
  std::ranges::copy_if(kernel_workloads(), std::back_inserter(selected),
                       [&](const NamedWorkload& workload) { return options.selects(workload); });
  if (selected.empty()) return true;
  print_heading(fmt::format("Kernels: ms of {}", options.clock_name()), sides);
  bool agreed = true;
  std::vector<double> means(sides.size(), 1);
  for (const NamedWorkload& workload : selected) {
    const Measurement measurement = measure(workload, sides, reference, options.method());
    print_row(workload.name, measurement.seconds, 1e3);
    agreed &= report_mismatches(measurement);
    for (std::size_t i = 0; i < means.size(); ++i) {
      means[i] *= std::pow(measurement.seconds[i], 1 / static_cast<double>(selected.size()));
    }
  }
  if (selected.size() > 1) print_row("geometric mean", means, 1e3);
  return agreed;
}

bool report_sort(const Options& options, const Side& ours, const Side& native) {
  const std::array sides{ours, native};
  print_heading(fmt::format("thrust::sort and std::sort of 2^20 keys: ms of {}", options.clock_name()),
                sides);
  const Measurement measurement = measure(sort_workload, sides, native, options.method());
  print_row(sort_workload.name, measurement.seconds, 1e3);
  return report_mismatches(measurement);
}

void report_launch(const Options& options, const Side& ours, std::vector<Side> sides) {
  sides.insert(sides.begin(), ours);
  print_heading("A launch with a wait: microseconds of wall-clock time", sides);
  const Method method{.rounds = options.rounds, .clock = Clock::wall, .launches_per_round = 1000};
  print_row(empty_workload.name, measure(empty_workload, sides, ours, method).seconds, 1e6);
}

bool report(const Options& options) {
  const Workers workers = options.all_cores ? Workers::all : Workers::one;
  const Side ours = cuda_side(workers);
  const Side native = native_side();
  const std::vector<Side> opencl = options.no_opencl ? std::vector<Side>{} : opencl_sides(workers);
  std::vector<Side> sides{ours, native};
  sides.insert(sides.end(), opencl.begin(), opencl.end());

  for (const Side& side : sides) fmt::print("{}: {}\n", side.name, side.description);
  if (opencl.empty() && !options.no_opencl) fmt::print("OpenCL: not built in, or no CPU platform found\n");
  fmt::print(
      "Median of {} rounds on {}. Integers must equal those of C++, and floats be within {} (relative).\n",
      options.rounds, options.all_cores ? "all cores" : "one worker", float_tolerance);

  bool agreed = report_kernels(options, sides, native);
  if (options.selects(sort_workload)) agreed &= report_sort(options, ours, native);
  if (options.selects(empty_workload)) report_launch(options, ours, opencl);
  return agreed;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  CLI::App app{"Times kernels on the CPU driver, as plain C++ and on OpenCL's CPU platforms."};
  bench::Options options;
  bench::describe(app, options);
  CLI11_PARSE(app, argc, argv);
  return bench::report(options) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cpu_driver_bench: %s\n", error.what());
  return 1;
}
