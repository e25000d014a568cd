// Checks launches, and runs them on the engine.
#include "cpu_driver/modules/kernel_call.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

#include "cpu_driver/checkers/checkers.hpp"
#include "cpu_driver/jit/jit.hpp"
#include "cpu_driver/modules/clusters.hpp"
#include "cpu_driver/modules/device_runtime_host.hpp"
#include "cpu_driver/modules/library_work.hpp"
#include "cpu_driver/modules/occupancy.hpp"
#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {
namespace {

void check_extent(const char* what, const Extent& extent, CUdevice_attribute limit_of_x) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t limit = device_limit(static_cast<CUdevice_attribute>(limit_of_x + axis));
    require(extent[axis] >= 1 && extent[axis] <= limit, "the {}'s {} is {}, not between 1 and {}", what,
            "xyz"[axis], extent[axis], limit);
  }
}

// A launch is not refused for an estimate of the kernel's registers, since a GPU may well run it.
void check_threads(const KernelCode& code, std::uint64_t threads) {
  require(std::cmp_less_equal(threads, code.declared_threads()),
          "a block of {} threads exceeds the kernel's limit of {}", threads, code.declared_threads());
  const KernelResources& resources = code.resources();
  require(!resources.registers_are_exact || std::cmp_less_equal(threads, code.most_threads()),
          CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "a block has registers for {} threads with {} each, not for {}",
          code.most_threads(), resources.registers, threads);
}

void check_residency(const KernelCall& call) {
  if (!call.attributes.is_cooperative()) return;
  const int resident = multiprocessors * resident_blocks(*call.function, static_cast<int>(volume(call.block)),
                                                         call.dynamic_shared_bytes);
  require(volume(call.grid) <= resident, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
          "{:.0f} blocks were asked for, and {} can be resident", volume(call.grid), resident);
}

std::span<const std::byte> packed_buffer(void** extra) {
  const std::byte* buffer = nullptr;
  const std::size_t* size = nullptr;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      require(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE, "`extra` has an unknown key");
      size = static_cast<const std::size_t*>(extra[1]);
    }
  }
  return required(buffer, size != nullptr ? *size : 0);
}

const std::shared_ptr<DeviceHeap>& heap_of(Context& context) {
  if (!context.heap) {
    context.heap = make_device_heap(
        context.limits.heap_bytes, [device = context.device, id = context.id](std::size_t size) {
          return allocate_storage(device, id, size, Arena::least_alignment, false);
        });
  }
  return context.heap;
}

// Adds its children to `pending`, whose last is the next to run.
void run_grid(const Launch& launch, Context& context, std::vector<ChildLaunch>& pending) {
  LaunchResult result = checkers::run_and_report(launch, order_of_running_task());
  std::ranges::move(result.children | std::views::reverse, std::back_inserter(pending));
  if (result.status == CUDA_SUCCESS && result.output.empty()) return;
  const std::scoped_lock lock{state_lock()};
  context.kernel_output += result.output;
  if (context.kernel_output.size() > launch.printf_bytes) flush_kernel_output(context);
  if (result.status != CUDA_SUCCESS) record_fault(context, result.status);
}

void run_kernel(const KernelCall& call, const Limits& limits, DeviceHeap* heap,
                const SetConditional& set_conditional) {
  Context& context = *call.function->context;
  if (context.halted) return;
  if (is_library_work(call)) {
    const CUresult status = run_library_work(call);
    const std::scoped_lock lock{state_lock()};
    if (status != CUDA_SUCCESS) record_fault(context, status);
    return;
  }
  const DeviceRuntimeHost host{*call.function};
  Launch launch{.instance = call.function->instance.get(),
                .kernel = call.function->code.index,
                .grid = grid_of(call),
                .block = call.block,
                .cluster = call.cluster,
                .dynamic_shared_bytes = call.dynamic_shared_bytes,
                .parameters = call.parameters,
                .cooperative = call.attributes.is_cooperative(),
                .device = context.device,
                .multiprocessors = multiprocessors,
                .services = &host,
                .heap = heap,
                .stack_bytes = limits.stack_bytes,
                .printf_bytes = limits.printf_bytes,
                .set_conditional = set_conditional,
                .abandon = &context.halted,
                .make_engine = jit::chosen_engine()};
  std::vector<ChildLaunch> pending;
  run_grid(launch, context, pending);
  launch.cooperative = false;
  while (!pending.empty() && !context.halted) {
    const ChildLaunch child = std::move(pending.back());
    pending.pop_back();
    std::tie(launch.instance, launch.kernel, launch.grid, launch.block, launch.cluster,
             launch.dynamic_shared_bytes, launch.parameters) =
        std::tie(child.instance, child.kernel, child.grid, child.block, child.cluster,
                 child.dynamic_shared_bytes, child.parameters);
    run_grid(launch, context, pending);
  }
}

}  // namespace

void check_shape(KernelCall& call, bool starts_now) {
  const Function& function = *call.function;
  const auto dynamic_limit =
      static_cast<unsigned>(function.attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
  check_extent("grid", call.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  check_extent("block", call.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  check_threads(function.code, static_cast<std::uint64_t>(volume(call.block)));
  require(function.code.signature().required_block.value_or(call.block) == call.block,
          "the kernel requires another block shape");
  call.cluster = cluster_of(call);
  if (call.cluster) check_extent("grid", grid_of(call), CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  if (starts_now) check_residency(call);
  require(call.dynamic_shared_bytes <= dynamic_limit,
          "{} bytes of dynamic shared memory exceed the kernel's limit of {}", call.dynamic_shared_bytes,
          dynamic_limit);
  if (!starts_now) check_residency(call);
  function.code.require_runnable(*function.context);
}

std::vector<std::byte> pack_parameters(const KernelSignature& signature, void** pointers, void** extra,
                                       bool starts_now) {
  require(pointers == nullptr || extra == nullptr, "arguments were given both as pointers and in `extra`");
  std::vector<std::byte> packed(signature.parameter_bytes);
  if (extra != nullptr) {
    const auto buffer = packed_buffer(extra);
    require(buffer.size() <= packed.size(),
            starts_now ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES : CUDA_ERROR_INVALID_VALUE,
            "{} bytes of arguments were given for {}", buffer.size(), packed.size());
    require(buffer.empty() == packed.empty(), "the kernel's arguments are missing");
    std::ranges::copy(buffer, packed.begin());
    return packed;
  }
  for (std::size_t i = 0; const void* argument : required(pointers, signature.parameters.size())) {
    const auto [offset, size] = signature.parameters[i++];
    require(argument != nullptr, "the pointer to argument {} is null", i);
    std::memcpy(packed.data() + offset, argument, size);
  }
  return packed;
}

void fix_limits_for(const KernelCall& call) {
  Limits& limits = call.function->context->limits;
  const KernelResources& resources = call.function->code.resources();
  limits.heap_is_fixed |= resources.may_use_heap;
  limits.printf_is_fixed |= resources.may_print;
}

Job job_for(KernelCall call, SetConditional set_conditional) {
  fix_limits_for(call);
  Context& context = *call.function->context;
  return {.run = [limits = context.limits, heap = heap_of(context), call = std::move(call),
                  set = std::move(set_conditional)] { run_kernel(call, limits, heap.get(), set); },
          .delays_exit = true};
}

}  // namespace opencudart::cpu
