#include "cpu_driver/ir/passes.hpp"

namespace opencudart::cpu::ir {

void propagate_invariants(Function& function) {
  std::vector<uint32_t> writes(function.registers.size());
  function.for_each_instruction([&](const Instruction& it) {
    for (const Value& result : it.results) ++writes[result.index];
  });
  std::vector<std::optional<Value>> known(writes.size());
  const auto replace = [&](Value& value) {
    if (value.is_register()) value = known[value.index].value_or(value);
  };
  const auto defines_invariant = [&](const Instruction& it) {
    return it.role == Role::copy && !it.sources[0].is_register() && writes[it.results[0].index] == 1;
  };
  for (const uint32_t block : function.order) {
    for (Instruction& it : function.blocks[block]) {
      std::ranges::for_each(it.sources, replace);
      if (defines_invariant(it)) known[it.results[0].index] = it.sources[0];
    }
    std::erase_if(function.blocks[block], defines_invariant);
  }
  function.for_each_instruction([&](Instruction& it) {  // In a loop, a read may stand before the write.
    std::ranges::for_each(it.sources, replace);
    if (it.guard) replace(*it.guard);
  });
}

}  // namespace opencudart::cpu::ir
