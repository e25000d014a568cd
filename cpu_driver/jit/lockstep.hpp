// While each warp of a block runs whole from one __syncthreads() to the next, the block needs no scheduler,
// and its affine registers need no rows. The warps run in the order that the scheduler would give them.
#pragma once

namespace opencudart::cpu::jit {

class Runner;

// See Engine::run_in_lockstep.
bool run_in_lockstep(Runner& runner);

}  // namespace opencudart::cpu::jit
