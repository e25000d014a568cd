// Each builtin reads the kernel's memory through the same checks as a load.
#include "cpu_driver/interpreter/builtins/builtins.hpp"

#include <fmt/core.h>

#include "base/text/printable.hpp"
#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/builtins/device_heap.hpp"
#include "cpu_driver/interpreter/builtins/device_printf.hpp"
#include "cpu_driver/interpreter/builtins/device_runtime.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

void print(BuiltinCall& call) {
  std::string text;
  for (const unsigned lane : LanesOf{call.warp.active}) {
    call.results[lane] =
        device_printf(call.warp, lane, call.arguments[0][lane], call.arguments[1][lane], text);
  }
  call.warp.grid().print(text);
}

// The wording is that of NVIDIA's driver, which scripts may be looking for.
void fail_assertion(BuiltinCall& call) {
  Warp& warp = call.warp;
  const Extent& block = warp.block().index();
  std::string report;
  for (const unsigned lane : LanesOf{warp.active}) {
    const auto text = [&](size_t argument) {
      return printable(read_string(warp, lane, call.arguments[argument][lane]));
    };
    const Extent thread = warp.grid().thread_index(warp.index() * warp_size + lane);
    report += fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                          text(1), static_cast<Word>(call.arguments[2][lane]), text(3), block[0], block[1],
                          block[2], thread[0], thread[1], thread[2], text(0));
  }
  throw Fault{CUDA_ERROR_ASSERT,
              findings::is_checking()
                  ? describe(warp, first_lane(warp.active), findings::Kind::fault, "failed assertion", {})
                  : findings::Finding{},
              report};
}

template <bool aligned>
void allocate(BuiltinCall& call) {
  DeviceHeap* const heap = call.warp.grid().launch.heap;
  if (heap == nullptr) return;
  for (const unsigned lane : LanesOf{call.warp.active}) {
    call.results[lane] = heap->allocate(call.arguments[0][lane], aligned ? call.arguments[1][lane] : 1);
    if (call.results[lane] != 0)
      call.warp.block().tell(&Observer::allocated, call.results[lane], call.arguments[0][lane]);
  }
}

void release(BuiltinCall& call) {
  DeviceHeap* const heap = call.warp.grid().launch.heap;
  for (const unsigned lane : LanesOf{call.warp.active}) {
    const Address address = call.arguments[0][lane];
    if (address == 0 || (heap != nullptr && heap->free(address))) continue;
    raise(call.warp, lane, CUDA_ERROR_LAUNCH_FAILED, "invalid free",
          {fmt::format("{:#x} did not come from malloc in a kernel, or has been freed already", address)});
  }
  call.warp.regions().forget_stale();
}

void set_conditional(BuiltinCall& call) {
  const auto& set = call.warp.grid().launch.set_conditional;
  for (const unsigned lane : LanesOf{call.warp.active}) {
    const Wide handle = call.arguments[0][lane];
    if (set && set(handle, call.arguments[1][lane])) continue;
    raise(call.warp, lane, CUDA_ERROR_ILLEGAL_ADDRESS, "invalid conditional handle",
          {fmt::format("{:#x} is not a handle of the graph that is running", handle)});
  }
}

}  // namespace

void BuiltinCall::read_aggregate(size_t argument, unsigned lane, std::span<std::byte> bytes) const {
  if (argument < slots.size() && slots[argument].size == bytes.size())
    std::memcpy(bytes.data(), warp.local_memory(lane) + warp.frame().base + slots[argument].offset,
                bytes.size());
}

Builtin find_builtin(std::string_view name) {
  if (name == "vprintf") return print;
  if (name == "__assertfail") return fail_assertion;
  if (name == "malloc") return allocate<false>;
  if (name == "__cuda_syscall_aligned_malloc") return allocate<true>;
  if (name == "free") return release;
  if (name == "cudaGraphSetConditional") return set_conditional;
  return find_in_device_runtime(name);
}

void note_needs_of(Builtin builtin, KernelResources& resources) {
  resources.may_print |= builtin == print || builtin == fail_assertion;
  resources.may_use_heap |= builtin == allocate<false> || builtin == allocate<true> || builtin == release;
}

bool is_device_runtime(std::string_view name) {
  return name.starts_with("__cuda") || name.starts_with("cuda") || name.starts_with("cnp");
}

}  // namespace opencudart::cpu
