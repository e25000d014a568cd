#include "cpu_driver/checkers/races/race_detector.hpp"

#include "cpu_driver/checkers/races/access_history.hpp"
#include "cpu_driver/checkers/races/barriers.hpp"
#include "cpu_driver/checkers/races/flags.hpp"

namespace opencudart::cpu::checkers {
namespace {

using Kind = ir::Effect::Kind;

// A step is one warp's access, or one piece of a matrix or a copy, and takes about a fifth of a microsecond.
constexpr uint64_t sampled_steps = 30'000;
constexpr uint64_t sampled_blocks = 2;

class RaceDetector final : public Observer {
 public:
  RaceDetector(Block& block, RunningTask* task)
      : block_(block),
        grid_(block.worker().grid),
        task_(task),
        order_(grid_.warps_per_block, task != nullptr ? task->activity() : nullptr),
        flags_(block, order_, pages_, task),
        history_(block, task, pages_, order_, flags_),
        barriers_(block, order_, history_.shared_cells()) {
    if (task == nullptr) grid_.code.observed_steps += history_.shared_cells().size() / 32;
  }

  void starting() override {
    const Extent& index = block_.index();
    const Extent& size = grid_.launch.grid;
    ++blocks_;
    order_.start(task_ != nullptr
                     ? task_->activity()->first + index[0] + size[0] * (index[1] + size[1] * index[2])
                     : blocks_);
    history_.start();
    flags_.start();
    barriers_.start();
  }

  void finished() override {
    if (order_.is_out_of_time())
      findings::note_unchecked(
          "Races went unchecked in a block after its first 4 million barriers and fences.");
  }

  [[nodiscard]] bool has_seen_enough() const override {
    return task_ == nullptr && (blocks_ > sampled_blocks || grid_.code.observed_steps > sampled_steps);
  }

  void running(Warp& warp, const Op& /*op*/, const OpFacts& facts) override {
    const ir::Effect& effect = facts.effect;
    switch (effect.kind) {
      case Kind::fence: return flags_.fence(warp, effect);
      case Kind::commit_copies: return barriers_.commit_copies(warp, effect.is_bulk);
      case Kind::await_copies: return barriers_.await_copies(warp, effect.is_bulk, effect.count);
      case Kind::cluster_arrival: return barriers_.arrive_at_cluster(warp);
      case Kind::cluster_wait: return barriers_.pass_cluster(warp);
      default: return;
    }
  }

  void meeting(Warp& warp, const Op& /*op*/, Mask present, const Word* members) override {
    const Kind kind = kind_of_current_op(warp);
    flags_.note_barrier(warp.index());
    for (Mask left = present; left != 0;) {
      const Mask group = (members[first_lane(left)] & present) | lane_bits<>[first_lane(left)];
      order_.meet(warp.index(), group, warp.live, kind == Kind::lane_barrier || kind == Kind::matrix_access);
      left &= ~group;
    }
  }

  void arriving(Warp& warp, const Arrival& arrival) override {
    flags_.note_barrier(warp.index());
    barriers_.arrive(warp, arrival);
  }
  void opening(unsigned barrier, Mask waiting) override { barriers_.open(barrier, waiting); }
  void opening_cluster_barrier() override { barriers_.open_cluster(); }
  void updating_mbarrier(Warp& warp, unsigned lane, Address object, bool phase) override {
    barriers_.update_object(warp, lane, object, phase, kind_of_current_op(warp));
  }
  void passed_mbarrier(Warp& warp, unsigned lane, Address object, bool phase) override {
    barriers_.pass_object(warp, lane, object, phase);
  }

  void allocated(Address address, uint64_t size) override {
    if (task_ != nullptr) forget_range(address, address + size);
  }

  void accessing(Warp& warp, const WarpAccess& access) override {
    const ir::Effect& effect = access.effect;
    if (effect.space == ptx::Space::local || effect.space == ptx::Space::parameter || !is_looking()) return;
    if (task_ != nullptr || effect.space != ptx::Space::global) history_.check(warp, access);
    if (effect.order == ir::Order::weak || !effect.writes()) return;
    for (const unsigned lane :
         LanesOf{access.lanes & (ir::releases(effect.order) ? all_lanes : flags_.involved(warp.index()))}) {
      if (const std::optional<Race> hidden = flags_.publish(warp, access, lane))
        history_.report(warp, *hidden);
    }
  }

  void accessed(Warp& warp, const WarpAccess& access) override {
    const ir::Effect& effect = access.effect;
    if (effect.kind == Kind::store || (effect.use == ir::Use::none && !ir::acquires(effect.order)) ||
        !is_looking())
      return;
    if (task_ != nullptr && effect.use == ir::Use::polled) task_->note_poll();
    for (const unsigned lane : LanesOf{access.lanes}) {
      history_.note_observed_writes(warp, access, lane);
      flags_.observe(warp, access, lane);
    }
  }

  void touching(Warp& warp, unsigned lane, Address address, uint64_t size, bool writes) override {
    touch(warp, lane, address, size, writes, /*rewrites=*/false);
  }

  void rewriting(Warp& warp, unsigned lane, Address address, uint64_t size) override {
    touch(warp, lane, address, size, /*writes=*/true, /*rewrites=*/true);
  }

  void touch(Warp& warp, unsigned lane, Address address, uint64_t size, bool writes, bool rewrites) {
    const bool is_shared = window::holds(window::shared, address);
    if (size == 0) return;
    if ((!is_shared && (task_ == nullptr || window::any_holds(address))) || !is_looking()) return;
    const Kind kind = kind_of_current_op(warp);
    const bool is_copy = kind >= Kind::async_copy && kind <= Kind::bulk_copy_out;
    const bool is_object = (kind > Kind::mbarrier_init && kind <= Kind::mbarrier_test) ||
                           (kind == Kind::bulk_copy_in && is_shared && is_told_by_copy(warp, lane, address));
    ir::Effect effect{.kind = writes && !is_object ? Kind::store : Kind::load};
    if (warp.frame().routine->code->facts_of(warp.current_op()).effect.order == ir::Order::relaxed &&
        writes && !is_object)
      effect = {.kind = Kind::atomic, .order = ir::Order::relaxed, .scope = ir::Scope::device};

    Time time = order_.now(warp.index());
    if (kind == Kind::matrix_access) --time;  // The warp's meeting orders what follows it too.
    if (is_copy && is_shared && !is_object) {
      barriers_.start_copy(warp, lane, address, size, kind);
      time = Record::pending;
    }
    if (task_ == nullptr) grid_.code.observed_steps += 1 + size / sizeof(Lanes<Word>);
    history_.check(warp, lane, address, size, effect, time, rewrites);
  }

 private:
  static Kind kind_of_current_op(const Warp& warp) {
    return warp.frame().routine->code->facts_of(warp.current_op()).effect.kind;
  }

  // In whichever block.
  static bool is_told_by_copy(const Warp& warp, unsigned lane, Address address) {
    const Op& op = warp.current_op();
    return (warp.row<Wide>(op.source(op.source_count - 1))[lane] - address) % window::block_span == 0;
  }

  [[nodiscard]] bool is_looking() const {
    return !order_.is_out_of_time() &&
           (task_ != nullptr || grid_.code.observed_steps.load(std::memory_order_relaxed) <= sampled_steps);
  }

  const Block& block_;
  const Grid& grid_;
  RunningTask* task_;  // Null if it only takes a sample.
  Actor blocks_ = 0;
  PageCache pages_;
  BlockOrder order_;
  Flags flags_;
  AccessHistory history_;
  Barriers barriers_;
};

}  // namespace

std::unique_ptr<Observer> make_race_detector(Block& block, RunningTask& task) {
  return std::make_unique<RaceDetector>(block, &task);
}

std::unique_ptr<Observer> make_race_sampler(Block& block) {
  const Grid& grid = block.worker().grid;
  const bool can_race = grid.warps_per_block > 1 && grid.blocks_per_cluster == 1 &&
                        grid.shared_end > Code::reserved_shared_bytes;
  return can_race && grid.code.observed_steps <= sampled_steps
             ? std::make_unique<RaceDetector>(block, nullptr)
             : nullptr;
}

}  // namespace opencudart::cpu::checkers
