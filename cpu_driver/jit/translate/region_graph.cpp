#include "cpu_driver/jit/translate/region_graph.hpp"

#include <algorithm>

#include "cpu_driver/interpreter/instructions/control.hpp"

namespace opencudart::cpu::jit {
namespace {

// LLVM's time grows faster than a function does.
constexpr size_t most_ops = 400;
constexpr size_t most_ops_in_node = 200;
// Past this, running both sides costs more than a visit to the scheduler.
constexpr size_t most_masked_ops = 64;

}  // namespace

RegionGraph::RegionGraph(const RoutineFlow& flow, const Assumptions& assumed, const Divergence& divergence)
    : flow_(flow), assumed_(assumed), divergence_(divergence) {
  // The lowest first, which keeps a loop whole before it takes what follows.
  for (std::set<uint32_t> reached{assumed.entry}; !reached.empty() && op_count_ < most_ops;) {
    const uint32_t begin = reached.extract(reached.begin()).value();
    if (holds(begin) || begin >= assumed.stop) continue;
    const Node& node = nodes_[begin] = node_at(begin);
    op_count_ += node.end - begin + (node.ends_in_branch ? 1 : 0);
    reached.insert(node.successors.begin(), node.successors.end());
  }
  std::map<uint32_t, bool> are_finished;
  visit(nodes_.at(assumed.entry), are_finished);
  std::ranges::reverse(order_);
}

void RegionGraph::visit(Node& node, std::map<uint32_t, bool>& are_finished) {
  are_finished[node.begin] = false;
  for (const uint32_t successor : node.successors) {
    if (!holds(successor)) continue;
    if (!are_finished.contains(successor)) visit(nodes_.at(successor), are_finished);
    nodes_.at(successor).starts_loop |= !are_finished[successor];
  }
  are_finished[node.begin] = true;
  order_.push_back(&node);
}

// Lanes that meet need no scheduler if all of them are here. It must see each turn of a loop that may be
// waiting for lanes of its own warp.
bool RegionGraph::can_hold(uint32_t op) const {
  const OpFacts& facts = flow_.code.op_facts[op];
  if (op >= assumed_.stop || facts.role == ir::Role::table) return false;
  if (facts.role == ir::Role::schedules) return assumed_.has_all_lanes && flow_.code.ops[op].inner != nullptr;
  if (facts.role != ir::Role::branch || assumed_.has_all_lanes) return true;
  const auto jump = flow_.code.ops[op].detail.as<Jump>();
  return jump.distance > 0 || jump.kind != Loop::polls;
}

std::optional<std::vector<uint32_t>> RegionGraph::joins_of(uint32_t branch) const {
  std::set<uint32_t> joins;
  for (uint32_t op = branch, count = 0; op == branch || op < *joins.rbegin(); ++op, ++count) {
    if (const auto loop = divergence_.serial_loops.find(op); loop != divergence_.serial_loops.end()) {
      op = loop->second;
      continue;
    }
    const ir::Role role = flow_.code.op_facts[op].role;
    if (!can_hold(op) || role == ir::Role::schedules || count > most_masked_ops) return std::nullopt;
    if (role != ir::Role::branch) continue;
    joins.insert(target_of_branch(flow_.code, op));
    if (target_of_branch(flow_.code, op) <= op || joins.size() > most_joins) return std::nullopt;
  }
  return std::vector(joins.begin(), joins.end());
}

RegionGraph::Node RegionGraph::node_at(uint32_t begin) const {
  Node node{begin, begin};
  for (uint32_t& op = node.end; can_hold(op);) {
    if (op != begin && (flow_.is_jumped_to(op) || op - begin >= most_ops_in_node)) {
      node.successors = {op};
      break;
    }
    const OpFacts& facts = flow_.code.op_facts[op];
    if (const auto loop = divergence_.serial_loops.find(op); loop != divergence_.serial_loops.end()) {
      op = loop->second + 1;
    } else if (const auto joins = divergence_.masked_branches.contains(op) ? joins_of(op) : std::nullopt) {
      op = joins->back();
    } else if (facts.role == ir::Role::branch) {
      node.ends_in_branch = true;
      node.successors = {target_of_branch(flow_.code, op)};
      if (!is_unconditional(flow_.code, op)) node.successors.push_back(op + 1);
      break;
    } else {
      op += facts.primitive.opcode == ir::Opcode::set_rounding ? 3 : 1;
    }
  }
  return node;
}

}  // namespace opencudart::cpu::jit
