// The values of a frame's registers at one point of a region's code, and how such states meet.
#pragma once

#include "cpu_driver/jit/translate/routine_flow.hpp"
#include "cpu_driver/jit/translate/warp_value.hpp"

namespace opencudart::cpu::jit {

// For each slot, and then the masks of an `if`: the lanes that run, and those that wait at each join.
using State = std::vector<WarpValue>;

// A block that has yet to be ended.
struct Edge {
  Builder::Block block;
  State state;
};

// A block that edges lead to.
struct Join {
  Builder::Block block = 0;
  State state;
  std::vector<std::array<std::optional<Builder::Phi>, most_runs>> phis;
};

class RegisterFile {
 public:
  RegisterFile(WarpBuilder& builder, const RoutineFlow& flow, const Assumptions& assumed);

  WarpValue read(Row row, const RowFacts& facts);
  WarpValue read(uint32_t slot) { return loaded(slot, state[slot]); }
  WarpValue from_row(uint32_t slot);
  // Makes the row current, for the region's lanes.
  void write_row(uint32_t slot);

  WarpValue& running() { return state[flow_.routine.register_slots]; }
  WarpValue& waiting(size_t join) { return state[flow_.routine.register_slots + 1 + join]; }
  [[nodiscard]] const WarpValue& all_running() const { return entering_; }

  void keep_only(const SlotSet& live);

  // Leaves each live register in the frame, and returns those that are there as bases.
  AffineRegisters save();

  [[nodiscard]] Edge edge() const { return {builder_.block(), state}; }
  // Ends the edges' blocks and goes on where they meet.
  void join(std::vector<Edge> edges);
  // The same for a loop's start, whose later edges bring values of up to these shapes.
  Join start_loop(std::vector<Edge> edges, const std::vector<Shape>& later);
  // Ends the current block. False, with `later` widened, if the loop cannot hold what it brings.
  bool close_loop(const Join& loop, std::vector<Shape>& later);

  State state;

 private:
  WarpValue loaded(uint32_t slot, const WarpValue& value) {
    return value.form == Shape::Form::in_row ? from_row(slot) : value;
  }
  WarpValue invariant(Row row, Width width);
  Term row_of(uint32_t slot) { return builder_.offset(Builder::registers, flow_.slot(slot).row); }
  Term base_of(uint32_t slot, unsigned run);
  Join make_join(std::vector<Edge> edges, const std::vector<Shape>* later);
  void connect(const Join& join, const State& from);

  WarpBuilder& builder_;
  const RoutineFlow& flow_;
  const Layout layout_;
  WarpValue entering_;
};

}  // namespace opencudart::cpu::jit
