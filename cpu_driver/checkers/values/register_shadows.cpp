#include "cpu_driver/checkers/values/register_shadows.hpp"

namespace opencudart::cpu::checkers {
namespace {

using ir::Flow;

constexpr Wide every_bit = ~Wide{0};

// How many sources are data that the op only moves. It can then be run on their shadows.
size_t moved_sources(Flow flow) {
  return flow == Flow::copies || flow == Flow::moves_one    ? 1
         : flow == Flow::selects || flow == Flow::moves_two ? 2
                                                            : 0;
}

Wide read(const std::byte* row, Width width, unsigned lane) {
  if (width == Width::predicate) return has_lane(*reinterpret_cast<const Mask*>(row), lane) ? 1 : 0;
  return width == Width::wide ? reinterpret_cast<const Wide*>(row)[lane]
                              : reinterpret_cast<const Word*>(row)[lane];
}

void write(std::byte* row, Width width, unsigned lane, Wide value) {
  if (width == Width::wide) reinterpret_cast<Wide*>(row)[lane] = value;
  if (width == Width::word) reinterpret_cast<Word*>(row)[lane] = static_cast<Word>(value);
}

}  // namespace

void OpShadows::reset(const Frame& frame) {
  if (frame.shadow) std::ranges::fill(static_cast<FrameShadow*>(frame.shadow.get())->slots, Shadow{});
}

Wide OpShadows::value(size_t row, unsigned lane) const {
  return read(warp_.row<std::byte>(op_.rows[row]), facts_[row].width, lane);
}

Wide OpShadows::bits(size_t row, unsigned lane) const {
  if (!has_lane(of_row(row).lanes, lane)) return 0;
  return facts_[row].width == Width::predicate
             ? 1
             : read(frame_->bits.data() + op_.rows[row].offset, facts_[row].width, lane);
}

void OpShadows::set(size_t row, const Lanes<Wide>& bits, Mask computed, uint16_t origin) {
  const RowFacts& facts = facts_[row];
  const Wide meaningful = every_bit >> (64 - facts.bits);
  const Mask lanes = lanes_where(warp_.active, [&](unsigned lane) { return (bits[lane] & meaningful) != 0; });
  if (lanes == 0) return define(row);
  if (frame_ == nullptr) {
    const Routine& routine = *warp_.frame().routine;
    const auto made = std::make_shared<FrameShadow>(
        FrameShadow{std::vector<Shadow>(routine.register_slots), Buffer{routine.register_bytes}});
    warp_.frame().shadow = made;
    frame_ = made.get();
  }
  for (const unsigned lane : LanesOf{lanes})
    write(frame_->bits.data() + op_.rows[row].offset, facts.width, lane, bits[lane] & meaningful);
  Shadow& shadow = frame_->slots[facts.slot];
  shadow = {(shadow.lanes & ~warp_.active) | lanes, (shadow.computed & ~warp_.active) | (computed & lanes),
            origin};
  warp_.is_watched_closely = true;
}

Lanes<Wide> OpShadows::run_on(Handler handler, std::span<const Lanes<Wide>> sources) const {
  alignas(arch::cache_line_size) std::array<Lanes<Wide>, 4> bank{};
  const auto place = [&](size_t row) { return reinterpret_cast<std::byte*>(&bank[row]); };
  std::array<Row, 8> rows{};
  std::copy_n(op_.rows, op_.result_count + op_.source_count, rows.begin());
  for (size_t row = 0; row < op_.result_count + sources.size(); ++row)
    rows[row] = {static_cast<uint32_t>(row * sizeof bank[0]), Bank::observer};
  for (size_t row = op_.result_count; const Lanes<Wide>& source : sources) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      write(place(row), facts_[row].width, lane, source[lane]);
    ++row;
  }
  Op copy = op_;
  copy.rows = rows.data();
  warp_.set_observers_bank(place(0));
  handler(warp_, copy);
  Lanes<Wide> result;
  for (unsigned lane = 0; lane < warp_size; ++lane) result[lane] = read(place(0), facts_[0].width, lane);
  return result;
}

// A defined zero decides a bit of `and`, and a defined one a bit of `or`.
Wide OpShadows::combined(Flow flow, unsigned lane) const {
  const size_t first = op_.result_count;
  Wide any = 0;
  for (size_t row = first; row < first + op_.source_count; ++row) any |= bits(row, lane);
  const auto leaves_open = [&](size_t row) {
    return bits(row, lane) | (flow == Flow::bit_and ? value(row, lane) : ~value(row, lane));
  };
  switch (flow) {
    case Flow::bit_and:
    case Flow::bit_or: return any & leaves_open(first) & leaves_open(first + 1);
    case Flow::bit_xor:
    case Flow::copies: return any;
    case Flow::sum: return any | (0 - any);
    case Flow::halves: return ((any & 0xffff) != 0 ? 0xffff : 0) | (any >> 16 != 0 ? 0xffff'0000 : 0);
    default: return any != 0 ? every_bit : 0;
  }
}

void OpShadows::propagate(const OpFacts& facts) {
  Shadow all;
  Mask undefined_control = 0;
  const size_t moved = op_.result_count == 1 && facts_[0].width != Width::predicate &&
                               facts_[op_.source_count != 0 ? 1 : 0].width != Width::predicate
                           ? moved_sources(facts.flow)
                           : 0;
  for (size_t index = 0; index < op_.source_count && facts.flow != Flow::opaque; ++index) {
    const Shadow source = of_source(index);
    if ((source.lanes & warp_.active) == 0) continue;
    all = {all.lanes | source.lanes, all.computed | (source.computed & source.lanes), source.origin};
    if (index >= moved) undefined_control |= source.lanes;
  }
  if (all.lanes == 0) {
    for (size_t row = 0; row < op_.result_count; ++row) define(row);
    return;
  }

  Lanes<Wide> made{};
  if (moved != 0) {
    std::array<Lanes<Wide>, 2> data{};
    for (size_t index = 0; index < moved; ++index) {
      for (const unsigned lane : LanesOf{of_source(index).lanes & warp_.active})
        data[index][lane] = bits(1 + index, lane);
    }
    made = run_on(facts.is_guarded ? op_.inner : op_.run, std::span{data}.first(moved));
    for (const unsigned lane : LanesOf{undefined_control}) made[lane] = every_bit;
  } else {
    for (const unsigned lane : LanesOf{all.lanes & warp_.active}) made[lane] = combined(facts.flow, lane);
  }
  // Compilers pack a structure's members and its padding with these two.
  const bool only_packs =
      facts.flow == Flow::bit_and || facts.flow == Flow::bit_or || facts.flow == Flow::copies;
  for (size_t row = 0; row < op_.result_count; ++row)
    set(row, made, all.computed | (only_packs ? 0 : undefined_control), all.origin);
}

}  // namespace opencudart::cpu::checkers
