// Follows a kernel's calls, and keeps what its functions share.
#include "cpu_driver/interpreter/decode/kernel_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cpu_driver/interpreter/decode/contraction.hpp"
#include "cpu_driver/interpreter/decode/function_builder.hpp"
#include "cpu_driver/interpreter/decode/lowering.hpp"
#include "cpu_driver/interpreter/decode/validity.hpp"
#include "cpu_driver/interpreter/observer.hpp"
#include "cpu_driver/interpreter/special_registers.hpp"
#include "cpu_driver/ir/passes.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu {

namespace {

// The device functions whose addresses are in a variable or in an operand, other than as the target of a
// call.
std::set<uint32_t> address_taken_functions(const ptx::Linked& linked) {
  std::set<uint32_t> taken;
  const auto note = [&](uint32_t module, std::string_view name) {
    const std::optional<ptx::Symbol> symbol = linked.resolve(module, name);
    if (symbol && symbol->is_function && !linked.functions()[symbol->index]->is_kernel)
      taken.insert(symbol->index);
  };
  for (const auto& variable : linked.variables()) {
    for (const ptx::Relocation& relocation : variable->relocations) note(variable.module, relocation.symbol);
  }
  for (const auto& function : linked.functions()) {
    try {
      for (const ptx::Instruction& instruction : ptx::parse_body(*function.entity).instructions) {
        if (instruction.opcode == "call") continue;
        for (const ptx::Operand& operand : instruction.operands) {
          if (operand.kind == ptx::Operand::Kind::symbol) note(function.module, operand.name);
        }
      }
    } catch (const LoadError&) {
      continue;  // It never runs, so it takes no address.
    }
  }
  return taken;
}

// For a kernel without machine code. Up to this many, a block can have its full 1024 threads.
int guess_registers(const Routine& routine, const ptx::Function& kernel) {
  constexpr uint32_t least = 8;
  constexpr uint32_t most = 64;
  const uint32_t live = routine.register_bytes / sizeof(Lanes<Word>);
  return static_cast<int>(std::max(least, std::min({live, most, kernel.max_registers.value_or(most)})));
}

}  // namespace

std::unique_ptr<const Code> KernelBuilder::build(uint32_t function) {
  routine_for(function);
  build_routines();
  if (calls_indirectly_ && callees_ == nullptr) {
    KernelBuilder again{program_};
    again.start_from(program_.callees());
    return again.build(function);
  }
  finish();
  const ptx::Function& kernel = *linked().functions()[function].entity;
  KernelResources& resources = code_->resources;
  resources.static_shared_bytes = shared_bytes_;
  resources.local_bytes = code_->routines[0].frame.local_bytes;
  resources.constant_bytes = program_.constant_bytes;
  resources.registers = guess_registers(code_->routines[0], kernel);
  return std::move(code_);
}

void KernelBuilder::build_callees() {
  builds_callees_ = true;
  for (const uint32_t function : address_taken_functions(linked())) routine_for(function);
  build_routines();
  finish();
}

void KernelBuilder::start_from(const KernelBuilder& callees) {
  callees_ = &callees;
  code_->callees = &callees.code();
  for (const Bank bank : {Bank::launch, Bank::block, Bank::warp}) {
    const auto index = static_cast<size_t>(bank);
    code_->banks[index] = callees.code().banks[index];
    for (const auto& [offset, invariant] : code_->banks[index].rows)
      rows_[invariant] = {invariant.width, bank, offset};
  }
  code_->shared_begin = callees.code().shared_begin;
  code_->stack_need = callees.code().stack_need;
  code_->polls = callees.code().polls;
  code_->resources.may_print = callees.code().resources.may_print;
  code_->resources.may_use_heap = callees.code().resources.may_use_heap;
  code_->shared_variables = callees.code().shared_variables;
  shared_end_ = callees.shared_end_;
  shared_bytes_ = callees.shared_bytes_;
  dynamic_alignment_ = callees.dynamic_alignment_;
}

void KernelBuilder::build_routines() {
  for (uint32_t number = 0; number < code_->routines.size(); ++number) {
    try {
      build_routine(number);
    } catch (const LoadError& error) {
      // A mistake in one of the callees fails only the calls of it, since most kernels never make one.
      const auto& function = linked().functions()[code_->routines[number].function];
      const bool is_ours = is_gap(error, linked().modules()[function.module]);
      if (function->is_kernel || (!is_ours && !builds_callees_)) throw;
      code_->routines[number].failure.emplace(is_ours ? CUDA_ERROR_NOT_SUPPORTED : error.code(),
                                              error.what());
    }
  }
}

void KernelBuilder::build_routine(uint32_t routine) {
  const auto& function = linked().functions()[code_->routines[routine].function];
  ptx::Body& body = bodies_.emplace_back(ptx::parse_body(*function.entity));
  if (linked().modules()[function.module].allows_contraction) contract(body);
  ir::Function decoded = build_function(*this, function, body);
  for (const auto pass : instrumentation().early_passes) pass(decoded);
  ir::propagate_invariants(decoded);
  ir::classify_uses(decoded);
  for (const auto pass : instrumentation().late_passes) pass(decoded);
  lower(decoded, function->line, *this, code_->routines[routine]);
  code_->routines[routine].frame = body.frame;
  bodies_.back().instructions = std::vector<ptx::Instruction>{};
}

void KernelBuilder::finish() {
  const Row* rows = code_->rows.data();
  for (Op& op : code_->ops) {
    op.rows = rows;
    rows += op.result_count + op.source_count;
  }
  code_->static_shared_end = shared_end_;
  code_->dynamic_shared_begin = ptx::align_up(shared_end_, dynamic_alignment_);
  for (const Routine& routine : code_->routines) code_->stack_need += routine.stack_charge();
}

const Routine& KernelBuilder::routine_for(uint32_t function) {
  if (const Code* callees = code_->callees; callees != nullptr && callees->routine_of.contains(function)) {
    return callees->routines[callees->routine_of.at(function)];
  }
  const auto [entry, is_new] = code_->routine_of.try_emplace(function, code_->routines.size());
  if (is_new) {
    code_->routines.push_back({.name = linked().functions()[function]->name,
                               .code = code_.get(),
                               .number = entry->second,
                               .function = function});
  }
  return code_->routines[entry->second];
}

Value KernelBuilder::row_for(const Invariant& invariant) {
  const auto [entry, is_new] = rows_.try_emplace(invariant);
  if (is_new) {
    const bool outlasts_launch =
        invariant.kind == Invariant::Kind::literal || invariant.kind == Invariant::Kind::variable;
    const Bank bank = invariant.special != nullptr         ? invariant.special->bank
                      : builds_callees_ && outlasts_launch ? Bank::instance
                                                           : Bank::launch;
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

Value KernelBuilder::dynamic_shared_address(const ptx::Declaration& variable, uint64_t addend, Width width) {
  dynamic_alignment_ = std::max(dynamic_alignment_, variable.alignment);
  return row_for({.kind = Invariant::Kind::dynamic_shared, .width = width, .value = addend});
}

uint32_t KernelBuilder::place_in_shared_memory(const ptx::Declaration& variable) {
  if (callees_ != nullptr && callees_->shared_offsets_.contains(&variable))
    return callees_->shared_offsets_.at(&variable);
  if (!shared_offsets_.contains(&variable)) {
    const uint64_t packed_end =
        ptx::align_up(Code::reserved_shared_bytes + shared_bytes_, variable.alignment) + variable.size;
    if (packed_end > Code::reserved_shared_bytes + ptx::limits::shared_bytes) {
      ptx::invalid_ptx(variable.line, fmt::format("'{}' takes shared memory past the limit of {} bytes",
                                                  variable.name, ptx::limits::shared_bytes));
    }
    shared_bytes_ = packed_end - Code::reserved_shared_bytes;
    const auto offset = static_cast<uint32_t>(ptx::align_up(shared_end_, variable.alignment));
    shared_offsets_[&variable] = offset;
    code_->shared_variables.push_back(
        {std::string{variable.name}, offset, static_cast<uint32_t>(variable.size)});
    shared_end_ = offset + variable.size + instrumentation().shared_gap;
  }
  return shared_offsets_[&variable];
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
