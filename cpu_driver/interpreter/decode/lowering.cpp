// Packs registers, and lays the ops out.
#include "cpu_driver/interpreter/decode/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfenv>
#include <utility>

#include "cpu_driver/interpreter/decode/loop_kinds.hpp"
#include "cpu_driver/interpreter/instructions/control.hpp"
#include "cpu_driver/interpreter/warp.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu {
namespace {

using ir::Role;

// An op of its own, so that no compiler can move the arithmetic across it.
ir::Instruction setting_rounding(ir::RoundingMode mode) {
  return {
      .run = [](Warp&, const Op& op) { std::fesetround(op.detail.as<int>()); },
      .detail = std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[static_cast<size_t>(mode)],
      .primitive = {ir::Opcode::set_rounding}};
}

class Lowering {
 public:
  Lowering(ir::Function& function, uint32_t line, KernelBuilder& kernel)
      : function_(function),
        code_(kernel.code()),
        line_(line),
        always_(kernel.row_for({.width = Width::predicate, .value = 1})) {}

  void make(Routine& routine) {
    routine.register_bytes = place_registers();
    routine.register_slots = slots_;
    routine.entry = code_.ops.size();
    lay_out();
    routine.end = code_.ops.size();
    routine.polls = aim_jumps(routine.entry);
  }

 private:
  uint32_t place_registers() {
    std::vector<Width> widths(function_.registers.size());
    std::ranges::transform(function_.registers, widths.begin(), &ir::Register::width);
    ptx::RegisterPacker packer{function_.successors, widths};
    const auto read = [&](const Value& value) {
      if (value.is_register()) packer.read(value.index);
    };
    for (const uint32_t block : function_.order) {
      packer.begin_block(block);
      for (const ir::Instruction& step : function_.blocks[block]) {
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
      first_slots_[pool] = std::exchange(slots_, slots_ + packing_.pool_size[pool]);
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
    starts_.resize(function_.successors.size());
    for (size_t position = 0; position < function_.order.size(); ++position) {
      const uint32_t block = function_.order[position];
      starts_[block] = code_.ops.size();
      lay_out_block(block,
                    position + 1 < function_.order.size() ? function_.order[position + 1] : UINT32_MAX);
    }
  }

  // Answers whether the routine polls.
  bool aim_jumps(size_t entry) {
    std::vector<LoopRange> loops;
    for (const auto& [at, block] : jumps_) {
      if (starts_[block] <= at) loops.push_back({starts_[block] - entry, at - entry});
    }
    const LoopKinds kinds{laid_out_, loops, function_.registers.size()};
    for (const auto& [at, block] : jumps_) {
      const LoopRange loop{starts_[block] - entry, at - entry};
      aim_jump(code_.ops[at], static_cast<int32_t>(starts_[block] - at), kinds.kind_of(loop),
               kinds.may_poll(loop));
    }
    code_.polls |= kinds.has_polls() || kinds.has_calls();
    return kinds.has_polls();
  }

  void lay_out_block(uint32_t block, uint32_t next) {
    std::vector<uint32_t> successors = function_.successors[block];
    std::vector<ir::Instruction>& steps = function_.blocks[block];
    const Role ending = steps.empty() ? Role::plain : steps.back().role;
    if (ending == Role::branch && successors[0] == next) {
      std::swap(successors[0], successors[1]);
      steps.back().negates_guard = !steps.back().negates_guard;
    }
    for (const ir::Instruction& step : steps) {
      if (step.rounding != ir::RoundingMode::nearest) push_own(setting_rounding(step.rounding));
      push(step);
      laid_out_.push_back(&step);
      if (step.rounding != ir::RoundingMode::nearest) push_own(setting_rounding(ir::RoundingMode::nearest));
    }
    if (ending == Role::branch) {
      jumps_.emplace_back(code_.ops.size() - 1, successors[0]);
      successors.erase(successors.begin());
    }
    for (const uint32_t successor : successors) {
      if (successor == next && ending != Role::table) continue;
      jumps_.emplace_back(code_.ops.size(), successor);
      push_own({.guard = always_, .role = Role::branch});
    }
  }

  [[nodiscard]] RowFacts facts_of(const Value& value) const {
    if (!value.is_register()) return {0, value.width};
    return {first_slots_[static_cast<size_t>(value.width)] + packing_.place[value.index], value.width,
            function_.registers[value.index].bits};
  }

  void push(const ir::Instruction& step) {
    const bool is_guarded = step.guard && step.role != Role::branch;
    code_.ops.push_back({.run = is_guarded ? run_guarded : step.run,
                         .inner = is_guarded ? step.run : step.inner,
                         .guard = step.guard ? row_of(*step.guard) : Row{},
                         .guard_flip = step.negates_guard ? all_lanes : 0,
                         .result_count = static_cast<uint16_t>(step.results.size()),
                         .source_count = static_cast<uint16_t>(step.sources.size()),
                         .detail = step.detail});
    code_.op_facts.push_back({step.effect, step.flow, step.role, step.primitive, step.rounding, is_guarded,
                              step.guard ? facts_of(*step.guard).slot : 0});
    for (const Values* values : {&step.results, &step.sources}) {
      for (const Value& value : *values) {
        code_.rows.push_back(row_of(value));
        code_.row_facts.push_back(facts_of(value));
      }
    }
    code_.origins.push_back(last_origin_ = step.origin);
  }

  // One that stands for nothing in the IR.
  void push_own(ir::Instruction step) {
    step.origin = last_origin_;
    push(step);
    laid_out_.push_back(nullptr);
  }

  static constexpr std::array<size_t, 3> row_bytes{sizeof(Mask), sizeof(Lanes<Word>), sizeof(Lanes<Wide>)};

  ir::Function& function_;
  Code& code_;
  uint32_t line_;
  Value always_;

  ptx::RegisterPacker::Packing packing_{};
  std::array<size_t, 3> pool_offsets_{};
  std::array<uint32_t, 3> first_slots_{};
  uint32_t slots_ = 1;
  std::vector<size_t> starts_;
  std::vector<std::pair<size_t, uint32_t>> jumps_;  // An op, and the block that it leads to.
  std::vector<const ir::Instruction*> laid_out_;    // For each of the routine's ops.
  Origin last_origin_;
};

}  // namespace

void lower(ir::Function& function, uint32_t line, KernelBuilder& kernel, Routine& routine) {
  Lowering{function, line, kernel}.make(routine);
}

}  // namespace opencudart::cpu
