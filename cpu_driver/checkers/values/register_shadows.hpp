// Which bits of a warp's registers are undefined, and how an op passes that on.
#pragma once

#include "cpu_driver/interpreter/warp.hpp"

namespace opencudart::cpu::checkers {

// Of one row.
struct Shadow {
  Mask lanes = 0;  // Those with any undefined bit.
  Mask computed =
      0;  // Those of them that have gone through arithmetic, and are not padding on its way somewhere.
  uint16_t origin = 0;
};

// A view of the shadows of the rows of the op that a warp is at.
class OpShadows {
 public:
  OpShadows(Warp& warp, const Op& op);

  // A new call's registers are all defined.
  static void reset(const Frame& frame);

  // Rows are numbered as in the op: results first.
  [[nodiscard]] Shadow of_row(size_t row) const { return of_slot(facts_[row].slot); }
  [[nodiscard]] Shadow of_source(size_t index) const { return of_row(op_.result_count + index); }
  [[nodiscard]] Shadow of_slot(uint32_t slot) const {
    return frame_ != nullptr ? frame_->slots[slot] : Shadow{};
  }
  [[nodiscard]] Wide bits(size_t row, unsigned lane) const;

  // For the active lanes. The warp is watched closely from its first undefined bit on.
  void set(size_t row, const Lanes<Wide>& bits, Mask computed, uint16_t origin);
  void define(size_t row) const { define_slot(facts_[row].slot); }
  void define_slot(uint32_t slot) const {
    if (frame_ != nullptr) frame_->slots[slot].lanes &= ~warp_.active;
  }

  // From the sources to the results, before the op runs.
  void propagate(const OpFacts& facts);

  // Runs `handler` with other values for the first sources, and gives its first result. The registers are
  // left alone.
  Lanes<Wide> run_on(Handler handler, std::span<const Lanes<Wide>> sources) const;

 private:
  struct FrameShadow {
    std::vector<Shadow> slots;
    Buffer bits;  // Laid out as the registers. Only the lanes of a row's shadow mean anything.
  };

  [[nodiscard]] Wide value(size_t row, unsigned lane) const;
  [[nodiscard]] Wide combined(ir::Flow flow, unsigned lane) const;

  Warp& warp_;
  const Op& op_;
  const RowFacts* facts_;
  FrameShadow* frame_;  // Null while it has had no undefined bit.
};

inline OpShadows::OpShadows(Warp& warp, const Op& op)
    : warp_(warp),
      op_(op),
      facts_(warp.frame().routine->code->rows_of(op)),
      frame_(static_cast<FrameShadow*>(warp.frame().shadow.get())) {}

}  // namespace opencudart::cpu::checkers
