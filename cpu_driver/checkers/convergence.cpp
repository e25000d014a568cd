#include "cpu_driver/checkers/convergence.hpp"

#include <fmt/core.h>

#include "cpu_driver/interpreter/block.hpp"

namespace opencudart::cpu::checkers {
namespace {

using Kind = ir::Effect::Kind;

class ConvergenceCheck final : public Observer {
 public:
  explicit ConvergenceCheck(Block& block)
      : block_(block), code_(block.worker().grid.code), warps_(block.warps().size()) {}

  void starting() override {
    for (WarpState& warp : warps_) warp.has_written = warp.since_barrier = warp.since_meeting = 0;
    skips_.clear();
  }

  void accessing(Warp& warp, const WarpAccess& access) override {
    const ptx::Space space = access.effect.space;
    if (!access.effect.writes() || space == ptx::Space::local || space == ptx::Space::parameter ||
        window::holds(window::local, access.addresses[first_lane(warp.active)]))
      return;
    WarpState& state = warps_[warp.index()];
    const Op* write = own_op(warp);
    for (unsigned lane = 0; lane < warp_size; ++lane)
      state.last_write[lane] = has_lane(warp.active, lane) ? write : state.last_write[lane];
    for (Mask* lanes : {&state.has_written, &state.since_barrier, &state.since_meeting})
      *lanes |= warp.active;

    for (auto skip = skips_.begin(); skip != skips_.end();) {
      const bool is_confirmed =
          skip->write == write && (skip->lanes == 0 || (skip->thread / warp_size == warp.index() &&
                                                        (skip->lanes & warp.active) != 0));
      if (is_confirmed) report_skip(warp, *skip);
      skip = is_confirmed ? skips_.erase(skip) : std::next(skip);
    }
  }

  void running(Warp& warp, const Op& op, const OpFacts& facts) override {
    if (facts.effect.kind == Kind::barrier) warps_[warp.index()].barrier = own_op(warp);
    if (!facts.effect.is_meeting()) return;
    const Word* members = warp.row<Word>(op.source(op.source_count - 1));
    Mask left_out = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      left_out |= ~members[lane] & lane_bits<>[lane] & warp.active;
    if (left_out == 0) return;
    const unsigned lane = first_lane(left_out);
    report(&op, [&] {
      return describe(warp, lane, findings::Kind::sync, "a mask leaves out its caller",
                      {fmt::format("lane {} calls with the mask {:#010x}", lane, members[lane])});
    });
  }

  void meeting(Warp& warp, const Op& /*op*/, Mask present, const Word* members) override {
    WarpState& state = warps_[warp.index()];
    for (const unsigned lane : LanesOf{members[first_lane(present)] & ~warp.live & state.since_meeting}) {
      if (!was_last_write_of(state, present, state.last_write[lane]))
        add_skip({state.last_write[lane], own_op(warp), warp.index() * warp_size + lane, present});
      state.since_meeting &= ~lane_bits<>[lane];
    }
    state.since_meeting &= ~present;
  }

  // All lanes that have not exited are waiting by now.
  void arriving(Warp& warp, const Arrival& arrival) override {
    warps_[warp.index()].is_whole_block = arrival.threads == 0;
    const std::span groups = warp.groups();
    const auto other =
        std::ranges::find_if(groups, [&](const Group& it) { return it.next != groups.front().next; });
    if (other == groups.end() ||
        !groups.front().frame->routine->code->facts_of(groups.front().next[-1]).effect.is_aligned)
      return;
    report(other->next - 1, [&] {
      findings::Finding finding = describe_threads(block_, "divergent barrier");
      finding.lines.emplace_back("the threads of a warp wait at different barriers");
      return finding;
    });
  }

  void opening(unsigned /*barrier*/, Mask waiting) override {
    if (waiting == 0) return;
    const WarpState& waiter = warps_[first_lane(waiting)];
    for (const Warp& warp : waiter.is_whole_block ? block_.warps() : std::span<const Warp>{}) {
      WarpState& state = warps_[warp.index()];
      const Op* tried = nullptr;
      for (const unsigned lane : LanesOf{std::exchange(state.since_barrier, 0) & ~warp.live}) {
        const Op* write = state.last_write[lane];
        const auto has_made_it = [&](const Warp& it) {
          return was_last_write_of(warps_[it.index()], it.live, write);
        };
        if (std::exchange(tried, write) != write && std::ranges::none_of(block_.warps(), has_made_it))
          add_skip({write, waiter.barrier, warp.index() * warp_size + lane});
      }
    }
  }

 private:
  struct WarpState {
    Lanes<const Op*> last_write{};
    Mask has_written = 0;
    Mask since_barrier = 0;
    Mask since_meeting = 0;
    const Op* barrier = nullptr;
    bool is_whole_block = false;
  };

  // A thread made that write and exited, while others waited for it.
  struct Skip {
    const Op* write;
    const Op* wait;
    unsigned thread;
    Mask lanes = 0;  // Those that waited, unless the block did.
  };

  [[nodiscard]] const Op* own_op(const Warp& warp) const {
    return &users_op(code_, warp.current_op(), warp.frame());
  }

  // Then the write is in a loop with the wait, which the exited thread has only left sooner.
  static bool was_last_write_of(const WarpState& state, Mask lanes, const Op* write) {
    return lanes_where(lanes & state.has_written,
                       [&](unsigned lane) { return state.last_write[lane] == write; }) != 0;
  }

  void add_skip(const Skip& skip) {
    constexpr size_t most = 64;
    const auto is_same = [&](const Skip& it) { return it.write == skip.write && it.wait == skip.wait; };
    if (skips_.size() < most && std::ranges::none_of(skips_, is_same)) skips_.push_back(skip);
  }

  void report_skip(const Warp& warp, const Skip& skip) {
    report(skip.wait, [&] {
      const std::string absent = coordinates(warp.grid().thread_index(skip.thread));
      findings::Finding finding =
          describe(warp, first_lane(warp.active), findings::Kind::sync,
                   skip.lanes == 0 ? "divergent barrier" : "a mask names a lane that never comes", {});
      finding.lines = {
          fmt::format("{} waits at {}", finding.lines.front(), place_of(code_, *skip.wait)),
          fmt::format("thread {} goes past it, on to {}", absent, place_of(code_, *skip.write)),
          skip.lanes == 0
              ? "move the barrier out of the condition, so that all threads of the block come to it"
              : "move the call out of the condition, or give it the mask from a __ballot_sync of the "
                "condition"};
      finding.places = {source_of(code_, *skip.wait)};
      return finding;
    });
  }

  template <typename Describe>
  void report(const Op* op, const Describe& describe_it) {
    findings::Count*& count = counts_[op];
    if (count != nullptr) {
      ++*count;
    } else {
      count = &findings::report(describe_it());
    }
  }

  const Block& block_;
  const Code& code_;
  std::vector<WarpState> warps_;
  std::vector<Skip> skips_;
  std::map<const Op*, findings::Count*> counts_;
};

}  // namespace

std::unique_ptr<Observer> make_convergence_check(Block& block) {
  return std::make_unique<ConvergenceCheck>(block);
}

}  // namespace opencudart::cpu::checkers
