// The passes over a function's IR. Each is in the file of its name.
#pragma once

#include "cpu_driver/ir/function.hpp"

namespace opencudart::cpu::ir {

// Replaces a register whose only value is a parameter, a literal or a special register by that row. In short
// kernels this removes almost half of the instructions.
void propagate_invariants(Function& function);

// Sets Effect::use. Only that tells a flag that a thread waits on from data that it races for.
void classify_uses(Function& function);

// Sets Effect::variable, where an address can come from one shared or local variable only. It must run before
// propagate_invariants.
void trace_addresses(Function& function);

// Starts the function with an `undefined` instruction for each register that may be read before it is
// written.
void mark_undefined_registers(Function& function);

}  // namespace opencudart::cpu::ir
