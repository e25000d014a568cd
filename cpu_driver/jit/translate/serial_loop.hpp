// A loop that gathers, and that each lane leaves in its own time, is run for one lane after another in scalar
// code: a sparse row's product, a search, a walk along a list. It changes no memory, so the order cannot be
// seen, and at any trouble the region can be left as it was before the loop.
#pragma once

#include "cpu_driver/jit/translate/step.hpp"

namespace opencudart::cpu::jit {

// Whether the branch closes a loop with no other branch, which only loads and computes.
[[nodiscard]] bool can_run_serially(const RoutineFlow& flow, uint32_t branch);

// `around` must allow a guess at the loop's first op. False, with `later` widened, as
// RegisterFile::close_loop.
bool translate_serially(const Step::Surroundings& around, uint32_t branch, std::vector<Shape>& later);

}  // namespace opencudart::cpu::jit
