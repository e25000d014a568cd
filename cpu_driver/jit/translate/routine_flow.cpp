#include "cpu_driver/jit/translate/routine_flow.hpp"

#include "cpu_driver/interpreter/instructions/control.hpp"

namespace opencudart::cpu::jit {

uint32_t target_of_branch(const Code& code, uint32_t op) {
  return op + code.ops[op].detail.as<Jump>().distance;
}

bool is_unconditional(const Code& code, uint32_t branch) {
  const Op& op = code.ops[branch];
  if (op.guard.bank == Bank::registers) return false;
  const Invariant& guard = code.banks[static_cast<size_t>(op.guard.bank)].at(op.guard.offset);
  return guard.kind == Invariant::Kind::literal && (guard.value != 0) == (op.guard_flip == 0);
}

RoutineFlow::RoutineFlow(const Routine& described)
    : routine(described),
      code(*routine.code),
      live_(routine.end - routine.entry + 1, SlotSet{routine.register_slots}),
      are_jumped_to_(live_.size()),
      slots_(routine.register_slots) {
  for (uint32_t op = routine.entry; op < routine.end; ++op) {
    note_registers(op);
    if (code.op_facts[op].role == ir::Role::branch)
      are_jumped_to_[target_of_branch(code, op) - routine.entry] = true;
  }
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (uint32_t op = routine.end; op-- > routine.entry;) has_changed |= update(op);
  }
}

void RoutineFlow::note_registers(uint32_t op) {
  const Op& it = code.ops[op];
  const RowFacts* rows = code.rows_of(it);
  for (int index = 0; index < it.result_count + it.source_count; ++index)
    slots_[rows[index].slot] = {it.rows[index].offset, rows[index].width};
  slots_[code.op_facts[op].guard_slot] = {it.guard.offset, Width::predicate};
}

SlotSet RoutineFlow::live_after(uint32_t op) const {
  const OpFacts& facts = code.op_facts[op];
  SlotSet live{routine.register_slots};
  if (facts.effect.kind == ir::Effect::Kind::exit) return live;
  const bool is_branch = facts.role == ir::Role::branch;
  if (is_branch) live |= live_at(target_of_branch(code, op));
  const size_t followers = facts.role == ir::Role::table             ? code.ops[op].detail.as<size_t>()
                           : is_branch && is_unconditional(code, op) ? 0
                                                                     : 1;
  for (uint32_t follower = 1; follower <= followers; ++follower) live |= live_at(op + follower);
  return live;
}

bool RoutineFlow::update(uint32_t op) {
  const Op& it = code.ops[op];
  const RowFacts* rows = code.rows_of(it);
  SlotSet live = live_after(op);
  for (int index = 0; index < it.result_count && !code.op_facts[op].is_guarded; ++index)
    live.erase(rows[index].slot);
  for (int index = 0; index < it.source_count; ++index) live.insert(rows[it.result_count + index].slot);
  live.insert(code.op_facts[op].guard_slot);
  live.erase(0);  // It stands for the rows that are no registers.
  return std::exchange(live_[op - routine.entry], live) != live;
}

AffineRegisters RoutineFlow::candidates_at(uint32_t op) const {
  AffineRegisters all;
  for (uint32_t number = 1; number < slots_.size() && op != routine.entry; ++number) {
    const auto [row, width] = slots_[number];
    if (live_at(op).contains(number) && width != Width::predicate)
      all.push_back({.slot = number, .row = row, .is_wide = width == Width::wide});
  }
  return all;
}

}  // namespace opencudart::cpu::jit
