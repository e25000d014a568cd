#include "cpu_driver/jit/lockstep.hpp"

#include "cpu_driver/jit/runner.hpp"

namespace opencudart::cpu::jit {
namespace {

using Reason = Exit::Reason;

// Then the worker looks for an interruption, or a fault elsewhere.
constexpr int most_rounds = 256;
// Then it hears that the block may be waiting for another. Any loop over volatile memory counts as polling.
constexpr uint32_t most_polls = 512;

const AffineRegisters none;
const Exit nowhere;

class Lockstep {
 public:
  explicit Lockstep(Runner& runner)
      : runner_(runner),
        block_(runner.block()),
        worker_(block_.worker()),
        code_(worker_.grid.code),
        warps_(block_.warps()) {}

  bool run() {
    if (!take_over()) return false;
    runner_.forget_stale_windows();
    runner_.context.polls = 0;
    // Blocks that may be waiting for one another take a round each.
    for (int round = worker_.resident_blocks == 1 ? most_rounds : 1;
         round > 0 && runner_.context.polls < most_polls; --round) {
      if (!run_round()) return false;
      if (running_ == 0) {
        block_.finish();
        return true;
      }
    }
    runner_.context.patience = Warp::turn_length;
    hand_back(0, nullptr);
    return true;
  }

 private:
  struct Place {
    Frame* frame;      // Null until the warp has begun.
    const Exit* from;  // Its affine registers' rows are stale. Null until the warp has run a region.
    uint32_t first_op;

    // Once the barrier, if it is at one, has opened.
    [[nodiscard]] uint32_t op() const {
      return from == nullptr ? first_op : from->op + (from->reason == Reason::barrier ? 1 : 0);
    }
    [[nodiscard]] const AffineRegisters& affine() const { return from != nullptr ? from->affine : none; }
  };

  bool take_over() {
    for (const Warp& warp : warps_) {
      if (warp.live == 0) continue;
      const std::optional<Group> group = warp.as_one_group();
      if (!group || (group->frame != nullptr && group->frame->depth != 0)) return false;
      const auto op = static_cast<uint32_t>(
          (group->frame != nullptr ? group->next - code_.ops.data() : code_.routines[0].entry));
      if (running_ == 0 && !look_up(op)) return false;
      places_[warp.index()] = {group->frame, nullptr, op};
      running_ |= Mask{1} << warp.index();
    }
    taken_ = running_;
    return true;
  }

  bool look_up(uint32_t op) {
    if (site_ != nullptr && site_->start.op == op) return true;
    Site* site = runner_.site_of_whole_warp(op);
    const CompiledRegion* region = site != nullptr ? site->region.load(std::memory_order_acquire) : nullptr;
    if (region == nullptr || region->run == nullptr ||
        site->samples_wanted.load(std::memory_order_relaxed) > 0)
      return false;
    site_ = site;
    region_ = region;
    fitting_ = &nowhere;
    return true;
  }

  [[gnu::noinline]] bool enter(Place& place) {
    if (!look_up(place.op())) return false;
    Conversion& conversion = runner_.conversion;
    conversion.plan(place.affine(), region_->affine);
    if (conversion.expanded.empty() && conversion.contracted.empty()) {
      fitting_ = place.from != nullptr ? place.from : &nowhere;
      return true;
    }
    if (FrameView{*place.frame, runner_.layout(), all_lanes}.convert(conversion)) return true;
    place = {place.frame, nullptr, place.op()};
    runner_.note_miss(*site_, std::nullopt);
    return false;
  }

  // False if the scheduler has had to take the block back. Warps nearly always follow one another, and those
  // that meet no barrier use one frame by turns.
  bool run_round() {
    Frame* spare = nullptr;
    for (const unsigned warp : LanesOf{running_}) {
      Place& place = places_[warp];
      runner_.context.patience = Warp::turn_length;
      const bool is_new = place.frame == nullptr;
      bool is_in = is_new ? look_up(place.first_op) : place.from == fitting_ || enter(place);
      if (is_new && is_in)
        place.frame =
            spare != nullptr ? std::exchange(spare, nullptr) : &worker_.frames.take(code_.routines[0]);
      const Exit* exit = nullptr;
      while (is_in) {
        place.from = exit = &runner_.run_region(*site_, *region_, warps_[warp], *place.frame);
        if (exit->reason != Reason::region_is_full) break;
        is_in = enter(place);
      }
      if (is_in && exit->reason == Reason::barrier) continue;
      if (spare != nullptr) worker_.frames.give_back(*std::exchange(spare, nullptr));
      if (!is_in || exit->reason != Reason::end) {
        hand_back(warp, is_in ? exit : nullptr);
        return false;
      }
      spare = place.frame;
      running_ &= ~(Mask{1} << warp);
    }
    if (spare != nullptr) worker_.frames.give_back(*spare);
    return true;
  }

  // The warps before `interrupted` are left at their barrier, and arrive there in the scheduler's round.
  void hand_back(unsigned interrupted, const Exit* exit) {
    for (const unsigned index : LanesOf{taken_}) {
      Warp& warp = warps_[index];
      const Place& place = places_[index];
      warp.drop_groups();
      if (!has_lane(running_, index)) {
        warp.live = 0;
        block_.retire(warp);
      } else if (place.frame != nullptr) {
        FrameView{*place.frame, runner_.layout(), all_lanes}.expand(place.affine());
        warp.place(*place.frame, &code_.ops[index < interrupted ? place.from->op : place.op()]);
        if (index == interrupted && exit != nullptr) runner_.follow(*exit, warp);
        warp.wait_for_turn(index == interrupted ? runner_.context.patience : Warp::turn_length);
      }
    }
    warps_[0].polls += runner_.context.polls;
  }

  Runner& runner_;
  Block& block_;
  Worker& worker_;
  const Code& code_;
  std::span<Warp> warps_;
  Mask taken_ = 0;  // A bit for each warp.
  Mask running_ = 0;
  Lanes<Place> places_;

  Site* site_ = nullptr;
  const CompiledRegion* region_ = nullptr;
  const Exit* fitting_ = &nowhere;  // It leads to that region, and leaves the registers as that wants them.
};

}  // namespace

bool run_in_lockstep(Runner& runner) { return Lockstep{runner}.run(); }

}  // namespace opencudart::cpu::jit
