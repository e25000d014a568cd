#include "cpu_driver/checkers/checkers.hpp"

#include <unistd.h>

#include <cstdio>
#include <random>

#include "base/settings/output_formats.hpp"
#include "base/settings/settings.hpp"
#include "cpu_driver/checkers/convergence.hpp"
#include "cpu_driver/checkers/coverage.hpp"
#include "cpu_driver/checkers/kernel_progress.hpp"
#include "cpu_driver/checkers/overruns.hpp"
#include "cpu_driver/checkers/races/host_accesses.hpp"
#include "cpu_driver/checkers/races/race_detector.hpp"
#include "cpu_driver/checkers/values/uninitialised.hpp"
#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/interruption.hpp"
#include "cpu_driver/interpreter/report.hpp"
#include "cpu_driver/ir/passes.hpp"

namespace opencudart::cpu::checkers {
namespace {

using findings::is_wanted;
using findings::Kind;

// So few blocks gain little from more workers, and on one their reports are the same in every run.
constexpr uint64_t blocks_for_one_worker = 8;

constinit std::atomic<int> host_allocations = 0;
constinit std::atomic<pid_t> unfinished_process = 0;

const std::string& coverage_file() {
  static const std::string& path =
      *new std::string{settings::read(settings::cpu_coverage).value_or(settings::Destination::Value{}).path};
  return path;
}

void print(ir::Function& function) {
  const std::string text = to_text(function);
  findings::Finding listing;
  for (size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
    const std::string line = text.substr(start, end - start);
    start == 0 ? static_cast<void>(listing.headline = "IR of " + line)
               : listing.lines.push_back(line.substr(2));
  }
  findings::write_report(listing);
}

void note_allocation(const Allocation& allocation, bool is_new) {
  if (allocation.is_host_accessible()) host_allocations += is_new ? 1 : -1;
  forget_range(allocation.address, allocation.address + allocation.size);
}

Observers observers_for(Block& block, RunningTask& task, const KernelProgress& progress) {
  Observers all;
  all.push_back(make_overrun_check());
  const bool wants_races = is_wanted(Kind::race) || is_wanted(Kind::same_value) ||
                           is_wanted(Kind::stream_race) || is_wanted(Kind::host_race);
  if (wants_races && task.activity()->first != 0) all.push_back(make_race_detector(block, task));
  if (is_wanted(Kind::uninitialised) || is_wanted(Kind::sync)) all.push_back(make_uninitialised_check(block));
  if (is_wanted(Kind::sync)) all.push_back(make_convergence_check(block));
  all.push_back(progress.make_block_counter());
  return all;
}

LaunchResult run_checked(Launch& launch, TaskOrder& order) {
  findings::note_launch();
  const std::string name = readable_name(launch.instance->program().kernels()[launch.kernel].name);
  RunningTask task{{"a kernel", name, launch.grid, launch.block}, order};
  const KernelProgress progress{name, launch.grid};
  launch.observe = [&](Block& block) { return observers_for(block, task, progress); };
  launch.has_one_worker |=
      uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2] <= blocks_for_one_worker;
  LaunchResult result = run(launch);
  for (const findings::Finding& finding : result.findings) findings::report(finding);
  if (result.status != CUDA_SUCCESS && !result.findings.empty())
    findings::note_unchecked("A kernel failed, so later work in its context did not run.");
  return result;
}

LaunchResult run_sampled(Launch& launch) {
  launch.observe = [](Block& block) {
    Observers all;
    if (auto sampler = make_race_sampler(block)) all.push_back(std::move(sampler));
    return all;
  };
  LaunchResult result = run(launch);
  for (const findings::Finding& finding : result.findings) findings::show(finding);
  return result;
}

}  // namespace

void start() {
  Instrumentation& hooks = instrumentation();
  if (findings::is_checking()) {
    hooks.early_passes.push_back(ir::trace_addresses);
    hooks.late_passes.push_back(ir::mark_undefined_registers);
    hooks.shared_gap = shared_gap;
    allocations().tell_changes_to(note_allocation);
    watch_host_accesses();
  }
  if (!coverage_file().empty()) {
    hooks.early_passes.push_back(count_lines);
    static constinit ImmediateExitHandler at_once{[](int status) { return finish(), status; }};
    if (opencudart_at_immediate_exit != nullptr) opencudart_at_immediate_exit(&at_once);
  }
  if (settings::read(settings::cpu_print_ir).value_or(false)) hooks.late_passes.push_back(print);
  watch_for_interruptions();
  unfinished_process = getpid();
}

void finish() {
  if (pid_t process = getpid(); !unfinished_process.compare_exchange_strong(process, 0)) return;
  if (!coverage_file().empty()) write_coverage(settings::expand_file_name(coverage_file()));
}

void note_loaded(const Program& program) {
  if (!coverage_file().empty()) list_lines(program);
}

LaunchResult run_and_report(Launch launch, TaskOrder& order) {
  if (seed() != 0) {
    static constinit std::atomic<uint32_t> launches = 0;
    std::seed_seq{seed(), ++launches}.generate(&launch.seed, &launch.seed + 1);
    launch.seed |= 1;
    launch.has_one_worker = true;
  }
  LaunchResult result = findings::is_checking() ? run_checked(launch, order) : run_sampled(launch);
  std::fputs(result.assertions.c_str(), stderr);
  return result;
}

uint32_t seed() {
  static const uint32_t chosen = settings::read(settings::cpu_seed).value_or(0);
  return chosen;
}

bool watches_host() { return host_allocations != 0 && is_wanted(Kind::host_race); }

}  // namespace opencudart::cpu::checkers
