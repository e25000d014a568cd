// Fuses the multiplications and additions that NVIDIA's assembler fuses, so that they round as on a GPU.
#pragma once

#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu {

// Rewrites such pairs as fma. An instruction that is malformed is left for the decoder to refuse.
void contract(ptx::Body& body);

}  // namespace opencudart::cpu
