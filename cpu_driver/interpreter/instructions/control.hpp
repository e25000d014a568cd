// The handlers that the layout of a function's blocks calls for.
#pragma once

#include "cpu_driver/interpreter/code.hpp"
#include "cpu_driver/interpreter/fairness.hpp"

namespace opencudart::cpu {

// The detail of a branch. That of a table is the number of jumps that follow it.
struct Jump {
  int32_t distance;
  int32_t cost;  // Of a warp's turn, if it goes back.
  Loop kind;
};

// Runs the op's inner handler for the lanes of its guard.
void run_guarded(Warp& warp, const Op& op);

// Makes `op` send the lanes of its guard `distance` ops on. The rest describes the loop that a backward jump
// closes: one that `may_poll` has shorter turns.
void aim_jump(Op& op, int32_t distance, Loop kind, bool may_poll);

// For an instruction that only an observer has any use for.
inline void do_nothing(Warp& /*warp*/, const Op& /*op*/) {}

// Stands for an instruction that cannot run. The detail is its index in Code::gaps.
void raise_gap(Warp& warp, const Op& op);

}  // namespace opencudart::cpu
