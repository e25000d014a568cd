// Follows each kind of use back to the reads that it comes from. The order of instructions is ignored, which
// only adds to them.
#include "cpu_driver/ir/passes.hpp"

namespace opencudart::cpu::ir {
namespace {

using Kind = Effect::Kind;

// For each place in the order, whether its block can leave the innermost loop that it is in.
std::vector<bool> loop_exits(const Function& function) {
  const std::vector<uint32_t>& order = function.order;
  std::vector<size_t> place_of(function.blocks.size());
  for (size_t place = 0; place < order.size(); ++place) place_of[order[place]] = place;

  std::vector<bool> exits(order.size());
  std::vector<std::pair<size_t, size_t>> loops;  // The first and last places of those around, innermost last.
  for (size_t place = order.size(); place-- > 0;) {
    const std::vector<uint32_t>& successors = function.successors[order[place]];
    while (!loops.empty() && loops.back().first > place) loops.pop_back();
    for (const uint32_t next : successors) {
      if (place_of[next] <= place) loops.emplace_back(place_of[next], place);
    }
    exits[place] = !loops.empty() && std::ranges::any_of(successors, [&](uint32_t next) {
      return place_of[next] > loops.back().second;
    });
  }
  return exits;
}

class Uses {
 public:
  explicit Uses(Function& function) : writers_(function.registers.size()), uses_(function.registers.size()) {
    function.for_each_instruction([&](Instruction& it) {
      for (const Value& result : it.results) writers_[result.index].push_back(&it);
    });
  }

  // Through whatever computes the value, or else only through copies.
  void note(Value value, Use use, bool follows_arithmetic) {
    for (Values pending{value}; !pending.empty();) {
      const Value next = pending.back();
      pending.pop_back();
      const auto bit = static_cast<uint16_t>(1 << (2 * static_cast<int>(use) + (follows_arithmetic ? 1 : 0)));
      if (!next.is_register() || (uses_[next.index] & bit) != 0) continue;
      uses_[next.index] |= bit;
      for (Instruction* writer : writers_[next.index]) {
        if (writer->effect.is_access()) {
          writer->effect.use = std::max(writer->effect.use, use);
        } else if (follows_arithmetic || writer->flow == Flow::copies) {
          pending.insert(pending.end(), writer->sources.begin(), writer->sources.end());
        }
      }
    }
  }

 private:
  std::vector<std::vector<Instruction*>> writers_;
  std::vector<uint16_t> uses_;  // A bit for each way in which a register has been followed.
};

void note_uses_by(const Instruction& it, bool may_leave_loop, Uses& uses) {
  const Effect& effect = it.effect;
  const Use deciding = it.role >= Role::branch && may_leave_loop ? Use::polled : Use::tested;
  if (it.guard) uses.note(*it.guard, deciding, true);
  for (const Value& source : it.sources) {
    uses.note(source, Use::data, false);
    if (it.role == Role::table || effect.kind == Kind::barrier) uses.note(source, deciding, true);
  }
  if (effect.update == Update::compare_and_swap) uses.note(it.sources[1], Use::swapped, false);
  if (effect.kind != Kind::store) return;
  // One thread often reads a flag for its whole block.
  if (effect.space == ptx::Space::shared) uses.note(it.sources[1], Use::tested, false);
  if (effect.space == ptx::Space::parameter) uses.note(it.sources[1], Use::polled, true);
}

}  // namespace

void classify_uses(Function& function) {
  const std::vector<bool> exits = loop_exits(function);
  Uses uses{function};
  for (size_t place = 0; place < function.order.size(); ++place) {
    for (const Instruction& it : function.blocks[function.order[place]]) note_uses_by(it, exits[place], uses);
  }
}

}  // namespace opencudart::cpu::ir
