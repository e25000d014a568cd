#include "cpu_driver/ptx/tests/properties.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/binaries/fat_binary.hpp"
#include "base/binaries/kept_sources.hpp"
#include "cpu_driver/ptx/body.hpp"
#include "cpu_driver/ptx/images/container.hpp"
#include "cpu_driver/ptx/limits.hpp"
#include "cpu_driver/ptx/linker.hpp"
#include "cpu_driver/ptx/tests/refusal.hpp"

namespace opencudart::cpu::testing {
namespace {

using Kind = ptx::Operand::Kind;

void hold(bool holds, const char* property) {
  if (!holds) throw std::logic_error{std::string{"it does not hold that "} + property};
}

bool was_accepted(const Refusal& refusal) {
  hold(std::ranges::none_of(refusal.message, [](unsigned char c) { return c < ' ' || c == 0x7f; }),
       "a message is one printable line");
  return refusal.code == CUDA_SUCCESS;
}

// The decoder indexes by these without looking.
void check_operand(const ptx::Operand& operand, const ptx::Body& body, size_t depth) {
  hold(depth <= ptx::limits::nesting + 1, "operands are nested within the limit");
  switch (operand.kind) {
    case Kind::reg: hold(operand.index < body.registers.size(), "a register exists"); break;
    case Kind::label: hold(operand.index < body.instructions.size(), "a label has an instruction"); break;
    case Kind::shared: hold(operand.index < body.shared.size(), "a shared variable exists"); break;
    case Kind::address: hold(!operand.parts.empty(), "an address has a base"); break;
    case Kind::local:
    case Kind::call_parameter:
      hold(operand.index + operand.size <= body.frame.size, "a slot is in the frame");
      break;
    default: break;
  }
  for (const ptx::Operand& part : operand.parts) check_operand(part, body, depth + 1);
}

void check_body(const ptx::Body& body, std::string& outline) {
  hold(!body.instructions.empty() && body.instructions.back().opcode == "ret", "a body ends by returning");
  hold(body.frame.size <= ptx::limits::frame_bytes, "a frame is within the limit");
  for (const ptx::Instruction& instruction : body.instructions) {
    hold(instruction.opcode != "call" || instruction.operands.size() == 3, "a call has three operands");
    check_operand(instruction.guard, body, 0);
    check_operand(instruction.second_result, body, 0);
    outline += instruction.spelling();
    for (const ptx::Operand& operand : instruction.operands) {
      check_operand(operand, body, 0);
      outline += " " + std::to_string(operand.index) + "+" + std::to_string(operand.value);
    }
    outline += "\n";
  }
}

void check_variable(const ptx::Variable& variable, std::string& outline) {
  hold(variable.initial.size() <= variable.size, "initial values fit their variable");
  hold(variable.size <= ptx::limits::variable_bytes, "a variable is within the limit");
  hold(std::has_single_bit(variable.alignment), "an alignment is a power of two");
  for (const ptx::Relocation& relocation : variable.relocations) {
    hold(relocation.offset + relocation.size <= variable.initial.size() && relocation.shift < 64,
         "an address lies among the initial values");
  }
  outline.append(variable.name)
      .append(reinterpret_cast<const char*>(variable.initial.data()), variable.initial.size());
}

void check_module(std::string_view text, std::string& outline) {
  std::vector<ptx::Module> modules;
  modules.push_back(ptx::parse_module(std::string{text}));
  const ptx::Linked linked{std::move(modules)};
  for (const auto& variable : linked.variables()) check_variable(*variable.entity, outline);
  for (const auto& function : linked.functions()) {
    hold(linked.declares(0, function->name) && linked.resolve(0, function->name),
         "a function is found by name");
    check_body(ptx::parse_body(*function.entity), outline.append(function->name));
  }
}

}  // namespace

bool check_ptx(std::string_view text, std::string* outline) {
  std::string unwanted;
  const Refusal refusal = refusal_of([&] { check_module(text, outline != nullptr ? *outline : unwanted); });
  if (refusal.code == CUDA_ERROR_INVALID_PTX) {
    constexpr std::string_view start = "PTX line ";
    hold(refusal.message.starts_with(start), "a mistake has a place");
    ptrdiff_t line = 0;
    std::from_chars(&refusal.message[start.size()], &refusal.message.back(), line);
    hold(line >= 1 && line <= std::ranges::count(text, '\n') + 1, "a mistake's line is in the text");
  }
  return was_accepted(refusal);
}

bool check_fat_binary(std::string_view bytes) {
  static constexpr int capability = 90;
  std::vector<FatBinaryImage> listed;
  const bool was_listed = was_accepted(refusal_of([&] { listed = list_images(bytes); }));
  hold(listed.size() <= bytes.size() / 64, "each image has a header");

  return was_accepted(refusal_of([&] {
    const ptx::Unpacked unpacked = ptx::unpack(bytes.data(), bytes.size(), capability);
    hold(!unpacked.modules.empty(), "an image has a module");
    for (const std::string& text : unpacked.modules) {
      hold(text.find('\0') == std::string::npos && text.size() <= ptx::limits::module_bytes,
           "PTX is bounded text");
    }
    // A cubin may keep the PTX of several modules, and no list shows that.
    if (is_cubin(bytes) || !std::ranges::all_of(listed, &FatBinaryImage::is_ptx)) return;
    hold(unpacked.modules.size() == 1, "an image without cubins is one module");
    hold(!was_listed || !listed.empty(), "what is unpacked is also listed");
  }));
}

}  // namespace opencudart::cpu::testing
