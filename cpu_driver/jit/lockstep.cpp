#include "cpu_driver/jit/lockstep.hpp"

#include "cpu_driver/jit/runner.hpp"

namespace opencudart::cpu::jit {
namespace {

using Reason = Exit::Reason;

// Then the worker looks for an interruption, or a fault elsewhere.
constexpr int most_rounds = 256;

const AffineRegisters none;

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
    for (int round = worker_.resident_blocks == 1 ? most_rounds : 1; round > 0 && runner_.context.polls == 0;
         --round) {
      for (const unsigned warp : LanesOf{running_}) {
        if (!take_turn(warp)) return false;
      }
      if (running_ == 0 && runner_.context.polls == 0) {
        block_.finish();
        return true;
      }
      for (const unsigned warp : LanesOf{running_}) ++places_[warp].op;
    }
    hand_back(warp_size, nullptr);
    return true;
  }

 private:
  struct Place {
    Frame* frame;  // Null until the warp has begun.
    uint32_t op;
    const AffineRegisters* affine;  // Those whose rows are stale.
  };

  bool take_over() {
    for (const Warp& warp : warps_) {
      if (warp.live == 0) continue;
      const std::optional<Group> group = warp.as_one_group();
      if (!group || (group->frame != nullptr && group->frame->depth != 0)) return false;
      const auto op = static_cast<uint32_t>(group->next - code_.ops.data());
      if (running_ == 0 && !look_up(op)) return false;
      places_[warp.index()] = {group->frame, op, &none};
      running_ |= Mask{1} << warp.index();
    }
    taken_ = running_;
    for (const unsigned warp : LanesOf{running_}) warps_[warp].drop_groups();
    return true;
  }

  // Warps nearly always follow one another.
  bool look_up(uint32_t op) {
    if (site_ != nullptr && site_->start.op == op) return true;
    Site* site = runner_.site_of_whole_warp(op);
    const CompiledRegion* region = site != nullptr ? site->region.load(std::memory_order_acquire) : nullptr;
    if (region == nullptr || region->run == nullptr ||
        site->samples_wanted.load(std::memory_order_relaxed) > 0)
      return false;
    site_ = site;
    region_ = region;
    fitting_ = region->affine.empty() ? &none : nullptr;
    return true;
  }

  bool enter(Place& place) {
    if (!look_up(place.op)) return false;
    if (place.frame == nullptr) place.frame = &worker_.frames.take(code_.routines[0]);
    if (place.affine == fitting_) return true;
    if (*place.affine == region_->affine) {
      fitting_ = place.affine;
      return true;
    }
    const AffineRegisters& present = *std::exchange(place.affine, &none);
    const bool fits = FrameView{*place.frame, runner_.layout(), all_lanes}.convert(present, region_->affine);
    if (!fits) runner_.note_miss(*site_, std::nullopt);
    return fits;
  }

  // False if the scheduler has had to take the block back.
  bool take_turn(unsigned warp) {
    Place& place = places_[warp];
    runner_.context.patience = Warp::turn_length;
    const Exit* exit = nullptr;
    do {
      if (!enter(place)) {
        hand_back(warp, nullptr);
        return false;
      }
      exit = &runner_.run_region(*site_, *region_, warps_[warp], *place.frame, all_lanes);
      place.op = exit->op;
      place.affine = &exit->affine;
    } while (exit->reason == Reason::region_is_full);

    if (exit->reason == Reason::end) {
      worker_.frames.give_back(*place.frame);
      running_ &= ~(Mask{1} << warp);
    } else if (exit->reason != Reason::barrier) {
      hand_back(warp, exit);
      return false;
    }
    return true;
  }

  // The warps before `interrupted` are left at their barrier, and arrive there in the scheduler's round.
  void hand_back(unsigned interrupted, const Exit* exit) {
    for (const unsigned index : LanesOf{taken_}) {
      Warp& warp = warps_[index];
      const auto [frame, op, affine] = places_[index];
      if (!has_lane(running_, index)) {
        warp.live = 0;
        block_.retire(warp);
      } else if (frame != nullptr) {
        FrameView{*frame, runner_.layout(), all_lanes}.expand(*affine);
        warp.place(*frame, &code_.ops[op]);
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
  const AffineRegisters* fitting_ = nullptr;  // They are known to be the region's.
};

}  // namespace

bool run_in_lockstep(Runner& runner) { return Lockstep{runner}.run(); }

}  // namespace opencudart::cpu::jit
