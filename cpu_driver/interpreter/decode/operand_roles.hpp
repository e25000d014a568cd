// Which registers an instruction reads and writes, for the passes that run before it is decoded.
#pragma once

#include <algorithm>

#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu {

[[nodiscard]] inline bool has_modifier(const ptx::Instruction& instruction, std::string_view modifier) {
  return std::ranges::find(instruction.modifiers, modifier) != instruction.modifiers.end();
}

[[nodiscard]] inline bool is_guarded(const ptx::Instruction& instruction) {
  return instruction.guard.kind != ptx::Operand::Kind::sink;
}

// Whether the first operand is a result.
[[nodiscard]] inline bool has_result(const ptx::Instruction& instruction) {
  if (instruction.operands.empty() || instruction.operands[0].kind == ptx::Operand::Kind::address)
    return false;
  const std::string_view opcode = instruction.opcode;
  if (opcode == "bar" || opcode == "barrier") return has_modifier(instruction, "red");
  return opcode != "bra" && opcode != "brx" && opcode != "nanosleep" && opcode != "stackrestore";
}

template <typename Visit>
void for_each_register(const ptx::Operand& operand, const Visit& visit) {
  if (operand.kind == ptx::Operand::Kind::reg) visit(operand.index);
  for (const ptx::Operand& part : operand.parts) for_each_register(part, visit);
}

template <typename Visit>
void for_each_written(const ptx::Instruction& instruction, const Visit& visit) {
  if (has_result(instruction)) for_each_register(instruction.operands[0], visit);
  for_each_register(instruction.second_result, visit);
}

// Under a guard the results are read too, since some threads keep the old values.
template <typename Visit>
void for_each_read(const ptx::Instruction& instruction, const Visit& visit) {
  for (size_t index = has_result(instruction) ? 1 : 0; index < instruction.operands.size(); ++index)
    for_each_register(instruction.operands[index], visit);
  for_each_register(instruction.guard, visit);
  if (is_guarded(instruction)) for_each_written(instruction, visit);
}

}  // namespace opencudart::cpu
