// OPENCUDART_CPU_TRAP_NAN: steps around each arithmetic instruction that notice a NaN or an infinity being
// made.
#pragma once

#include "cpu_driver/interpreter/decode/decoder.hpp"

namespace opencudart::cpu {

// Before the instruction's own steps. Gives nothing if the trap is off, or has no interest in the result.
[[nodiscard]] Values watch_sources(Decoder& d);

// After them, with what watch_sources gave.
void watch_result(Decoder& d, const Values& verdicts);

}  // namespace opencudart::cpu
