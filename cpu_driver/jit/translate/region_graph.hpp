// Which ops a region holds, as a graph of nodes that each run from their first op to their last.
#pragma once

#include <map>
#include <optional>

#include "cpu_driver/jit/translate/routine_flow.hpp"

namespace opencudart::cpu::jit {

// Control flow that lies inside nodes, since it may part the lanes.
struct Divergence {
  std::set<uint32_t> masked_branches;         // With the ops up to their joins.
  std::map<uint32_t, uint32_t> serial_loops;  // The branch that closes each, by its first op.
};

class RegionGraph {
 public:
  struct Node {
    uint32_t begin = 0;
    uint32_t end = 0;  // If it ends in a branch, that is this op.
    // A branch's target comes first. With none, the region is left at `end`.
    std::vector<uint32_t> successors;
    bool ends_in_branch = false;
    bool starts_loop = false;
  };

  RegionGraph(const RoutineFlow& flow, const Assumptions& assumed, const Divergence& divergence);

  // Each comes after those that lead to it, but for the edges that close loops.
  [[nodiscard]] const std::vector<const Node*>& nodes() const { return order_; }
  [[nodiscard]] bool holds(uint32_t begin) const { return nodes_.contains(begin); }
  [[nodiscard]] size_t op_count() const { return op_count_; }

  // Where the lanes that a branch parts wait for one another, in order, if the ops between can run under a
  // mask.
  [[nodiscard]] std::optional<std::vector<uint32_t>> joins_of(uint32_t branch) const;

 private:
  [[nodiscard]] bool can_hold(uint32_t op) const;
  [[nodiscard]] Node node_at(uint32_t begin) const;
  void visit(Node& node, std::map<uint32_t, bool>& are_finished);

  const RoutineFlow& flow_;
  const Assumptions& assumed_;
  const Divergence& divergence_;
  std::map<uint32_t, Node> nodes_;
  std::vector<const Node*> order_;
  size_t op_count_ = 0;
};

}  // namespace opencudart::cpu::jit
