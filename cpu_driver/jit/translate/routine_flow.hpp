// How control and registers flow between a routine's ops.
#pragma once

#include <vector>

#include "cpu_driver/jit/region.hpp"

namespace opencudart::cpu::jit {

// Registers are known by their slots, which several share in turn.
class SlotSet {
 public:
  explicit SlotSet(size_t slots = 0) : words_((slots + 63) / 64) {}

  [[nodiscard]] bool contains(uint32_t slot) const { return (words_[slot / 64] >> slot % 64 & 1) != 0; }
  void insert(uint32_t slot) { words_[slot / 64] |= uint64_t{1} << slot % 64; }
  void erase(uint32_t slot) { words_[slot / 64] &= ~(uint64_t{1} << slot % 64); }
  SlotSet& operator|=(const SlotSet& other) {
    for (size_t index = 0; index < words_.size(); ++index) words_[index] |= other.words_[index];
    return *this;
  }
  bool operator==(const SlotSet&) const = default;

 private:
  std::vector<uint64_t> words_;
};

// Whether the op may change which lanes run, or where.
inline bool ends_stretch(const OpFacts& facts) { return facts.role >= ir::Role::schedules; }

[[nodiscard]] uint32_t target_of_branch(const Code& code, uint32_t op);
[[nodiscard]] bool is_unconditional(const Code& code, uint32_t branch);

class RoutineFlow {
 public:
  struct Slot {
    uint32_t row = 0;
    Width width = Width::word;
  };

  // The live registers are kept for each op.
  static bool is_affordable(const Routine& routine) {
    return uint64_t{routine.end - routine.entry} * routine.register_slots < uint64_t{1} << 28;
  }

  explicit RoutineFlow(const Routine& described);

  // Those that may be read before they are written, from that op on.
  [[nodiscard]] const SlotSet& live_at(uint32_t op) const { return live_[op - routine.entry]; }
  [[nodiscard]] bool is_jumped_to(uint32_t op) const { return are_jumped_to_[op - routine.entry]; }
  [[nodiscard]] const Slot& slot(uint32_t number) const { return slots_[number]; }
  // Those that are live there and could be affine, with no shape yet.
  [[nodiscard]] AffineRegisters candidates_at(uint32_t op) const;

  const Routine& routine;
  const Code& code;

 private:
  void note_registers(uint32_t op);
  [[nodiscard]] SlotSet live_after(uint32_t op) const;
  bool update(uint32_t op);

  std::vector<SlotSet> live_;
  std::vector<bool> are_jumped_to_;
  std::vector<Slot> slots_;
};

}  // namespace opencudart::cpu::jit
