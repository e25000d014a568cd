// Instructions in which the lanes of a warp exchange values.
//
// The lanes may be at different instructions. So each has two halves: a lane first leaves its value in the
// warp, and collects its result once all its members have left theirs. The mask of members is the op's last
// source.
#include <algorithm>

#include "cpu_driver/interpreter/instructions/lanewise.hpp"

namespace opencudart::cpu {
namespace {

Row members_row(const Op& op) { return op.source(op.source_count - 1); }

template <typename T>
Lanes<T>& left_values(Warp& warp) {
  if constexpr (std::is_same_v<T, Word>) {
    return warp.words;
  } else {
    return warp.wides;
  }
}

template <typename T>
void leave_value(Warp& warp, const Op& op) {
  const T* values = warp.row<T>(op.source());
  // What the rows hold for lanes that have exited depends on the engine.
  if (warp.active == all_lanes) {
    std::memcpy(left_values<T>(warp).data(), values, sizeof(Lanes<T>));
  } else {
    blend(left_values<T>(warp).data(), values, warp.active);
  }
  warp.meet(op, members_row(op));
}

void leave_vote(Warp& warp, const Op& op) {
  warp.votes = (warp.votes & ~warp.active) | (warp.predicate(op.source()) & warp.active);
  warp.meet(op, members_row(op));
}

void leave_nothing(Warp& warp, const Op& op) { warp.meet(op, members_row(op)); }

// Each lane's members, without those that have exited.
class Members {
 public:
  Members(const Warp& warp, const Op& op) : masks_(warp, members_row(op)), live_(warp.live) {}
  Mask operator[](unsigned lane) const { return masks_[lane] & live_; }

 private:
  Input<Word> masks_;
  Mask live_;
};

enum class Shuffle : uint8_t { up, down, bfly, idx };

template <Shuffle mode>
void shuffle(Warp& warp, const Op& op) {
  const Input<Word> b{warp, op.source(1)};
  const Input<Word> c{warp, op.source(2)};
  Lanes<int32_t> from;
  Mask in_range = 0;
  for (int32_t lane = 0; lane < int32_t{warp_size}; ++lane) {
    const auto operand = static_cast<int32_t>(b[lane] & 31);
    const auto segment = static_cast<int32_t>((c[lane] >> 8) & 31);
    const int32_t bound = (lane & segment) | (static_cast<int32_t>(c[lane] & 31) & ~segment);
    const int32_t other = mode == Shuffle::up     ? lane - operand
                          : mode == Shuffle::down ? lane + operand
                          : mode == Shuffle::bfly ? lane ^ operand
                                                  : (lane & segment) | (operand & ~segment);
    const bool valid = mode == Shuffle::up ? other >= bound : other <= bound;
    from[lane] = valid ? other : lane;
    in_range |= lane_bits<>[lane] & (valid ? all_lanes : 0);
  }
  write_lanes<Word>(warp, op.result(0), [&](unsigned lane) { return warp.words[from[lane]]; });
  warp.set_predicate(op.result(1), in_range);
}

enum class Vote : uint8_t { all, any, uni, ballot };

template <Vote mode>
void vote(Warp& warp, const Op& op) {
  const Members members{warp, op};
  const Mask votes = warp.votes;
  write_lanes<std::conditional_t<mode == Vote::ballot, Word, bool>>(warp, op.result(), [&](unsigned lane) {
    const Mask ayes = votes & members[lane];
    if constexpr (mode == Vote::all) return ayes == members[lane];
    if constexpr (mode == Vote::any) return ayes != 0;
    if constexpr (mode == Vote::uni) return (ayes == 0) | (ayes == members[lane]);
    if constexpr (mode == Vote::ballot) return ayes;
  });
}

// The detail says whether all members must match.
template <typename T>
void match(Warp& warp, const Op& op) {
  const Members members{warp, op};
  const Lanes<T>& values = left_values<T>(warp);
  Mask unanimous = 0;
  write_active_lanes<Word>(warp, op.result(0), [&](unsigned lane) {
    T equal = 0;
    for (unsigned other = 0; other < warp_size; ++other) {
      equal |= lane_bits<T>[other] & (values[other] == values[lane] ? ~T{0} : 0);
    }
    const Mask peers = equal & members[lane];
    if (peers == members[lane]) unanimous |= lane_bits<>[lane];
    return op.detail.as<bool>() && peers != members[lane] ? 0 : peers;
  });
  warp.set_predicate(op.result(1), unanimous);
}

using Fold = Word (*)(Word, Word);

template <typename T, typename Function>
Word fold(Word a, Word b) {
  return Function{}(static_cast<T>(a), static_cast<T>(b));
}

void reduce(Warp& warp, const Op& op) {
  const Members members{warp, op};
  Mask folded = 0;
  Word total = 0;
  write_active_lanes<Word>(warp, op.result(), [&](unsigned lane) {
    if (members[lane] != folded && members[lane] != 0) {
      folded = members[lane];
      total = warp.words[first_lane(folded)];
      for (const unsigned other : LanesOf{folded & (folded - 1)})
        total = op.detail.as<Fold>()(total, warp.words[other]);
    }
    return total;
  });
}

void elect(Warp& warp, const Op& op) {
  const Members members{warp, op};
  warp.set_predicate(op.result(1), lanes_where(warp.active, [&](unsigned lane) {
                       return first_lane(members[lane]) == lane;
                     }));
  write_active_lanes<Word>(warp, op.result(0), [&](unsigned lane) { return first_lane(members[lane]); });
}

void read_active_mask(Warp& warp, const Op& op) {
  write_active_lanes<Word>(warp, op.result(), [&](unsigned) { return warp.active; });
}

// Before Volta, the members were whichever lanes ran together.
Value lanes_present(Decoder& d) {
  if (d.module().target.capability >= 70 && d.module().version >= 64)
    d.reject("it needs .sync from sm_70 on");
  const Value lanes = d.temporary(Width::word);
  d.emit("active_mask", read_active_mask, {lanes}, {});
  return lanes;
}

void emit_meeting(Decoder& d, Handler leave, Handler collect, Values results, Values sources,
                  Detail detail = {}) {
  sources.push_back(d.has("sync") ? d.source(results.empty() ? 0 : sources.size() + 1, Width::word)
                                  : lanes_present(d));
  const size_t which = d.which({"bar", "shfl", "vote", "match", "redux", "elect"});
  const char* name = std::array{"lane_barrier", "shuffle", "vote", "match", "reduce_lanes", "elect"}[which];
  ir::Instruction& step = d.emit(name, leave, std::move(results), std::move(sources), detail);
  step.inner = collect;
  step.role = ir::Role::schedules;
  step.flow = Flow::opaque;
  using enum ir::Effect::Kind;
  step.effect.kind = d.is("bar") ? lane_barrier : d.is("shfl") ? shuffle : lane_exchange;
}

void decode_shuffle(Decoder& d) {
  using enum Shuffle;
  const std::array modes{arch::vectorised<shuffle<up>>(), arch::vectorised<shuffle<down>>(),
                         arch::vectorised<shuffle<bfly>>(), arch::vectorised<shuffle<idx>>()};
  emit_meeting(d, arch::vectorised<leave_value<Word>>(), modes[d.which({"up", "down", "bfly", "idx"})],
               {d.result(0, Width::word), d.second_result()},
               {d.source(1, Width::word), d.source(2, Width::word), d.source(3, Width::word)});
  d.latest().primitive.opcode =
      std::array{Opcode::shuffle_up, Opcode::shuffle_down, Opcode::shuffle_butterfly,
                 Opcode::shuffle_index}[d.which({"up", "down", "bfly", "idx"})];
}

void decode_vote(Decoder& d) {
  using enum Vote;
  const std::array modes{arch::vectorised<vote<all>>(), arch::vectorised<vote<any>>(),
                         arch::vectorised<vote<uni>>(), arch::vectorised<vote<ballot>>()};
  emit_meeting(d, leave_vote, modes[d.which({"all", "any", "uni", "ballot"})],
               {d.result(0, width_of(d.type()))}, {d.source(1, Width::predicate)});
  d.latest().primitive.opcode = std::array{Opcode::vote_all, Opcode::vote_any, Opcode::none,
                                           Opcode::ballot}[d.which({"all", "any", "uni", "ballot"})];
}

void decode_match(Decoder& d) {
  for_width(d.type(), [&]<typename T>(T) {
    emit_meeting(d, leave_value<T>, arch::vectorised<match<T>>(),
                 {d.result(0, Width::word), d.second_result()}, {d.source(1, width_for<T>)}, d.has("all"));
  });
}

void decode_reduce(Decoder& d) {
  using Least = decltype(std::ranges::min);
  using Greatest = decltype(std::ranges::max);
  const bool is_signed = d.type().is_signed();
  const std::array<Fold, 6> folds{fold<Word, std::plus<>>,
                                  fold<Word, std::bit_and<>>,
                                  fold<Word, std::bit_or<>>,
                                  fold<Word, std::bit_xor<>>,
                                  is_signed ? fold<int32_t, Least> : fold<Word, Least>,
                                  is_signed ? fold<int32_t, Greatest> : fold<Word, Greatest>};
  emit_meeting(d, leave_value<Word>, reduce, {d.result(0, Width::word)}, {d.source(1, Width::word)},
               folds[d.which({"add", "and", "or", "xor", "min", "max"})]);
}

}  // namespace

void add_warp_forms(FormTable& table) {
  table.add("shfl sync up|down|bfly|idx b32", decode_shuffle);
  table.add("vote sync all|any|uni pred", decode_vote);
  table.add("vote sync ballot b32", decode_vote);
  table.add("shfl up|down|bfly|idx b32", decode_shuffle);
  table.add("vote all|any|uni pred", decode_vote);
  table.add("vote ballot b32", decode_vote);
  table.add("match sync any|all b32|b64", decode_match);
  table.add("redux sync add|min|max u32|s32", decode_reduce);
  table.add("redux sync and|or|xor b32", decode_reduce);
  table.add("elect sync", [](Decoder& d) {
    emit_meeting(d, leave_nothing, elect, {d.result(0, Width::word), d.second_result()}, {});
  });
  table.add("bar warp sync", [](Decoder& d) {
    emit_meeting(d, leave_nothing, [](Warp&, const Op&) {}, {}, {});
    d.latest().primitive.opcode = Opcode::nothing;
  });
  table.add("activemask b32",
            [](Decoder& d) { d.emit("active_mask", read_active_mask, {d.result(0, Width::word)}, {}); });
}

}  // namespace opencudart::cpu
