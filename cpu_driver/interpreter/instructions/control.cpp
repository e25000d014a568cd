// Branches, and the other instructions that stop or delay a thread.
#include "cpu_driver/interpreter/instructions/control.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

Mask guarded_lanes(const Warp& warp, const Op& op) {
  return warp.active & (warp.predicate(op.guard) ^ op.guard_flip);
}

void jump_forward(Warp& warp, const Op& op) {
  if (const Mask lanes = guarded_lanes(warp, op)) warp.jump(&op + op.detail.as<Jump>().distance, lanes);
}

void jump_back(Warp& warp, const Op& op) {
  const auto [distance, cost, kind] = op.detail.as<Jump>();
  if (const Mask lanes = guarded_lanes(warp, op)) warp.loop(&op + distance, lanes, cost, kind);
}

// The op is followed by a jump for each target, and its detail is their number.
void jump_through_table(Warp& warp, const Op& op) {
  const Input<Word> indices{warp, op.source()};
  for (;;) {
    const unsigned first = first_lane(warp.active);
    const Word index = indices[first];
    if (index >= op.detail.as<size_t>()) {
      raise(warp, first, CUDA_ERROR_INVALID_PC, "invalid branch",
            {fmt::format("index {} is outside a table of {} targets", index, op.detail.as<size_t>())});
    }
    const Mask lanes = lanes_where(warp.active, [&](unsigned lane) { return indices[lane] == index; });
    if (lanes == warp.active) return warp.jump(&op + 1 + index, lanes);
    warp.set_aside(&op + 1 + index, lanes);
  }
}

void trap(Warp& warp, const Op&) { raise(warp, first_lane(warp.active), CUDA_ERROR_LAUNCH_FAILED, "trap"); }

void breakpoint(Warp& warp, const Op&) {
  raise(warp, first_lane(warp.active), CUDA_ERROR_LAUNCH_FAILED, "breakpoint");
}

// The manual lets a sleep take anything up to twice the time asked for, or one millisecond at most. A short
// one is a pause between polls, and only gives way.
void nanosleep(Warp& warp, const Op& op) {
  const Word time = std::min<Word>(Input<Word>{warp, op.source()}[first_lane(warp.active)], 1'000'000);
  warp.sleep(std::chrono::nanoseconds{time < 10'000 ? 0 : time});
}

void decode_table_branch(Decoder& d) {
  const Value index = d.source(0, Width::word);
  const Operand& targets = d.operand(1);
  if (targets.parts.empty()) d.reject("the second operand must name .branchtargets");
  d.emit("branch_by_table", jump_through_table, {}, {index}, targets.parts.size()).role = ir::Role::table;
  d.latest().effect.kind = ir::Effect::Kind::branch;
  for (const Operand& target : targets.parts) d.branch_to(target);
}

void decode_sleep(Decoder& d) {
  ir::Instruction& step = d.emit("sleep", nanosleep, {}, {d.source(0, Width::word)});
  step.role = ir::Role::schedules;
  step.polls = true;
}

}  // namespace

void run_guarded(Warp& warp, const Op& op) {
  const Mask lanes = guarded_lanes(warp, op);
  if (lanes == 0) return;
  const Mask all = std::exchange(warp.active, lanes);
  op.inner(warp, op);
  warp.active = all;
}

void raise_gap(Warp& warp, const Op& op) {
  raise(warp, first_lane(warp.active), CUDA_ERROR_NOT_SUPPORTED, "an instruction cannot run",
        {warp.frame().routine->code->gaps[op.detail.as<size_t>()]});
}

void aim_jump(Op& op, int32_t distance, Loop kind, bool may_poll) {
  op.run = distance > 0 ? jump_forward : jump_back;
  op.detail = Jump{distance, may_poll ? Warp::polling_cost : 1, kind};
}

void add_control_forms(FormTable& table) {
  table.add("bra ~uni", [](Decoder& d) { d.branch_to(d.operand(0)); });
  table.add("brx idx ~uni", decode_table_branch);
  table.add("trap", [](Decoder& d) { d.emit("trap", trap, {}, {}); });
  table.add("brkpt", [](Decoder& d) { d.emit("breakpoint", breakpoint, {}, {}); });
  table.add("nanosleep u32", decode_sleep);
  table.add("pmevent ~mask", [](Decoder& d) { d.operand(0); });  // There is no profiler to count it.
  // A launch starts only when the one before it has ended.
  table.add("griddepcontrol wait|launch_dependents", [](Decoder&) {});
}

}  // namespace opencudart::cpu
