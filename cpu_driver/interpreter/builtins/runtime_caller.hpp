// What each function of the device runtime works with.
#pragma once

#include <cstring>

#include "base/text/error_texts.hpp"
#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/program/program_contents.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu::device_runtime {

inline constexpr Wide tail_stream = 3;
inline constexpr Wide fire_and_forget_stream = 4;

// One thread's part in a call. The state's lock is held.
class Caller {
 public:
  Caller(BuiltinCall& call, unsigned lane)
      : launch(call.warp.grid().launch), state(call.warp.grid().device_runtime), call_(call), lane_(lane) {}

  [[nodiscard]] Wide operator[](size_t argument) const { return call_.arguments[argument][lane_]; }
  template <typename T>
  [[nodiscard]] T aggregate(size_t argument) const {
    T value{};
    call_.read_aggregate(argument, lane_, std::as_writable_bytes(std::span{&value, 1}));
    return value;
  }
  [[nodiscard]] std::byte* bytes_at(Address address, size_t size, bool writes) const {
    return locate_bytes(warp(), lane_, address, size, std::min<size_t>(std::bit_floor(size), 8), writes);
  }
  [[nodiscard]] Warp& warp() const { return call_.warp; }
  [[nodiscard]] std::pair<Extent, unsigned> thread() const {
    return {warp().block().index(), warp().index() * warp_size + lane_};
  }

  // Through the first argument.
  template <typename T>
  [[nodiscard]] Wide answer(T value) const {
    if ((*this)[0] == 0) return fail(cudaErrorInvalidValue);
    std::memcpy(bytes_at((*this)[0], sizeof value, true), &value, sizeof value);
    return cudaSuccess;
  }
  template <typename T>
  [[nodiscard]] Wide answer(std::optional<T> value) const {
    return value ? answer(*value) : fail(cudaErrorInvalidValue);
  }

  // The one whose address is that argument.
  [[nodiscard]] std::optional<size_t> kernel(size_t argument) const {
    const Program& program = launch.instance->program();
    const auto& functions = program.contents().linked.functions();
    const uint32_t function = function_at((*this)[argument]);
    const bool is_known = function < functions.size() && function_address(function) == (*this)[argument];
    return is_known ? program.find_kernel(functions[function]->name) : std::nullopt;
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Wide fail(cudaError_t error) const { return state.last_errors[thread()] = error; }

  [[nodiscard]] std::optional<Allocation> allocate(size_t size) const {
    return allocations().allocate(
        {.kind = MemoryKind::variable, .device = launch.device, .size = std::max<size_t>(size, 1)});
  }

  const Launch& launch;
  const DeviceRuntimeServices& driver = *launch.services;
  DeviceRuntimeState& state;

 private:
  BuiltinCall& call_;
  unsigned lane_;
};

// Those that leave work for when the kernel has ended, in runtime_launches.cpp.
Wide get_buffer_for_launch(const Caller& caller);
Wide launch_from_buffer(const Caller& caller);
Wide get_bare_buffer(const Caller& caller);
Wide launch_with_bare_buffer(const Caller& caller);
Wide copy_1d(const Caller& caller);
Wide copy_2d(const Caller& caller);
Wide copy_3d(const Caller& caller);
Wide set_1d(const Caller& caller);
Wide set_2d(const Caller& caller);
Wide set_3d(const Caller& caller);

}  // namespace opencudart::cpu::device_runtime
