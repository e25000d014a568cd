// Decodes into basic blocks, orders them, drops copies of invariants, packs registers and lays the ops out.
#include "cpu_driver/interpreter/decode/routine_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cpu_driver/interpreter/decode/decoder.hpp"
#include "cpu_driver/interpreter/decode/loop_kinds.hpp"
#include "cpu_driver/interpreter/decode/validity.hpp"
#include "cpu_driver/interpreter/instructions/control.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu {
namespace {

using Role = Step::Role;

class RoutineBuilder {
 public:
  RoutineBuilder(KernelBuilder& kernel, const ptx::Defined<ptx::Function>& function, const ptx::Body& body)
      : context_{kernel, body, function.module, function->is_kernel, {body, function->name}},
        code_(kernel.code()),
        line_(function->line) {
    for (const Type& type : body.registers) context_.registers.push_back(width_of(type));
  }

  BuiltRoutine build() {
    decode_blocks();
    order_ = ptx::order_blocks(graph_);
    steps_.resize(graph_.size());
    propagate_invariants();
    const uint32_t register_bytes = place_registers();
    const auto entry = static_cast<uint32_t>(code_.ops.size());
    lay_out();
    return {entry, register_bytes, aim_jumps(entry)};
  }

 private:
  uint32_t new_block() {
    graph_.emplace_back();
    steps_.emplace_back();
    return graph_.size() - 1;
  }

  void decode_blocks() {
    const std::vector<ptx::Instruction>& instructions = context_.body.instructions;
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
    graph_[current_] = {block};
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
      return {.steps = {{.op = {.run = raise_gap, .detail = code_.gaps.size() - 1}}}};
    }
  }

  // Of the instruction that is being added: only straight-line code lies between it and the kernel's start.
  [[nodiscard]] bool is_always_reached(const ptx::Instruction& instruction) const {
    return context_.is_kernel && current_ == 0 && !has_called_ &&
           instruction.guard.kind == Operand::Kind::sink;
  }

  void add(const ptx::Instruction& instruction) {
    Decoder decoder{context_, instruction};
    Decoded decoded = decode(decoder);
    const Origin origin{instruction.location, &context_.kernel.linked().modules()[context_.module],
                        context_.kernel.spelling_of(instruction)};
    for (Step& step : decoded.steps) step.origin = origin;
    if (instruction.guard.kind == Operand::Kind::sink) return append(std::move(decoded));

    const Value guard{context_.registers[instruction.guard.index], Bank::registers, instruction.guard.index};
    if (guard.width != Width::predicate) decoder.reject("a guard must be a predicate");
    const Mask flip = instruction.guard.negated ? all_lanes : 0;
    if (decoded.steps.empty() && !decoded.targets.empty()) {
      return branch(guard, flip, labelled_.at(decoded.targets[0]), origin);
    }
    if (decoded.steps.size() == 1 && decoded.steps[0].role <= Role::copy) {
      Step& step = decoded.steps[0];
      step.op.inner = std::exchange(step.op.run, run_guarded);
      step.op.guard_flip = flip;
      step.guard = guard;
      step.role = Role::plain;
      return append(std::move(decoded));
    }
    // Anything more is stepped around by the lanes that skip it.
    const uint32_t after = new_block();
    branch(guard, ~flip, after, origin);
    append(std::move(decoded));
    continue_in(after);
  }

  void branch(Value guard, Mask flip, uint32_t target, const Origin& origin) {
    steps_[current_].push_back(
        {.op = {.guard_flip = flip}, .guard = guard, .role = Role::branch, .origin = origin});
    const uint32_t next = new_block();
    graph_[current_] = {target, next};
    current_ = next;
  }

  void append(Decoded decoded) {
    std::ranges::move(decoded.steps, std::back_inserter(steps_[current_]));
    if (decoded.falls_through) return;
    for (const uint32_t target : decoded.targets) graph_[current_].push_back(labelled_.at(target));
    current_ = new_block();
  }

  // A register whose only value is a parameter, a literal or a special register is replaced by that row. In
  // short kernels this removes almost half of the ops.
  void propagate_invariants() {
    std::vector<uint32_t> writes(context_.registers.size());
    for (const uint32_t block : order_) {
      for (const Step& step : steps_[block]) {
        for (const Value& result : step.results) ++writes[result.index];
      }
    }
    std::vector<std::optional<Value>> known(writes.size());
    const auto replace = [&](Value& value) {
      if (value.is_register()) value = known[value.index].value_or(value);
    };
    const auto defines_invariant = [&](const Step& step) {
      return step.role == Role::copy && !step.sources[0].is_register() && writes[step.results[0].index] == 1;
    };
    for (const uint32_t block : order_) {
      for (Step& step : steps_[block]) {
        std::ranges::for_each(step.sources, replace);
        if (defines_invariant(step)) known[step.results[0].index] = step.sources[0];
      }
      std::erase_if(steps_[block], defines_invariant);
    }
    for (const uint32_t block : order_) {  // In a loop, a read may stand before the write.
      for (Step& step : steps_[block]) {
        std::ranges::for_each(step.sources, replace);
        if (step.guard) replace(*step.guard);
      }
    }
  }

  uint32_t place_registers() {
    ptx::RegisterPacker packer{graph_, context_.registers};
    const auto read = [&](const Value& value) {
      if (value.is_register()) packer.read(value.index);
    };
    for (const uint32_t block : order_) {
      packer.begin_block(block);
      for (const Step& step : steps_[block]) {
        packer.begin_step();
        std::ranges::for_each(step.sources, read);
        if (step.guard) {
          read(*step.guard);
          std::ranges::for_each(step.results, read);
        }
        for (const Value& result : step.results) packer.write(result.index);
      }
      packer.begin_step();  // So that what lives on past the block outlives its last step.
    }
    packing_ = packer.pack(line_);
    size_t bytes = 0;
    for (const Width width : {Width::wide, Width::word, Width::predicate}) {
      const auto pool = static_cast<size_t>(width);
      pool_offsets_[pool] = bytes;
      bytes += row_bytes[pool] * packing_.pool_size[pool];
    }
    if (bytes > ptx::limits::live_register_bytes) {
      ptx::invalid_ptx(line_,
                       fmt::format("the registers that are live at once take more than {} bytes a thread",
                                   ptx::limits::live_register_bytes / warp_size));
    }
    return bytes;
  }

  [[nodiscard]] Row row_of(const Value& value) const {
    if (!value.is_register()) return {value.index, value.bank};
    const auto pool = static_cast<size_t>(value.width);
    return {static_cast<uint32_t>(pool_offsets_[pool] + row_bytes[pool] * packing_.place[value.index])};
  }

  void lay_out() {
    starts_.resize(graph_.size());
    for (size_t position = 0; position < order_.size(); ++position) {
      const uint32_t block = order_[position];
      starts_[block] = code_.ops.size();
      lay_out_block(block, position + 1 < order_.size() ? order_[position + 1] : UINT32_MAX);
    }
  }

  // Answers whether the routine polls.
  bool aim_jumps(size_t entry) {
    std::vector<LoopRange> loops;
    for (const auto& [at, block] : jumps_) {
      if (starts_[block] <= at) loops.push_back({starts_[block] - entry, at - entry});
    }
    const LoopKinds kinds{laid_out_, loops, context_.registers.size()};
    for (const auto& [at, block] : jumps_) {
      const LoopRange loop{starts_[block] - entry, at - entry};
      aim_jump(code_.ops[at], static_cast<int32_t>(starts_[block] - at), kinds.kind_of(loop),
               kinds.may_poll(loop));
    }
    code_.polls |= kinds.has_polls() || kinds.has_calls();
    return kinds.has_polls();
  }

  void lay_out_block(uint32_t block, uint32_t next) {
    std::vector<uint32_t> successors = graph_[block];
    std::vector<Step>& steps = steps_[block];
    const Role ending = steps.empty() ? Role::plain : steps.back().role;
    if (ending == Role::branch && successors[0] == next) {
      std::swap(successors[0], successors[1]);
      steps.back().op.guard_flip ^= all_lanes;
    }
    for (const Step& step : steps) {
      push(step);
      laid_out_.push_back(&step);
    }
    if (ending == Role::branch) {
      jumps_.emplace_back(code_.ops.size() - 1, successors[0]);
      successors.erase(successors.begin());
    }
    for (const uint32_t successor : successors) {
      if (successor == next && ending != Role::table) continue;
      jumps_.emplace_back(code_.ops.size(), successor);
      push({.guard = always_, .origin = last_origin_});
      laid_out_.push_back(nullptr);
    }
  }

  void push(const Step& step) {
    Op& op = code_.ops.emplace_back(step.op);
    op.result_count = step.results.size();
    op.source_count = step.sources.size();
    if (step.guard) op.guard = row_of(*step.guard);
    for (const Value& value : step.results) code_.rows.push_back(row_of(value));
    for (const Value& value : step.sources) code_.rows.push_back(row_of(value));
    code_.origins.push_back(last_origin_ = step.origin);
  }

  static constexpr std::array<size_t, 3> row_bytes{sizeof(Mask), sizeof(Lanes<Word>), sizeof(Lanes<Wide>)};

  FunctionContext context_;
  Code& code_;
  uint32_t line_;
  const Value always_ = context_.kernel.row_for({.width = Width::predicate, .value = 1});

  ptx::FlowGraph graph_;
  std::vector<std::vector<Step>> steps_;   // For each block.
  std::map<uint32_t, uint32_t> labelled_;  // From an instruction to the block that it starts.
  uint32_t current_ = 0;
  bool has_called_ = false;  // A call may never return.
  std::vector<uint32_t> order_;

  ptx::RegisterPacker::Packing packing_{};
  std::array<size_t, 3> pool_offsets_{};
  std::vector<size_t> starts_;
  std::vector<std::pair<size_t, uint32_t>> jumps_;  // An op, and the block that it leads to.
  std::vector<const Step*> laid_out_;               // For each of the routine's ops.
  Origin last_origin_;
};

}  // namespace

BuiltRoutine append_routine(KernelBuilder& kernel, const ptx::Defined<ptx::Function>& function,
                            const ptx::Body& body) {
  return RoutineBuilder{kernel, function, body}.build();
}

}  // namespace opencudart::cpu
