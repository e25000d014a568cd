#include "cpu_driver/checkers/values/uninitialised.hpp"

#include <fmt/core.h>

#include <numeric>

#include "cpu_driver/checkers/addresses.hpp"
#include "cpu_driver/checkers/libraries.hpp"
#include "cpu_driver/checkers/values/memory_shadows.hpp"
#include "cpu_driver/checkers/values/register_shadows.hpp"
#include "cpu_driver/interpreter/block.hpp"

namespace opencudart::cpu::checkers {
namespace {

using Kind = ir::Effect::Kind;
using Note = MemoryShadows::Note;
using Bytes = std::array<uint8_t, 16>;

bool has_any(std::span<const uint8_t> bits) {
  return std::ranges::any_of(bits, [](uint8_t it) { return it != 0; });
}

class UninitialisedCheck final : public Observer {
 public:
  explicit UninitialisedCheck(Block& block) : memory_(block), left_(block.warps().size()) {}

  void starting() override {
    memory_.start_block();
    for (Left& left : left_) left.shadow = {};
  }
  void entered(Warp& warp) override { OpShadows::reset(warp.frame()); }
  void grew_frame(Warp& warp, uint32_t old_top) override { memory_.grow_frame(warp, old_top); }
  void allocated(Address address, uint64_t size) override { mark_undefined(address, address + size); }

  void running(Warp& warp, const Op& op, const OpFacts& facts) override {
    const Kind kind = facts.effect.kind;
    if (!warp.is_watched_closely && kind != Kind::undefined) return;
    OpShadows shadows{warp, op};
    if (kind == Kind::undefined) {
      Lanes<Wide> all;
      all.fill(~Wide{0});
      return shadows.set(0, all, 0, origin_for(warp, Origin::Kind::variable));
    }
    if (kind == Kind::branch || kind == Kind::call) {
      demand(warp, op.source_count != 0 ? shadows.of_source(0) : shadows.of_slot(facts.guard_slot),
             "it decides a branch");
      shadows.define_slot(facts.guard_slot);
    }
    kind == Kind::shuffle ? leave_for_shuffle(warp, op, shadows) : shadows.propagate(facts);
  }

  // A lane that is not there gives an undefined value, which is no mistake if it is thrown away.
  void meeting(Warp& warp, const Op& op, Mask present, const Word* members) override {
    if (warp.frame().routine->code->facts_of(op).effect.kind != Kind::shuffle) return;
    const Left& left = left_[warp.index()];
    OpShadows shadows{warp, op};
    shadows.define(1);
    if (left.shadow.lanes == 0 && (present & members[first_lane(present)]) == all_lanes)
      return shadows.define(0);

    const Lanes<Word> values = warp.words;
    std::iota(warp.words.begin(), warp.words.end(), 0);
    const Lanes<Wide> sources = shadows.run_on(op.inner, {});
    warp.words = values;
    Lanes<Wide> bits{};
    Mask computed = 0;
    uint16_t origin = left.shadow.origin;
    for (const unsigned lane : LanesOf{warp.active}) {
      const auto from = static_cast<unsigned>(sources[lane]);
      const bool is_absent = from != lane && !has_lane(present & members[lane], from);
      bits[lane] = is_absent ? ~Wide{0} : has_lane(left.shadow.lanes, from) ? left.bits[from] : 0;
      if (is_absent || has_lane(left.shadow.computed, from)) computed |= lane_bits<>[lane];
      if (is_absent && left.shadow.lanes == 0) origin = origin_for(warp, Origin::Kind::absent_lane, from);
    }
    shadows.set(0, bits, computed, origin);
  }

  void accessing(Warp& warp, const WarpAccess& access) override {
    OpShadows shadows{warp, access.op};
    demand(warp, shadows.of_source(0), "it is part of an address");
    switch (access.effect.kind) {
      case Kind::load: return load(warp, access, shadows);
      case Kind::store: return store(warp, access, shadows);
      default: return update(warp, access, shadows);
    }
  }

  void touching(Warp& warp, unsigned lane, Address address, uint64_t size, bool writes) override {
    if (writes) return memory_.write(warp, lane, address, size, nullptr, {});
    if (warp.frame().routine->code->facts_of(warp.current_op()).effect.kind != Kind::call ||
        size > sizeof(Bytes))
      return;
    Bytes bits{};
    const Note note = memory_.read(warp, lane, address, std::span{bits}.first(size));
    if (has_any(bits))
      report(warp, lane, "it is printed",
             note.origin != 0 ? note.origin : origin_for(warp, Origin::Kind::memory, address));
  }

  void copied(Warp& warp, unsigned lane, Address to, Address from, uint64_t size) override {
    if (size == 0 || has_lane(warp.straying, lane)) return;
    buffer_.resize(size);
    const Note note = memory_.read(warp, lane, from, buffer_);
    memory_.write(warp, lane, to, size, has_any(buffer_) ? buffer_.data() : nullptr, note);
  }

 private:
  // Where an undefined value came into a register.
  struct Origin {
    enum class Kind : uint8_t { memory, variable, absent_lane };

    Kind kind = Kind::memory;
    const Op* op = nullptr;
    uint64_t source = 0;  // An address or a lane, of the latest time.
  };

  // What a warp's lanes have left for a shuffle.
  struct Left {
    Shadow shadow;
    Lanes<Wide> bits;
  };

  uint16_t origin_for(const Warp& warp, Origin::Kind kind, uint64_t source = 0) {
    constexpr size_t most = 1 << 15;
    const Op* op = &users_op(warp.grid().code, warp.current_op(), warp.frame());
    const auto [entry, is_new] = origin_of_.try_emplace(op, origins_.size() % most);
    if (is_new && origins_.size() < most) origins_.emplace_back();
    origins_[entry->second] = {kind, op, source};
    return entry->second;
  }

  void leave_for_shuffle(const Warp& warp, const Op& op, const OpShadows& shadows) {
    Left& left = left_[warp.index()];
    const Shadow own = shadows.of_source(0);
    const Mask lanes = own.lanes & warp.active;
    for (const unsigned lane : LanesOf{lanes}) left.bits[lane] = shadows.bits(op.result_count, lane);
    left.shadow = {(left.shadow.lanes & ~warp.active) | lanes,
                   (left.shadow.computed & ~warp.active) | (own.computed & lanes),
                   lanes != 0 ? own.origin : left.shadow.origin};
  }

  void load(Warp& warp, const WarpAccess& access, OpShadows& shadows) {
    const size_t count = access.op.result_count;
    const size_t element = access.effect.size / count;
    const Mask suspects = memory_.suspects(warp, access);
    if (suspects == 0) {
      for (size_t row = 0; row < count; ++row) shadows.define(row);
      return;
    }
    std::array<Lanes<Wide>, 4> bits{};
    Mask computed = 0;
    uint16_t origin = 0;
    for (const unsigned lane : LanesOf{suspects}) {
      Bytes bytes{};
      const Note note =
          memory_.read(warp, lane, access.addresses[lane], std::span{bytes}.first(access.effect.size));
      if (bytes == Bytes{}) continue;
      for (size_t row = 0; row < count; ++row) std::memcpy(&bits[row][lane], &bytes[row * element], element);
      if (note.is_computed != 0) computed |= lane_bits<>[lane];
      if (origin == 0)
        origin =
            note.origin != 0 ? note.origin : origin_for(warp, Origin::Kind::memory, access.addresses[lane]);
    }
    for (size_t row = 0; row < count; ++row) shadows.set(row, bits[row], computed, origin);
  }

  void store(Warp& warp, const WarpAccess& access, const OpShadows& shadows) {
    const size_t count = access.op.source_count - 1;
    const size_t element = access.effect.size / count;
    Mask undefined = 0;
    for (size_t index = 1; index <= count; ++index) undefined |= shadows.of_source(index).lanes;
    memory_.define(warp, access, access.lanes & ~undefined);
    for (const unsigned lane : LanesOf{access.lanes & undefined}) {
      Bytes bytes{};
      Note note;
      for (size_t index = 1; index <= count; ++index) {
        const Wide bits = shadows.bits(index, lane) & (~Wide{0} >> (64 - 8 * element));
        std::memcpy(&bytes[(index - 1) * element], &bits, element);
        const Shadow source = shadows.of_source(index);
        if (bits != 0 && note.is_computed == 0) note = {source.origin, has_lane(source.computed, lane)};
      }
      const bool is_result = note.is_computed != 0 && !window::any_holds(access.addresses[lane]);
      if (is_result) report(warp, lane, "a result of it is stored", note.origin);
      memory_.write(warp, lane, access.addresses[lane], access.effect.size,
                    is_result ? nullptr : bytes.data(), note);
    }
  }

  // A narrow atomic works on a word whose other bytes may well be undefined.
  void update(Warp& warp, const WarpAccess& access, const OpShadows& shadows) {
    const ir::Update kind = access.effect.update;
    if (kind == ir::Update::other) demand(warp, shadows.of_source(1), "it is the operand of an atomic");
    for (const unsigned lane : LanesOf{kind == ir::Update::exchange || kind == ir::Update::bit_and
                                           ? 0
                                           : memory_.suspects(warp, access)}) {
      Bytes bytes{};
      const std::span own = std::span{bytes}.first(access.effect.size);
      memory_.read(warp, lane, access.addresses[lane], own);
      if (std::ranges::count(own, 0xff) != access.effect.size) continue;
      report(warp, lane, "an atomic updates it",
             origin_for(warp, Origin::Kind::memory, access.addresses[lane]));
      memory_.write(warp, lane, access.addresses[lane], own.size(), nullptr, {});
    }
    memory_.define(warp, access, access.lanes);
    for (size_t row = 0; row < access.op.result_count; ++row) shadows.define(row);
  }

  void demand(const Warp& warp, const Shadow& shadow, const char* use) {
    if (const Mask lanes = shadow.lanes & warp.active; lanes != 0) [[unlikely]]
      report(warp, first_lane(lanes), use, shadow.origin) += std::popcount(lanes) - 1;
  }

  findings::Count& report(const Warp& warp, unsigned lane, const char* use, uint16_t origin_index) {
    const Origin& origin = origins_[origin_index];
    findings::Count*& count = counts_[{&warp.current_op(), origin.op}];
    const bool is_of_global = origin.kind == Origin::Kind::memory && !window::any_holds(origin.source);
    if (count == nullptr && !is_of_global && computes_on_spare_items(warp.grid().code.routines[0].name))
      count = &excused_;
    if (count != nullptr) return ++*count, *count;

    const Code& code = warp.grid().code;
    const bool is_of_shuffle = origin.kind == Origin::Kind::absent_lane;
    std::vector<std::string> notes;
    if (origin.kind == Origin::Kind::variable) {
      notes = {"a local variable is read before anything is assigned to it"};
    } else if (is_of_shuffle) {
      notes = {fmt::format("the value comes from lane {}, which has exited or takes no part, at {}",
                           origin.source, place_of(code, *origin.op))};
    } else if (origin.op != nullptr) {
      notes = {"the value was read at " + place_of(code, *origin.op),
               fmt::format("that memory {}, and nothing has written it", whereabouts(warp, origin.source))};
    }
    notes.emplace_back(use);
    findings::Finding finding =
        describe(warp, lane, is_of_shuffle ? findings::Kind::sync : findings::Kind::uninitialised,
                 is_of_shuffle ? "shuffle from an absent lane" : "uninitialised value", notes);
    if (origin.op != nullptr && origin.kind != Origin::Kind::variable)
      finding.places.push_back(source_of(code, *origin.op));
    return *(count = &findings::report(finding));
  }

  findings::Count excused_ = 0;
  MemoryShadows memory_;
  std::vector<Left> left_;
  std::vector<Origin> origins_{1};  // The first stands for none.
  std::map<const Op*, uint16_t> origin_of_;
  std::vector<uint8_t> buffer_;
  std::map<std::pair<const Op*, const Op*>, findings::Count*> counts_;
};

}  // namespace

std::unique_ptr<Observer> make_uninitialised_check(Block& block) {
  return std::make_unique<UninitialisedCheck>(block);
}

}  // namespace opencudart::cpu::checkers
