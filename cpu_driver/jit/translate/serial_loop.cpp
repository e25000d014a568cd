#include "cpu_driver/jit/translate/serial_loop.hpp"

#include <algorithm>
#include <cstddef>

#include "cpu_driver/interpreter/instructions/control.hpp"

namespace opencudart::cpu::jit {
namespace {

bool is_scalar_for_one_lane(const Code& code, uint32_t op) {
  const Op& it = code.ops[op];
  for (int index = 0; index < it.source_count; ++index) {
    if (it.source(index).bank == Bank::warp) return false;
  }
  const Opcode opcode = code.op_facts[op].primitive.opcode;
  if (opcode != Opcode::load) return opcode >= Opcode::nothing && opcode <= Opcode::unordered;
  return is_translatable(it.detail.as<Access>());
}

// Loads from one pointer, as an unrolled loop has, all make the same check, which LLVM then makes once.
std::map<uint32_t, Step::Span> spans_of_loads(const Code& code, uint32_t begin, uint32_t end) {
  std::map<uint32_t, uint32_t> writers;  // The latest of each slot.
  std::map<std::array<uint32_t, 5>, std::vector<uint32_t>> groups;
  for (uint32_t op = begin; op < end; ++op) {
    const Op& it = code.ops[op];
    const RowFacts* rows = code.rows_of(it);
    if (code.op_facts[op].primitive.opcode == Opcode::load) {
      const auto access = it.detail.as<Access>();
      const uint32_t slot = rows[it.result_count].slot;
      const bool is_alone = slot == 0 || code.op_facts[op].is_guarded || access.offset % access.size != 0;
      groups[{is_alone ? op + 1 : 0, slot, writers[slot], static_cast<uint32_t>(access.space), access.size}]
          .push_back(op);
    }
    for (int index = 0; index < it.result_count; ++index) writers[rows[index].slot] = op + 1;
  }
  std::map<uint32_t, Step::Span> spans;
  const auto offset_of = [&](uint32_t op) { return code.ops[op].detail.as<Access>().offset; };
  for (const auto& [key, loads] : groups) {
    const auto [lowest, highest] = std::ranges::minmax(loads, {}, offset_of);
    for (const uint32_t op : loads) spans[op] = {loads[0], offset_of(lowest), offset_of(highest)};
  }
  return spans;
}

class SerialLoop {
 public:
  SerialLoop(const Step::Surroundings& around, uint32_t branch)
      : around_(around),
        b_(around.builder),
        registers_(around.registers),
        flow_(around.flow),
        begin_(target_of_branch(flow_.code, branch)),
        branch_(branch),
        abandoned_(b_.new_block()) {
    for (uint32_t op = begin_; op <= branch; ++op) {
      const Op& it = flow_.code.ops[op];
      for (int index = 0; index < it.result_count + it.source_count; ++index)
        cells_[flow_.code.rows_of(it)[index].slot].is_written |= index < it.result_count;
      cells_.try_emplace(flow_.code.op_facts[op].guard_slot);
    }
    cells_.erase(0);
  }

  bool translate(std::vector<Shape>& later) {
    around_.give_up_guess(abandoned_);
    preamble_ = b_.new_block();
    std::tie(attempts_, attempts_phi_) = b_.phi(preamble_, i32);
    b_.add_incoming(attempts_phi_, constant(i32, 0), b_.block());
    b_.jump(preamble_);
    const Builder::Block start = b_.new_block();
    b_.continue_in(start);
    spill();
    const State before = registers_.state;
    const Term lanes = registers_.running().terms[0];
    patience_ = b_.field(i32, offsetof(Context, patience));

    const Builder::Block next_lane = b_.new_block();
    const auto [left, left_phi] = b_.phi(next_lane, i32);
    const auto [most_turns, most_turns_phi] = b_.phi(next_lane, i32);
    b_.add_incoming(left_phi, lanes, b_.block());
    b_.add_incoming(most_turns_phi, constant(i32, 0), b_.block());
    b_.jump(next_lane);
    b_.continue_in(next_lane);
    const Builder::Block has_lane = b_.new_block();
    const Builder::Block after = b_.new_block();
    b_.branch(b_.compare("ne", left, 0), has_lane, after);

    b_.continue_in(has_lane);
    const Term lane = b_.resize(b_.intrinsic("cttz", {left, constant(i1, 1)}), 64);
    take_lane(lane);
    const auto [turns, fits] = translate_loop(later);
    give_lane(lane);
    b_.add_incoming(left_phi, b_.binary("and", left, b_.binary("sub", left, 1)), b_.block());
    b_.add_incoming(most_turns_phi, b_.intrinsic("umax", {most_turns, turns}), b_.block());
    b_.jump(next_lane);

    b_.continue_in(preamble_);
    b_.jump(start);

    // The warp would have gone round as often as its slowest lane.
    b_.continue_in(after);
    b_.set_field(offsetof(Context, patience), b_.binary("sub", patience_, most_turns));
    registers_.state = before;
    collect();
    return fits;
  }

 private:
  // Where a register's lanes are while they take their turns. A predicate has a word for each.
  struct Cells {
    bool is_written = false;
    bool is_spilled = false;
    Term row;
  };

  [[nodiscard]] Width width_of(uint32_t slot) const { return flow_.slot(slot).width; }
  [[nodiscard]] bool is_result(uint32_t slot) const {
    return cells_.at(slot).is_written && flow_.live_at(branch_ + 1).contains(slot);
  }
  Term cell(uint32_t slot, Term lane) {
    return b_.offset(cells_[slot].row, b_.binary("mul", lane, type_of(width_of(slot)).bits / 8));
  }

  void spill() {
    unsigned rows = 0;
    for (auto& [slot, cells] : cells_) {
      cells.is_spilled =
          flow_.live_at(begin_).contains(slot) && registers_.state[slot].form != Shape::Form::uniform;
      if (cells.is_spilled || is_result(slot)) cells.row = b_.scratch(rows++);
      if (!cells.is_spilled) continue;
      const Term all = b_.reshaped(registers_.read(slot), {Shape::Form::varying}).terms[0];
      b_.store(width_of(slot) == Width::predicate ? b_.resize(b_.lanes_of(all), 32, true) : all, cells.row);
    }
  }

  void take_lane(Term lane) {
    registers_.running() = uniform(Width::predicate, constant(i32, -1));
    for (const auto& [slot, cells] : cells_) {
      if (cells.is_spilled)
        registers_.state[slot] = uniform(width_of(slot), b_.load(type_of(width_of(slot)), cell(slot, lane)));
    }
    registers_.keep_only(flow_.live_at(begin_));
  }

  // Returns how often the lane went back, and whether the loop's shapes held.
  std::pair<Term, bool> translate_loop(std::vector<Shape>& later) {
    const Builder::Block entry = b_.block();
    const Join loop = registers_.start_loop({registers_.edge()}, later);
    const auto [turns, turns_phi] = b_.phi(loop.block, i32);
    b_.add_incoming(turns_phi, constant(i32, 0), entry);

    const SlotSet none{flow_.routine.register_slots};
    const auto abandon = [&](Builder::Block block) {
      const Builder::Block usual = b_.block();
      b_.continue_in(block);
      b_.jump(abandoned_);
      b_.continue_in(usual);
    };
    const Step::Serial serial{preamble_, spans_of_loads(flow_.code, begin_, branch_),
                              std::bind_front(&SerialLoop::move_window, this)};
    const Step::Surroundings alone{b_,      registers_, flow_,  around_.windows, around_.thrown,
                                   abandon, none,       &serial};
    for (uint32_t op = begin_; op < branch_; ++op) Step{alone, op}.translate();

    const Builder::Block again = b_.new_block();
    Edge done{b_.new_block(), registers_.state};
    b_.branch(b_.compare("ne", read_guard(b_, registers_, flow_.code, branch_).terms[0], 0), again,
              done.block);
    b_.continue_in(again);
    const Term more_turns = b_.binary("add", turns, 1);
    abandon(b_.expect(b_.compare("slt", more_turns, patience_)));
    b_.add_incoming(turns_phi, more_turns, b_.block());
    registers_.keep_only(flow_.live_at(begin_));
    const bool fits = registers_.close_loop(loop, later);
    registers_.join({std::move(done)});
    return {turns, fits};
  }

  // All lanes then start again, unless that has happened more often than the loop has ops.
  void move_window(uint32_t op, Term address) {
    const Term fits = b_.call(i1.integer(8), b_.field(ptr, offsetof(Context, move_window), true),
                              {Builder::context, constant(i32, op), address});
    b_.add_incoming(attempts_phi_, b_.binary("add", attempts_, 1), b_.block());
    b_.branch(b_.binary("and", b_.compare("ne", fits, 0), b_.compare("ult", attempts_, branch_ - begin_)),
              preamble_, abandoned_);
  }

  void give_lane(Term lane) {
    for (const auto& [slot, cells] : cells_) {
      if (is_result(slot))
        b_.store(b_.reshaped(registers_.read(slot), {Shape::Form::uniform}).terms[0], cell(slot, lane));
    }
  }

  void collect() {
    for (const auto& [slot, cells] : cells_) {
      if (!is_result(slot)) continue;
      const Width width = width_of(slot);
      const Term all = b_.freeze(b_.load(type_of(width).with_lanes(warp_size), cells.row));
      const WarpValue value =
          varying(width, width == Width::predicate ? b_.mask_of(b_.compare("ne", all, 0)) : all);
      registers_.state[slot] = around_.live_for_others.contains(slot)
                                   ? b_.choose(registers_.running(), value, registers_.read(slot))
                                   : value;
    }
  }

  const Step::Surroundings& around_;
  WarpBuilder& b_;
  RegisterFile& registers_;
  const RoutineFlow& flow_;
  const uint32_t begin_;
  const uint32_t branch_;
  const Builder::Block abandoned_;
  std::map<uint32_t, Cells> cells_;  // By slot.
  Builder::Block preamble_ = 0;
  Term attempts_;
  Builder::Phi attempts_phi_;
  Term patience_;
};

}  // namespace

bool can_run_serially(const RoutineFlow& flow, uint32_t branch) {
  const Op& op = flow.code.ops[branch];
  const auto [distance, cost, kind] = op.detail.as<Jump>();
  if (distance >= 0 || cost != 1 || kind == Loop::polls || op.guard.bank != Bank::registers) return false;
  for (uint32_t inner = branch + distance; inner < branch; ++inner) {
    if (flow.is_jumped_to(inner + 1) || !is_scalar_for_one_lane(flow.code, inner)) return false;
  }
  return true;
}

bool translate_serially(const Step::Surroundings& around, uint32_t branch, std::vector<Shape>& later) {
  return SerialLoop{around, branch}.translate(later);
}

}  // namespace opencudart::cpu::jit
