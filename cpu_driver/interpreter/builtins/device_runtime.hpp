// The part of the Runtime API that kernels call, for dynamic parallelism.
#pragma once

#include <map>
#include <mutex>

#include "cpu_driver/interpreter/builtins/builtins.hpp"
#include "cpu_driver/interpreter/child_launch.hpp"
#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {

// What it keeps for one grid.
struct DeviceRuntimeState {
  DeviceRuntimeState() = default;
  DeviceRuntimeState(const DeviceRuntimeState&) = delete;
  DeviceRuntimeState& operator=(const DeviceRuntimeState&) = delete;
  ~DeviceRuntimeState();

  // In the order in which they are to run. That of their calls suits every stream and event.
  [[nodiscard]] std::vector<ChildLaunch> take_children();

  std::mutex mutex;
  std::vector<ChildLaunch> children;
  std::vector<ChildLaunch> tail_children;
  std::map<Address, ChildLaunch> being_filled;  // By their parameter buffers.
  std::map<const char*, Address> texts;
  std::map<std::pair<Extent, unsigned>, Word> last_errors;  // By block and thread.
};

// Null if there is none of that name.
[[nodiscard]] Builtin find_in_device_runtime(std::string_view name);

}  // namespace opencudart::cpu
