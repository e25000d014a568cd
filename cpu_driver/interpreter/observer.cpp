#include "cpu_driver/interpreter/observer.hpp"

#include "cpu_driver/interpreter/block.hpp"

namespace opencudart::cpu {
namespace {

void run_access(Warp& warp, const Op& op, const ir::Effect& effect, Handler handler) {
  const auto access = op.detail.as<Access>();
  WarpAccess seen{
      op, effect, 0, access.needed, Pattern::scattered, access.generic_addresses(warp, op.source()), {}};
  const Mask overhanging = warp.overhanging;
  seen.pointers = access.locate_each(warp, op.source(), seen.pattern);
  warp.overhanging = overhanging;
  seen.lanes = warp.active & ~warp.straying;
  warp.block().tell(&Observer::accessing, warp, seen);
  handler(warp, op);
  if (effect.order != ir::Order::weak) warp.block().tell(&Observer::accessed, warp, seen);
}

void run_unguarded(Warp& warp, const Op& op, const OpFacts& facts, Handler handler) {
  if (facts.effect.is_access()) return run_access(warp, op, facts.effect, handler);
  warp.block().tell(&Observer::running, warp, op, facts);
  handler(warp, op);
}

}  // namespace

Instrumentation& instrumentation() {
  static Instrumentation& instance = *new Instrumentation;
  return instance;
}

void run_observed(Warp& warp, const Op& op, const OpFacts& facts) {
  warp.straying = 0;
  if (!facts.is_guarded) return run_unguarded(warp, op, facts, op.run);
  const Mask lanes = warp.active & (warp.predicate(op.guard) ^ op.guard_flip);
  if (lanes == 0) return;
  const Mask all = std::exchange(warp.active, lanes);
  run_unguarded(warp, op, facts, op.inner);
  warp.active = all;
}

}  // namespace opencudart::cpu
