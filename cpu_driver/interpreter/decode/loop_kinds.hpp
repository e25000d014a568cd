// Tells the loops of a routine that may be waiting for another thread from those that cannot be.
#pragma once

#include <span>

#include "cpu_driver/interpreter/fairness.hpp"
#include "cpu_driver/ir/function.hpp"

namespace opencudart::cpu {

// Steps [head, back_edge] of a routine as it is laid out.
struct LoopRange {
  size_t head;
  size_t back_edge;
};

class LoopKinds {
 public:
  // `steps` has null for an op that stands for no instruction.
  LoopKinds(std::span<const ir::Instruction* const> steps, std::span<const LoopRange> loops,
            size_t registers);

  [[nodiscard]] Loop kind_of(LoopRange loop) const;
  // Whether the loop holds anything through which it could wait, whatever comes of the result.
  [[nodiscard]] bool may_poll(LoopRange loop) const {
    return holds_any(loop, polls_) || holds_any(loop, calls_);
  }
  [[nodiscard]] bool has_polls() const { return !polls_.empty(); }
  [[nodiscard]] bool has_calls() const { return !calls_.empty(); }

 private:
  using Positions = std::vector<size_t>;  // In order.

  static bool holds_any(LoopRange loop, const Positions& positions);

  Positions polls_;
  Positions calls_;
  Positions deciding_reads_;  // Those whose result reaches a branch in some loop.
};

}  // namespace opencudart::cpu
