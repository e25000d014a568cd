// What is known of the instruction set beyond the table of forms.
#include "cpu_driver/interpreter/decode/validity.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu_driver/interpreter/decode/forms.hpp"

namespace opencudart::cpu {
namespace {

// What the lists below were checked against. Later versions and architectures have more.
constexpr int known_version = 90;
constexpr int known_capability = 90;

constexpr std::string_view absent[] = {"cctl", "cctlu", "multimem", "tcgen05"};

// The opcodes of which the table has every form.
constexpr std::string_view complete[] = {
    "abs",   "add", "addc", "and",  "bfe",  "bfi",  "bfind", "bmsk",  "brev",  "clz", "cnot", "copysign",
    "cos",   "div", "ex2",  "fns",  "lg2",  "lop3", "mad",   "mad24", "madc",  "max", "min",  "mul",
    "mul24", "neg", "not",  "or",   "popc", "prmt", "rcp",   "rem",   "rsqrt", "sad", "selp", "shf",
    "shl",   "shr", "sin",  "sqrt", "sub",  "subc", "szext", "tanh",  "testp", "xor"};

bool is_opcode(std::string_view name) {
  // NVIDIA's own libraries use undocumented ones that start with an underscore.
  return form_table().has_opcode(name) || std::ranges::count(absent, name) != 0 || name.starts_with('_');
}

}  // namespace

std::span<const std::string_view> absent_opcodes() { return absent; }

bool queries_an_object(const ptx::Instruction& instruction) {
  if (instruction.opcode != "txq" && instruction.opcode != "suq") return false;
  return std::ranges::any_of(instruction.operands, [](const ptx::Operand& operand) {
    return !operand.parts.empty() && operand.parts[0].kind == ptx::Operand::Kind::reg;
  });
}

void check_spelling(const ptx::Instruction& instruction, const ptx::Module& module) {
  if (module.was_assembled || module.version > known_version) return;
  const bool can_tell =
      module.target.capability <= known_capability && std::ranges::count(complete, instruction.opcode) != 0;
  if (is_opcode(instruction.opcode) && (!can_tell || form_table().find(instruction) != nullptr)) return;
  ptx::invalid_ptx(instruction.location.ptx_line,
                   fmt::format("{}: there is no such instruction", instruction.spelling()));
}

}  // namespace opencudart::cpu
