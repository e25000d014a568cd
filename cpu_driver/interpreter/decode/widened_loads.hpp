// Compilers and libcu++ widen accesses to aligned words and vectors, which may then reach past an array's
// end. That is harmless on a GPU, and no mistake in the source. This finds how much of each load the source
// asked for.
#pragma once

#include <unordered_map>
#include <vector>

#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu {

class WidenedLoads {
 public:
  WidenedLoads(const ptx::Body& body, std::string_view function);

  // How many of the first bytes of `load` must exist. `element` is the size of each of its results.
  [[nodiscard]] unsigned needed_bytes(const ptx::Instruction& load, unsigned element, unsigned size) const;
  // If `load` is of the word around some narrower value: that value's own address, which must exist too.
  [[nodiscard]] const ptx::Operand* unrounded_address(const ptx::Instruction& load, unsigned size) const;

 private:
  void note_rounding(const ptx::Instruction& instruction);
  void demand(const ptx::Operand& operand, uint64_t bits);
  [[nodiscard]] uint64_t demanded_of(const ptx::Operand& operand) const;
  void propagate(const ptx::Instruction& instruction);
  bool propagate_narrowly(const ptx::Instruction& instruction);
  bool propagate_move(const ptx::Instruction& move);

  std::vector<uint64_t> demanded_;     // For each register, the bits that anything depends on.
  std::vector<bool> swapped_through_;  // For each register, whether an atom.cas has it as its address.
  std::unordered_map<uint32_t, const ptx::Instruction*>
      roundings_;  // The `and` that makes a register, if any.
  bool is_library_atomic_;
};

}  // namespace opencudart::cpu
