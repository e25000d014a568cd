// Decodes into basic blocks, and orders them.
#include "cpu_driver/interpreter/decode/function_builder.hpp"

#include <algorithm>

#include "cpu_driver/interpreter/decode/decoder.hpp"
#include "cpu_driver/interpreter/decode/validity.hpp"
#include "cpu_driver/interpreter/instructions/control.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

using ir::Role;

class FunctionBuilder {
 public:
  FunctionBuilder(KernelBuilder& kernel, const ptx::Defined<ptx::Function>& function, const ptx::Body& body)
      : context_{kernel, body, function.module, function->is_kernel, {body, function->name}},
        code_(kernel.code()),
        function_{.name = function->name, .banks = &code_.banks} {
    for (const Type& type : body.registers)
      context_.registers.push_back(
          {width_of(type), static_cast<uint8_t>(type.is_predicate() ? 1 : std::min(8 * type.bytes, 64))});
  }

  ir::Function build() && {
    decode_blocks();
    function_.order = ptx::order_blocks(function_.successors);
    function_.blocks.resize(function_.successors.size());
    function_.registers = std::move(context_.registers);
    return std::move(function_);
  }

 private:
  uint32_t new_block() {
    function_.successors.emplace_back();
    function_.blocks.emplace_back();
    return function_.successors.size() - 1;
  }

  void decode_blocks() {
    const std::vector<ptx::Instruction>& instructions = context_.body.instructions;
    const ptx::Instruction& first = instructions.front();
    if (context_.is_kernel)
      code_.resources.is_empty = first.opcode == "ret" && first.guard.kind == Operand::Kind::sink;
    current_ = new_block();
    for (const ptx::Instruction& instruction : instructions) {
      for (const Operand& operand : instruction.operands) note_labels(operand);
    }
    for (uint32_t index = 0; index < instructions.size(); ++index) {
      if (const auto labelled = labelled_.find(index); labelled != labelled_.end())
        continue_in(labelled->second);
      add(instructions[index]);
      has_called_ |= instructions[index].opcode == "call";
    }
  }

  void note_labels(const Operand& operand) {
    if (operand.kind == Operand::Kind::label && !labelled_.contains(operand.index)) {
      labelled_[operand.index] = new_block();
    }
    for (const Operand& part : operand.parts) note_labels(part);
  }

  void continue_in(uint32_t block) {
    function_.successors[current_] = {block};
    current_ = block;
  }

  // An instruction that we lack becomes a step that fails whoever reaches it.
  Decoded decode(Decoder& decoder) {
    try {
      return decoder.decode();
    } catch (const LoadError& error) {
      if (!is_gap(error, context_.kernel.linked().modules()[context_.module])) throw;
      if (is_always_reached(decoder.instruction()) && code_.resources.refusal.empty()) {
        code_.resources.refusal = error.what();
      }
      code_.gaps.emplace_back(error.what());
      return {.steps = {{.name = "unsupported", .run = raise_gap, .detail = code_.gaps.size() - 1}}};
    }
  }

  // Of the instruction that is being added: only straight-line code lies between it and the kernel's start.
  [[nodiscard]] bool is_always_reached(const ptx::Instruction& instruction) const {
    return context_.is_kernel && current_ == 0 && !has_called_ &&
           instruction.guard.kind == Operand::Kind::sink;
  }

  bool is_toolkits(const ptx::Location& location) {
    const auto is_users = [&](ptx::SourceLine place) {
      const auto [entry, is_new] = users_files_.try_emplace(place.file);
      const auto& files = context_.kernel.linked().modules()[context_.module].files;
      if (is_new) entry->second = !files.contains(place.file) || !is_toolkit_file(files.at(place.file));
      return place.line != 0 && entry->second;
    };
    return location.source.line != 0 && !is_users(location.source) && !is_users(location.inlined_at);
  }

  void add(const ptx::Instruction& instruction) {
    Decoder decoder{context_, instruction};
    Decoded decoded = decode(decoder);
    const Origin origin{instruction.location, &context_.kernel.linked().modules()[context_.module],
                        context_.kernel.spelling_of(instruction), is_toolkits(instruction.location)};
    for (ir::Instruction& step : decoded.steps) step.origin = origin;
    if (instruction.guard.kind == Operand::Kind::sink) return append(std::move(decoded));

    const Value guard{context_.registers[instruction.guard.index].width, Bank::registers,
                      instruction.guard.index};
    if (guard.width != Width::predicate) decoder.reject("a guard must be a predicate");
    const bool is_negated = instruction.guard.negated;
    if (decoded.steps.empty() && !decoded.targets.empty()) {
      return branch("branch", guard, is_negated, labelled_.at(decoded.targets[0]), origin);
    }
    if (decoded.steps.size() == 1 && decoded.steps[0].role <= Role::copy) {
      ir::Instruction& step = decoded.steps[0];
      step.negates_guard = is_negated;
      step.guard = guard;
      step.role = Role::plain;
      return append(std::move(decoded));
    }
    // Anything more is stepped around by the lanes that skip it.
    const uint32_t after = new_block();
    branch("skip", guard, !is_negated, after, origin);
    append(std::move(decoded));
    continue_in(after);
  }

  void branch(std::string_view name, Value guard, bool is_negated, uint32_t target, const Origin& origin) {
    function_.blocks[current_].push_back({.name = name,
                                          .guard = guard,
                                          .negates_guard = is_negated,
                                          .role = Role::branch,
                                          .effect = {.kind = ir::Effect::Kind::branch},
                                          .origin = origin});
    const uint32_t next = new_block();
    function_.successors[current_] = {target, next};
    current_ = next;
  }

  void append(Decoded decoded) {
    std::ranges::move(decoded.steps, std::back_inserter(function_.blocks[current_]));
    if (decoded.falls_through) return;
    for (const uint32_t target : decoded.targets)
      function_.successors[current_].push_back(labelled_.at(target));
    current_ = new_block();
  }

  FunctionContext context_;
  Code& code_;
  ir::Function function_;
  std::map<uint32_t, uint32_t> labelled_;  // From an instruction to the block that it starts.
  std::map<uint32_t, bool> users_files_;
  uint32_t current_ = 0;
  bool has_called_ = false;  // A call may never return.
};

}  // namespace

ir::Function build_function(KernelBuilder& kernel, const ptx::Defined<ptx::Function>& function,
                            const ptx::Body& body) {
  return FunctionBuilder{kernel, function, body}.build();
}

}  // namespace opencudart::cpu
