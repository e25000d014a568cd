// Follows the conditions of the branches in loops back to the reads of memory that they come from.
#include "cpu_driver/interpreter/decode/loop_kinds.hpp"

#include <algorithm>

namespace opencudart::cpu {
namespace {

std::vector<size_t> branches_in_loops(std::span<const ir::Instruction* const> steps,
                                      std::span<const LoopRange> loops) {
  std::vector<int> change_of_depth(steps.size() + 1);
  for (const auto& [head, back_edge] : loops) {
    ++change_of_depth[head];
    --change_of_depth[back_edge + 1];
  }
  std::vector<size_t> branches;
  int depth = 0;
  for (size_t at = 0; at < steps.size(); ++at) {
    depth += change_of_depth[at];
    if (depth != 0 && steps[at] != nullptr && steps[at]->role >= ir::Role::branch) branches.push_back(at);
  }
  return branches;
}

// For each step, whether any of `pending` depends on it. The order of steps is ignored, which only adds to
// them.
std::vector<bool> slice_of(std::span<const ir::Instruction* const> steps, std::vector<size_t> pending,
                           size_t registers) {
  std::vector<std::vector<size_t>> writers(registers);
  for (size_t at = 0; at < steps.size(); ++at) {
    if (steps[at] == nullptr) continue;
    for (const Value& result : steps[at]->results) writers[result.index].push_back(at);
  }
  const auto follow = [&](const Value& value) {
    if (value.is_register())
      std::ranges::copy(std::exchange(writers[value.index], {}), back_inserter(pending));
  };
  std::vector<bool> in_slice(steps.size());
  while (!pending.empty()) {
    const size_t at = pending.back();
    pending.pop_back();
    if (in_slice[at]) continue;
    in_slice[at] = true;
    std::ranges::for_each(steps[at]->sources, follow);
    if (const auto& guard = steps[at]->guard) follow(*guard);
  }
  return in_slice;
}

}  // namespace

LoopKinds::LoopKinds(std::span<const ir::Instruction* const> steps, std::span<const LoopRange> loops,
                     size_t registers) {
  const std::vector<bool> decides = loops.empty()
                                        ? std::vector<bool>(steps.size())
                                        : slice_of(steps, branches_in_loops(steps, loops), registers);
  for (size_t at = 0; at < steps.size(); ++at) {
    if (steps[at] == nullptr) continue;
    if (steps[at]->polls) polls_.push_back(at);
    if (steps[at]->effect.kind == ir::Effect::Kind::call) calls_.push_back(at);
    if (steps[at]->reads_memory && decides[at]) deciding_reads_.push_back(at);
  }
}

bool LoopKinds::holds_any(LoopRange loop, const Positions& positions) {
  const auto first = std::ranges::lower_bound(positions, loop.head);
  return first != positions.end() && *first < loop.back_edge;
}

// A poll may reach the branch by way of memory, as everything does under -G, so any poll in the loop counts.
Loop LoopKinds::kind_of(LoopRange loop) const {
  if (!holds_any(loop, deciding_reads_) && !holds_any(loop, calls_)) return Loop::counted;
  return holds_any(loop, polls_) ? Loop::polls : Loop::reads;
}

}  // namespace opencudart::cpu
