// Packs a function's virtual registers, of which there may be tens of thousands, into the few that are live
// at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cpu_driver/ptx/passes/block_order.hpp"

namespace opencudart::cpu::ptx {

// Registers of 8 and 16 bits are words. A width has its own pool of places, since lanes that are switched off
// keep their part of a place, and the parts of different widths would overlap.
enum class Width : uint8_t { predicate, word, wide };

class RegisterPacker {
 public:
  struct Packing {
    std::vector<uint32_t> place;        // For each register, within its width's pool.
    std::array<uint32_t, 3> pool_size;  // For each width.
  };

  RegisterPacker(const FlowGraph& graph, std::span<const Width> widths);

  // Describe the blocks in their final order, and each step's reads before its writes. A write that some
  // lanes skip is also a read. Different registers of one step never share a place.
  void begin_block(uint32_t block);
  void begin_step();
  void read(uint32_t reg);
  void write(uint32_t reg);

  // Throws LoadError, which blames `line`, if the function is past the limits.
  [[nodiscard]] Packing pack(uint32_t line);

 private:
  static constexpr uint32_t none = UINT32_MAX;

  struct Span {
    uint32_t first = none;
    uint32_t last = 0;

    void include(uint32_t step);
  };
  struct Register {
    Span life;
    std::vector<uint32_t> written_in;    // Blocks.
    std::vector<uint32_t> inherited_in;  // Blocks that read it before they write it.
  };

  void extend_lives(uint32_t line);

  const FlowGraph& graph_;
  std::span<const Width> widths_;
  std::vector<Register> registers_;
  std::vector<Span> blocks_;
  FlowGraph predecessors_;
  uint32_t block_ = 0;
  uint32_t step_ = 0;
};

}  // namespace opencudart::cpu::ptx
