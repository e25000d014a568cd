// Follows a kernel's calls, and keeps what its functions share.
#include "cpu_driver/execute/decode/kernel_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu_driver/execute/decode/routine_builder.hpp"
#include "cpu_driver/execute/special_registers.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu {

std::unique_ptr<const Code> KernelBuilder::build(uint32_t function) {
  if (linked().functions()[function]->needs_clusters) {
    throw LoadError(CUDA_ERROR_NOT_SUPPORTED, "thread block clusters are not supported");
  }
  routine_for(function);
  uint32_t built = 0;
  for (; built < code_->routines.size(); ++built) build_routine(built);

  if (calls_indirectly_) {
    for (const uint32_t callee : program_.address_taken_functions()) routine_for(callee);
  }
  // Most of these are never called by this kernel, so one that cannot run fails only if it is.
  for (; built < code_->routines.size(); ++built) {
    try {
      build_routine(built);
    } catch (const LoadError& error) {
      code_->routines[built].failure = error.what();
    }
  }
  finish();
  return std::move(code_);
}

void KernelBuilder::build_routine(uint32_t routine) {
  const auto& function = linked().functions()[code_->routines[routine].function];
  const ptx::Body& body = bodies_.emplace_back(ptx::parse_body(*function.entity));
  const BuiltRoutine built = append_routine(*this, function, body);
  code_->routines[routine].entry = built.entry;
  code_->routines[routine].register_bytes = built.register_bytes;
  code_->routines[routine].frame = body.frame;
  bodies_.back().instructions = std::vector<ptx::Instruction>{};
}

void KernelBuilder::finish() {
  const Row* rows = code_->rows.data();
  for (Op& op : code_->ops) {
    op.rows = rows;
    rows += op.result_count + op.source_count;
  }
  code_->dynamic_shared_begin = ptx::align_up(shared_end_, dynamic_alignment_);

  KernelResources& resources = code_->resources;
  resources.static_shared_bytes = shared_end_ - Code::reserved_shared_bytes;
  for (const Routine& routine : code_->routines) code_->stack_need += routine.stack_charge();
  resources.local_bytes = code_->routines[0].frame.local_bytes;
  resources.registers =
      std::clamp(static_cast<int>(code_->routines[0].register_bytes / sizeof(Lanes<Word>)), 8, 64);
  for (const Variable& variable : program_.variables) {
    if (variable.kind != Variable::Kind::constant) continue;
    resources.constant_bytes = ptx::align_up(resources.constant_bytes, variable.alignment) + variable.size;
  }
}

uint32_t KernelBuilder::routine_for(uint32_t function) {
  const auto [entry, is_new] = routines_.try_emplace(function, code_->routines.size());
  if (is_new)
    code_->routines.push_back(
        {.name = linked().functions()[function]->name, .number = entry->second, .function = function});
  return entry->second;
}

Value KernelBuilder::row_for(const Invariant& invariant) {
  const auto [entry, is_new] = rows_.try_emplace(invariant);
  if (is_new) {
    const Bank bank = invariant.special != nullptr ? invariant.special->bank : Bank::launch;
    BankLayout& layout = code_->banks[static_cast<size_t>(bank)];
    if (layout.size > ptx::limits::module_bytes) {
      rows_.erase(entry);
      throw LoadError(CUDA_ERROR_INVALID_PTX, fmt::format("its different literals take more than {} bytes",
                                                          ptx::limits::module_bytes / warp_size));
    }
    entry->second = {invariant.width, bank, layout.size};
    layout.rows.emplace_back(layout.size, invariant);
    layout.size += invariant.width == Width::wide ? sizeof(Lanes<Wide>) : sizeof(Lanes<Word>);
  }
  return entry->second;
}

Value KernelBuilder::variable_address(uint32_t linked_variable, uint64_t addend) {
  return row_for({.kind = Invariant::Kind::variable,
                  .width = Width::wide,
                  .index = program_.variable_numbers[linked_variable],
                  .value = addend});
}

Value KernelBuilder::shared_address(const ptx::Declaration& variable, uint64_t addend, Width width) {
  if (variable.size == 0) {
    dynamic_alignment_ = std::max(dynamic_alignment_, variable.alignment);
    return row_for({.kind = Invariant::Kind::dynamic_shared, .width = width, .value = addend});
  }
  if (!shared_offsets_.contains(&variable)) {
    const uint64_t offset = ptx::align_up(shared_end_, variable.alignment);
    if (offset + variable.size > Code::reserved_shared_bytes + ptx::limits::shared_bytes) {
      ptx::invalid_ptx(variable.line, fmt::format("'{}' takes shared memory past the limit of {} bytes",
                                                  variable.name, ptx::limits::shared_bytes));
    }
    shared_offsets_[&variable] = offset;
    shared_end_ = offset + variable.size;
  }
  return row_for({.width = width, .value = shared_offsets_[&variable] + addend});
}

bool KernelBuilder::is_shared_variable(uint32_t module, const ptx::Operand& operand) const {
  if (operand.kind != ptx::Operand::Kind::symbol) return operand.kind == ptx::Operand::Kind::shared;
  const std::optional<ptx::Symbol> symbol = linked().resolve(module, operand.name);
  return symbol && !symbol->is_function && linked().variables()[symbol->index]->space == ptx::Space::shared;
}

uint32_t KernelBuilder::spelling_of(const ptx::Instruction& instruction) {
  const auto [entry, is_new] = spellings_.try_emplace(instruction.spelling(), code_->spellings.size());
  if (is_new) code_->spellings.push_back(entry->first);
  return entry->second;
}

}  // namespace opencudart::cpu
