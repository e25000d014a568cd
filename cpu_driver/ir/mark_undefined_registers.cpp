#include <utility>

#include "cpu_driver/ir/passes.hpp"

namespace opencudart::cpu::ir {
namespace {

struct Blocks {
  std::vector<uint32_t> writing;
  std::vector<uint32_t> inheriting;  // They read the register before they write it.
};

std::vector<Blocks> blocks_of_registers(const Function& function) {
  std::vector<Blocks> all(function.registers.size());
  for (const uint32_t block : function.order) {
    const auto is_noted = [&](const std::vector<uint32_t>& blocks) {
      return !blocks.empty() && blocks.back() == block;
    };
    const auto read = [&](const Value& value) {
      if (value.is_register() && !is_noted(all[value.index].writing) &&
          !is_noted(all[value.index].inheriting))
        all[value.index].inheriting.push_back(block);
    };
    for (const Instruction& it : function.blocks[block]) {
      std::ranges::for_each(it.sources, read);
      if (it.guard) read(*it.guard);
      for (const Value& result : it.results) {
        if (it.guard) read(result);
        if (!is_noted(all[result.index].writing)) all[result.index].writing.push_back(block);
      }
    }
  }
  return all;
}

}  // namespace

void mark_undefined_registers(Function& function) {
  ptx::FlowGraph predecessors(function.blocks.size());
  for (const uint32_t block : function.order) {
    for (const uint32_t next : function.successors[block]) predecessors[next].push_back(block);
  }
  std::vector<Blocks> registers = blocks_of_registers(function);
  std::vector<Instruction> marks;
  std::vector<uint32_t> closed_for(function.blocks.size(),
                                   UINT32_MAX);  // The last register that stopped there.
  for (uint32_t index = 0; index < registers.size(); ++index) {
    for (const uint32_t block : registers[index].writing) closed_for[block] = index;
    std::vector<uint32_t>& pending = registers[index].inheriting;
    while (!pending.empty() && pending.back() != 0) {
      const uint32_t block = pending.back();
      pending.pop_back();
      for (const uint32_t earlier : predecessors[block]) {
        if (std::exchange(closed_for[earlier], index) != index) pending.push_back(earlier);
      }
    }
    if (pending.empty()) continue;
    marks.push_back({.name = "undefined",
                     .run = [](Warp&, const Op&) {},
                     .results = {{function.registers[index].width, Bank::registers, index}},
                     .effect = {.kind = Effect::Kind::undefined}});
  }
  std::vector<Instruction>& entry = function.blocks[0];
  const auto* first = std::to_address(
      std::ranges::find_if(function.order, [&](uint32_t it) { return !function.blocks[it].empty(); }));
  for (Instruction& mark : marks) mark.origin = function.blocks[*first].front().origin;
  entry.insert(entry.begin(), marks.begin(), marks.end());
}

}  // namespace opencudart::cpu::ir
