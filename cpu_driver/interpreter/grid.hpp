// One launch in progress: what all of its workers share.
#pragma once

#include <mutex>

#include "base/arch/processor.hpp"
#include "cpu_driver/interpreter/builtins/device_runtime.hpp"
#include "cpu_driver/interpreter/code.hpp"
#include "cpu_driver/interpreter/launch.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {

// Along x first.
[[nodiscard]] Extent index_within(const Extent& size, uint64_t number);

class Grid {
 public:
  Grid(const Launch& described, const Code& decoded);

  // Runs blocks on the calling thread until none is left to start and its own are done. `workers` is how many
  // threads may be doing so.
  void work(unsigned workers) noexcept;
  [[nodiscard]] LaunchResult take_result();

  [[nodiscard]] std::byte* launch_bank() const { return launch_bank_.data(); }
  [[nodiscard]] std::byte* instance_bank() const { return instance_bank_; }
  [[nodiscard]] std::byte* warp_bank(unsigned warp) const;
  void fill_block_bank(std::byte* bank, const Extent& block) const;
  [[nodiscard]] Extent thread_index(unsigned thread) const;

  // Both are kept for the launch's result.
  void print(std::string_view text) const;
  void warn(findings::Finding finding) const;

  const Launch& launch;
  const Code& code;
  const uint32_t threads_per_block;
  const uint32_t warps_per_block;
  const Extent cluster;
  const uint32_t blocks_per_cluster;
  const Extent clusters;
  const uint64_t cluster_count;
  const uint32_t shared_end;
  const uint64_t id;
  // What grid.sync() counts in: the workspace's size, and its barrier.
  alignas(arch::cache_line_size) mutable std::array<uint32_t, 2> workspace{8, 0};
  mutable DeviceRuntimeState device_runtime;

 private:
  class Shift;

  [[nodiscard]] Buffer filled(const BankLayout& layout) const;
  [[nodiscard]] uint64_t value_of(const Invariant& invariant) const;
  [[nodiscard]] bool has_stopped() const;
  void stop(Fault fault);

  alignas(arch::cache_line_size) std::atomic<uint64_t> next_cluster_{0};
  alignas(arch::cache_line_size) std::atomic<bool> stopped_{false};
  Buffer launch_bank_;
  Buffer warp_banks_;
  std::byte* instance_bank_ = nullptr;
  mutable std::mutex mutex_;
  mutable LaunchResult result_;
};

}  // namespace opencudart::cpu
