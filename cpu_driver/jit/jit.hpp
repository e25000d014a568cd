// The engine that compiles a kernel's hot regions. docs/internals/compiler.md explains it.
#pragma once

#include "cpu_driver/interpreter/engine.hpp"

namespace opencudart::cpu::jit {

// As OPENCUDART_CPU_ENGINE chooses. Null for the interpreter alone.
[[nodiscard]] EngineMaker chosen_engine();

std::unique_ptr<Engine> make_tiered_engine(Block& block);
std::unique_ptr<Engine> make_eager_engine(Block& block);

}  // namespace opencudart::cpu::jit
