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
    for (int round = worker_.resident_clusters * worker_.grid.blocks_per_cluster == 1 ? most_rounds : 1;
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
    const uint32_t entry = code_.routines[0].entry;
    if (block_.has_new_warps()) {
      if (worker_.grid.threads_per_block % warp_size != 0) return false;
      std::fill_n(places_.begin(), warps_.size(), Place{nullptr, nullptr, entry});
      taken_ = running_ = all_lanes >> (warp_size - warps_.size());
      return look_up(entry);
    }
    for (const Warp& warp : warps_) {
      if (warp.live == 0) continue;
      const std::optional<Group> group = warp.as_one_group();
      if (!group || (group->frame != nullptr && group->frame->depth != 0)) return false;
      const auto op = group->frame != nullptr ? static_cast<uint32_t>(group->next - code_.ops.data()) : entry;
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
    const Conversion& conversion = runner_.conversion(place.affine(), region_->affine);
    if (conversion.is_empty()) {
      fitting_ = place.from != nullptr ? place.from : &nowhere;
      return true;
    }
    if (FrameView{*place.frame, runner_.layout(), all_lanes}.convert(conversion)) return true;
    place = {place.frame, nullptr, place.op()};
    runner_.note_miss(*site_, std::nullopt);
    return false;
  }

  // False if the scheduler has had to take the block back.
  bool run_round() {
    for (Mask left = running_; left != 0;) {
      const unsigned first = first_lane(left);
      Place& place = places_[first];
      runner_.context.patience = Warp::turn_length;
      const bool is_new = place.frame == nullptr;
      if (!(is_new ? look_up(place.first_op) : place.from == fitting_ || enter(place)))
        return hand_back(first, nullptr), false;
      const Mask before = left;
      const std::optional<unsigned> stray = is_new ? run_new_warps(left) : run_warps_alike(left);
      runner_.note_runs(*region_, std::popcount(before ^ left));
      if (stray && !finish_turn(*stray)) return false;
    }
    return true;
  }

  // Warps nearly always follow one another. So these two run the first that is left in the round, and then
  // the others, until one comes from elsewhere or needs more. They answer with the latter.

  // Those that meet no barrier use one frame by turns.
  std::optional<unsigned> run_new_warps(Mask& left) {
    const CompiledRegion& region = *region_;
    Frame* frame = nullptr;
    for (const unsigned warp : LanesOf{left}) {
      if (places_[warp].frame != nullptr) break;
      left &= left - 1;
      if (frame == nullptr) frame = &worker_.frames.take(code_.routines[0]);
      runner_.context.patience = Warp::turn_length;
      const Exit& exit = runner_.run_region(region, warps_[warp], *frame);
      if (exit.reason == Reason::end) {
        running_ ^= Mask{1} << warp;
        continue;
      }
      places_[warp] = {std::exchange(frame, nullptr), &exit, 0};
      if (exit.reason != Reason::barrier) return warp;
    }
    if (frame != nullptr) worker_.frames.give_back(*frame);
    return std::nullopt;
  }

  std::optional<unsigned> run_warps_alike(Mask& left) {
    const CompiledRegion& region = *region_;
    const Exit* const fitting = fitting_;
    for (unsigned warp = first_lane(left);;) {
      left &= left - 1;
      Place& place = places_[warp];
      place.from = &runner_.run_region(region, warps_[warp], *place.frame);
      if (place.from->reason != Reason::barrier && !has_ended(warp)) return warp;
      if (left == 0) return std::nullopt;
      warp = first_lane(left);
      if (places_[warp].from != fitting) return std::nullopt;
      runner_.context.patience = Warp::turn_length;
    }
  }

  bool has_ended(unsigned warp) {
    if (places_[warp].from->reason != Reason::end) return false;
    worker_.frames.give_back(*places_[warp].frame);
    running_ ^= Mask{1} << warp;
    return true;
  }

  // From region to region, up to a barrier or the end. False as for the round.
  [[gnu::noinline]] bool finish_turn(unsigned warp) {
    Place& place = places_[warp];
    while (place.from->reason == Reason::region_is_full) {
      if (!enter(place)) return hand_back(warp, nullptr), false;
      place.from = &runner_.run_region(*region_, warps_[warp], *place.frame);
      runner_.note_runs(*region_, 1);
    }
    if (place.from->reason == Reason::barrier || has_ended(warp)) return true;
    if (place.from->reason == Reason::wrong_guess) runner_.note_miss(*site_, place.from->op);
    hand_back(warp, place.from);
    return false;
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
