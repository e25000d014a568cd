// Calls, returns and the stack.
#include <fmt/core.h>

#include <algorithm>

#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/builtins/builtins.hpp"
#include "cpu_driver/interpreter/decode/kernel_builder.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

struct Call {
  uint32_t site;
  uint32_t routine = 0;
  bool is_among_callees = false;  // The routine is in Code::callees.
  Builtin builtin = nullptr;
};

const CallSite& site_of(const Frame& caller, const Op& call) {
  return caller.routine->code->calls[call.detail.as<Call>().site];
}

// A thread whose slots are all empty has no local memory, and memcpy may not be given null.
void copy_slot(void* to, const void* from, size_t size) {
  if (size != 0) std::memcpy(to, from, size);
}

void narrow_literal(void* to, const void* from) {
  double literal = 0;
  std::memcpy(&literal, from, sizeof literal);
  const auto narrow = static_cast<float>(literal);
  std::memcpy(to, &narrow, sizeof narrow);
}

// The two sides may disagree when a pointer has the wrong type. Nothing outside either's slots is touched.
void pass(Warp& warp, const Frame& from, std::span<const ptx::Slot> given, const Frame& to,
          std::span<const ptx::Slot> wanted) {
  for (size_t i = 0; i < std::min(given.size(), wanted.size()); ++i) {
    for (const unsigned lane : LanesOf{warp.active}) {
      std::byte* const memory = warp.local_memory(lane);
      std::byte* const parameter = memory + to.base + wanted[i].offset;
      const std::byte* const argument = memory + from.base + given[i].offset;
      if (given[i].holds_f64_literal && wanted[i].size == sizeof(float)) {
        narrow_literal(parameter, argument);
      } else {
        copy_slot(parameter, argument, std::min(given[i].size, wanted[i].size));
      }
      warp.block().tell(&Observer::copied, warp, lane, window::local + to.base + wanted[i].offset,
                        window::local + from.base + given[i].offset, std::min(given[i].size, wanted[i].size));
    }
  }
}

void enter(Warp& warp, const Op& call, const Routine& routine) {
  if (routine.failure) {
    const bool is_gap = routine.failure->code() == CUDA_ERROR_NOT_SUPPORTED;
    raise(warp, first_lane(warp.active), is_gap ? CUDA_ERROR_NOT_SUPPORTED : CUDA_ERROR_ILLEGAL_INSTRUCTION,
          "a function cannot run",
          {fmt::format("{}: {}", readable_name(routine.name), routine.failure->what())});
  }
  const Frame& caller = warp.frame();
  warp.enter(routine);
  pass(warp, caller, site_of(caller, call).arguments, warp.frame(), routine.frame.parameters);
}

void call_directly(Warp& warp, const Op& op) {
  const auto call = op.detail.as<Call>();
  const Code& code = call.is_among_callees ? *warp.grid().code.callees : *warp.frame().routine->code;
  enter(warp, op, code.routines[call.routine]);
}

void call_through_pointer(Warp& warp, const Op& op) {
  const Input<Wide> targets{warp, op.source()};
  const unsigned first = first_lane(warp.active);
  const Address target = targets[first];
  const Code& callees = *warp.grid().code.callees;
  const auto found = callees.routine_of.find(function_at(target));
  if (found == callees.routine_of.end() || function_address(found->first) != target) {
    raise(warp, first, CUDA_ERROR_INVALID_PC, "invalid call",
          {fmt::format("{:#x} is not the address of a device function of this module", target)});
  }
  const Mask others = lanes_where(warp.active, [&](unsigned lane) { return targets[lane] != target; });
  if (others != 0) warp.set_aside(&op, others);
  enter(warp, op, callees.routines[found->second]);
}

void call_builtin(Warp& warp, const Op& op) {
  const CallSite& site = site_of(warp.frame(), op);
  BuiltinCall call{warp, site.arguments};
  for (const unsigned lane : LanesOf{warp.active}) {
    for (size_t i = 0; i < std::min(site.arguments.size(), call.arguments.size()); ++i) {
      copy_slot(&call.arguments[i][lane],
                warp.local_memory(lane) + warp.frame().base + site.arguments[i].offset,
                std::min<size_t>(site.arguments[i].size, sizeof(Wide)));
    }
  }
  op.detail.as<Call>().builtin(call);
  if (site.results.empty()) return;
  for (const unsigned lane : LanesOf{warp.active}) {
    copy_slot(warp.local_memory(lane) + warp.frame().base + site.results[0].offset, &call.results[lane],
              std::min<size_t>(site.results[0].size, sizeof(Wide)));
    warp.block().tell(&Observer::touching, warp, lane,
                      window::local + warp.frame().base + site.results[0].offset, site.results[0].size, true);
  }
}

void return_to_caller(Warp& warp, const Op&) {
  const Frame& frame = warp.frame();
  pass(warp, frame, frame.routine->frame.results, *frame.caller, site_of(*frame.caller, *frame.call).results);
  warp.leave();
}

void exit_thread(Warp& warp, const Op&) { warp.exit(); }

// All lanes of a frame share one top, so each gets room for the largest request.
void allocate_on_stack(Warp& warp, const Op& op) {
  const Input<Wide> sizes{warp, op.source()};
  Wide size = 0;
  for (const unsigned lane : LanesOf{warp.active})
    size = std::max(size, std::min<Wide>(sizes[lane], UINT32_MAX));
  const Wide address = ptx::align_up(warp.frame().top, op.detail.as<uint64_t>());
  warp.grow_frame(address + size, address + size - warp.frame().top);
  write_active_lanes<Wide>(warp, op.result(), [&](unsigned) { return address; });
}

void save_stack(Warp& warp, const Op& op) {
  write_active_lanes<Wide>(warp, op.result(), [&](unsigned) { return warp.frame().top; });
}

void restore_stack(Warp& warp, const Op& op) {
  Frame& frame = warp.frame();
  if (warp.active != frame.lanes) return;  // The others may still be using what lies above.
  const Input<Word> saved{warp, op.source()};
  Word top = frame.base + frame.routine->frame.size;
  for (const unsigned lane : LanesOf{warp.active}) top = std::max(top, std::min(saved[lane], frame.top));
  frame.stack_used -= frame.top - top;
  frame.top = top;
}

std::vector<ptx::Slot> slots_of(const Operand& list) {
  std::vector<ptx::Slot> slots;
  slots.reserve(list.parts.size());
  for (const Operand& part : list.parts) slots.push_back({part.index, part.size, !part.parts.empty()});
  return slots;
}

void decode_call(Decoder& d) {
  KernelBuilder& kernel = d.function().kernel;
  Call call{.site = static_cast<uint32_t>(kernel.code().calls.size())};
  kernel.code().calls.push_back({slots_of(d.operand(0)), slots_of(d.operand(2))});
  const auto emit = [&](Handler handler, Values sources) {
    ir::Instruction& step = d.emit("call", handler, {}, std::move(sources), call);
    step.role = ir::Role::schedules;
    step.effect.kind = ir::Effect::Kind::call;
  };

  const Operand& target = d.operand(1);
  if (target.kind != Operand::Kind::symbol) {
    kernel.note_indirect_call();
    return emit(call_through_pointer, {d.source(target, Width::wide)});
  }
  if (const auto symbol = kernel.linked().resolve(d.function().module, target.name)) {
    if (!symbol->is_function || kernel.linked().functions()[symbol->index]->is_kernel) {
      d.reject(fmt::format("'{}' is not a device function", readable_name(target.name)));
    }
    const Routine& routine = kernel.routine_for(symbol->index);
    call.routine = routine.number;
    call.is_among_callees = routine.code != &kernel.code();
    return emit(call_directly, {});
  }
  call.builtin = find_builtin(target.name);
  note_needs_of(call.builtin, kernel.code().resources);
  if (call.builtin != nullptr) return emit(call_builtin, {});
  if (is_device_runtime(target.name)) {
    d.unsupported(fmt::format("the device runtime's {} is not supported", target.name));
  }
  d.reject(fmt::format("'{}' is not defined in any PTX", readable_name(target.name)));
}

void decode_return(Decoder& d) {
  const bool exits = d.is("exit") || d.function().is_kernel;
  d.emit(exits ? "exit" : "return", exits ? exit_thread : return_to_caller, {}, {}).role =
      ir::Role::schedules;
  if (exits) d.latest().effect.kind = ir::Effect::Kind::exit;
  d.end_block();
}

void decode_alloca(Decoder& d) {
  const uint64_t alignment = d.operand_count() > 2 ? d.immediate(2) : 8;
  if (!std::has_single_bit(alignment) || alignment > UINT32_MAX)
    d.reject("the alignment must be a power of two");
  const Width width = width_of(d.type());
  const Value address = d.temporary(Width::wide);
  d.emit("allocate_on_stack", allocate_on_stack, {address}, {d.resized(d.source(1, width), Width::wide)},
         alignment);
  d.assign(d.result(0, width), d.resized(address, width));
}

void decode_stack_save(Decoder& d) {
  const Value top = d.temporary(Width::wide);
  d.emit("save_stack", save_stack, {top}, {});
  d.assign(d.result(0, width_of(d.type())), d.resized(top, width_of(d.type())));
}

}  // namespace

void add_call_forms(FormTable& table) {
  table.add("call ~uni", decode_call);
  table.add("ret|exit ~uni", decode_return);
  table.add("alloca ~local u32|u64", decode_alloca);
  table.add("stacksave u32|u64", decode_stack_save);
  table.add("stackrestore u32|u64",
            [](Decoder& d) { d.emit("restore_stack", restore_stack, {}, {d.source(0, Width::word)}); });
}

}  // namespace opencudart::cpu
