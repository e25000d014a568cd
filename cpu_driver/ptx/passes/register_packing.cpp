// Liveness by walking back from each read, then a linear scan.
#include "cpu_driver/ptx/passes/register_packing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <queue>

#include "cpu_driver/ptx/lexer.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::ptx {
namespace {

bool ends_with(const std::vector<uint32_t>& blocks, uint32_t block) {
  return !blocks.empty() && blocks.back() == block;
}

}  // namespace

void RegisterPacker::Span::include(uint32_t step) {
  first = std::min(first, step);
  last = std::max(last, step);
}

RegisterPacker::RegisterPacker(const FlowGraph& graph, std::span<const Width> widths)
    : graph_(graph),
      widths_(widths),
      registers_(widths.size()),
      blocks_(graph.size()),
      predecessors_(graph.size()) {}

void RegisterPacker::begin_block(uint32_t block) {
  block_ = block;
  for (const uint32_t successor : graph_[block]) predecessors_[successor].push_back(block);
  begin_step();
}

void RegisterPacker::begin_step() { blocks_[block_].include(++step_); }

void RegisterPacker::read(uint32_t reg) {
  Register& entry = registers_[reg];
  entry.life.include(step_);
  if (!ends_with(entry.written_in, block_) && !ends_with(entry.inherited_in, block_)) {
    entry.inherited_in.push_back(block_);
  }
}

void RegisterPacker::write(uint32_t reg) {
  Register& entry = registers_[reg];
  entry.life.include(step_);
  if (!ends_with(entry.written_in, block_)) entry.written_in.push_back(block_);
}

void RegisterPacker::extend_lives(uint32_t line) {
  // Marks hold a register's number, so that they need no clearing between registers.
  std::vector<uint32_t> writes(blocks_.size(), none);
  std::vector<uint32_t> reached(blocks_.size(), none);
  size_t work = 0;
  for (uint32_t reg = 0; reg < registers_.size(); ++reg) {
    Register& entry = registers_[reg];
    for (const uint32_t block : entry.written_in) writes[block] = reg;
    for (std::vector<uint32_t>& pending = entry.inherited_in; !pending.empty();) {
      const uint32_t block = pending.back();
      pending.pop_back();
      if (reached[block] == reg) continue;
      reached[block] = reg;
      entry.life.include(blocks_[block].first);
      for (const uint32_t predecessor : predecessors_[block]) {
        entry.life.include(blocks_[predecessor].last);
        if (writes[predecessor] != reg) pending.push_back(predecessor);
      }
      work += predecessors_[block].size();
    }
    if (work > limits::liveness_steps) {
      invalid_ptx(
          line, fmt::format("a function's registers live across more than {} edges of its flow graph in all",
                            limits::liveness_steps));
    }
  }
}

RegisterPacker::Packing RegisterPacker::pack(uint32_t line) {
  extend_lives(line);
  using Event = std::pair<uint32_t, uint32_t>;  // A step and a register.
  std::vector<Event> births;
  for (uint32_t reg = 0; reg < registers_.size(); ++reg) {
    if (registers_[reg].life.first != none) births.emplace_back(registers_[reg].life.first, reg);
  }
  std::ranges::sort(births);

  Packing packing{.place = std::vector<uint32_t>(registers_.size()), .pool_size = {}};
  std::priority_queue<Event, std::vector<Event>, std::greater<>> deaths;
  std::array<std::vector<uint32_t>, 3> vacant;  // The latest is taken first: it is still in the cache.
  const auto pool_of = [&](uint32_t reg) { return static_cast<size_t>(widths_[reg]); };
  for (const auto& [step, reg] : births) {
    for (; !deaths.empty() && deaths.top().first < step; deaths.pop()) {
      vacant[pool_of(deaths.top().second)].push_back(packing.place[deaths.top().second]);
    }
    std::vector<uint32_t>& places = vacant[pool_of(reg)];
    if (places.empty()) places.push_back(packing.pool_size[pool_of(reg)]++);
    packing.place[reg] = places.back();
    places.pop_back();
    deaths.emplace(registers_[reg].life.last, reg);
  }
  return packing;
}

}  // namespace opencudart::cpu::ptx
