// The cases in kernel/contraction record which instructions end a block.
#include "cpu_driver/interpreter/decode/assembler_blocks.hpp"

#include <optional>

#include "cpu_driver/interpreter/decode/operand_roles.hpp"

namespace opencudart::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

bool is_one_of(const Instruction& instruction, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::find(opcodes, instruction.opcode) != opcodes.end();
}

// The assembler expands these into code with branches or calls.
bool hides_branch(const Instruction& instruction) {
  const auto has = [&](std::string_view modifier) { return has_modifier(instruction, modifier); };
  if (is_one_of(instruction, {"div", "rem", "rcp", "sqrt"}))
    return !has("approx") && !has("full") && !has("u32");
  if (is_one_of(instruction, {"membar", "fence"})) return !has("proxy") && !has("mbarrier_init");
  if (instruction.opcode == "rsqrt") return has("f64") && !has("ftz");
  if (instruction.opcode == "call") return true;
  // A guard on arithmetic only selects between results.
  return is_guarded(instruction) &&
         (!has_result(instruction) || is_one_of(instruction, {"ld", "ldu", "atom"}));
}

bool falls_through(const Instruction& instruction) {
  return is_guarded(instruction) || !is_one_of(instruction, {"bra", "brx", "ret", "exit", "trap"});
}

// Where the block may go on after an instruction.
std::optional<uint32_t> sole_successor(const Instruction& instruction, uint32_t index) {
  if (hides_branch(instruction)) return std::nullopt;
  if (falls_through(instruction)) return index + 1;
  const bool jumps = instruction.opcode == "bra" && !instruction.operands.empty() &&
                     instruction.operands[0].kind == Operand::Kind::label;
  return jumps ? std::optional{instruction.operands[0].index} : std::nullopt;
}

void count_labels(const Operand& operand, std::vector<uint32_t>& entries) {
  if (operand.kind == Operand::Kind::label) ++entries[operand.index];
  for (const Operand& part : operand.parts) count_labels(part, entries);
}

}  // namespace

std::vector<AssemblerBlock> assembler_blocks(const ptx::Body& body) {
  const std::vector<Instruction>& instructions = body.instructions;
  const auto count = static_cast<uint32_t>(instructions.size());
  std::vector<uint32_t> entries(count + 1);  // The ways into each instruction.
  entries[0] = 1;
  for (uint32_t index = 0; index < count; ++index) {
    if (falls_through(instructions[index])) ++entries[index + 1];
    for (const Operand& operand : instructions[index].operands) count_labels(operand, entries);
  }

  std::vector<uint32_t> next(count, count);
  std::vector<bool> continues(count);
  for (uint32_t index = 0; index < count; ++index) {
    const uint32_t successor = sole_successor(instructions[index], index).value_or(count);
    if (successor == count || entries[successor] != 1) continue;
    next[index] = successor;
    continues[successor] = true;
  }

  std::vector<AssemblerBlock> blocks;
  for (uint32_t first = 0; first < count; ++first) {
    if (continues[first]) continue;
    AssemblerBlock& block = blocks.emplace_back();
    for (uint32_t index = first; index != count; index = next[index]) block.push_back(index);
  }
  return blocks;
}

}  // namespace opencudart::cpu
