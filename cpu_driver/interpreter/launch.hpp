// Running one kernel launch to its end.
#pragma once

#include <cuda.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "base/findings/finding.hpp"
#include "cpu_driver/interpreter/child_launch.hpp"
#include "cpu_driver/interpreter/engine.hpp"
#include "cpu_driver/interpreter/program/instance.hpp"

namespace opencudart::cpu {

class Block;
class DeviceHeap;
class Observer;

// The heap behind device-side malloc, one for a context. `allocate` gives device memory, and is called once,
// by the first kernel that calls malloc.
[[nodiscard]] std::shared_ptr<DeviceHeap> make_device_heap(size_t bytes,
                                                           std::function<Storage(size_t)> allocate);

struct Launch {
  const Instance* instance = nullptr;
  size_t kernel = 0;
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  std::optional<Extent> cluster;  // It divides the grid, and has at most 32 blocks.
  uint32_t dynamic_shared_bytes = 0;
  std::span<const std::byte> parameters;  // Laid out as the kernel's signature says.
  bool cooperative = false;               // Every block is resident at once, and grid.sync() works.

  int device = 0;
  int multiprocessors = 1;  // For %nsmid.
  const DeviceRuntimeServices* services = nullptr;
  DeviceHeap* heap = nullptr;
  size_t stack_bytes = 1024;  // CU_LIMIT_STACK_SIZE: what recursion may use beyond the kernel's known need.
  size_t printf_bytes = 1 << 20;  // CU_LIMIT_PRINTF_FIFO_SIZE: past it, the oldest output is lost.

  // cudaGraphSetConditional; returns false for a handle that it does not know. Called from any worker.
  std::function<bool(uint64_t handle, uint32_t value)> set_conditional;
  // Polled while the kernel runs. Once it is true the launch ends early, with CUDA_ERROR_LAUNCH_FAILED and no
  // report: for a context that has faulted on another stream, or is being destroyed.
  const std::atomic<bool>* abandon = nullptr;

  // Makes the observers of a place for blocks, which serves one block after another. Called from any worker.
  std::function<std::vector<std::unique_ptr<Observer>>(Block&)> observe;
  EngineMaker make_engine = nullptr;
  uint32_t seed = 0;  // Unless it is 0, blocks and warps are shuffled.
  bool has_one_worker = false;
};

struct LaunchResult {
  CUresult status = CUDA_SUCCESS;  // A fault, or CUDA_ERROR_NOT_SUPPORTED for an instruction that we lack.
  std::string output;              // What printf wrote: for stdout, at the next synchronisation.
  std::string assertions;          // Those that failed, as whole lines: for stderr.
  std::vector<findings::Finding> findings;  // Trapped NaNs, and the fault.
  std::vector<ChildLaunch> children;        // Each is to run, with all that it launches, before the next.

  // Both of the last two.
  [[nodiscard]] std::string report() const;
};

// Blocks until the grid is done. The calling thread runs blocks itself, helped by idle workers, so launches
// from different threads always make progress side by side. The caller has checked the grid, the block and
// the shared memory against the device's limits, and Program::prepare has succeeded for the kernel.
[[nodiscard]] LaunchResult run(const Launch& launch) noexcept;

}  // namespace opencudart::cpu
