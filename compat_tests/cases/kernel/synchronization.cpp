// Barriers, memory barrier objects and asynchronous copies. Every wait is bounded, or is for a barrier that
// all threads of the block reach.
#include <fmt/core.h>

#include "compat_tests/cases/kernel/support/sweep.hpp"

using corpus::poll;
using corpus::Sweep;

namespace {

// Passes operand a through shared memory to the thread that is `distance` away, with `barrier` in between.
std::string exchange(std::string_view barrier, unsigned distance = 96) {
  return fmt::format(
      "st.shared.u32 [in_shared], a; mov.u32 r, %tid.x; xor.b32 r, r, {}; mov.u32 s, shared_cells; "
      "mad.lo.u32 s, r, 64, s; {} ld.shared.u32 d0, [s]; bar.sync 15;",
      distance, barrier);
}

const std::string await_barrier = poll("mbarrier.try_wait.parity.shared.b64 p, [in_shared+48], 0;");
const std::string drop_barrier = " mbarrier.inval.shared.b64 [in_shared+48];";

std::string new_barrier(unsigned count) {
  return fmt::format("mbarrier.init.shared.b64 [in_shared+48], {}; fence.proxy.async; ", count);
}

// Records whether the thread's own barrier has finished its first phase, after each of the steps.
void add_steps(Sweep& sweep, std::string_view pattern, unsigned count,
               const std::vector<std::string>& steps) {
  std::string code = new_barrier(count);
  std::string signature;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    code +=
        fmt::format("{} mbarrier.test_wait.parity.shared.b64 d{}, [in_shared+48], 0; ", steps[index], index);
    signature += "pred ";
  }
  sweep.add(pattern, signature + '=', code + drop_barrier);
}

}  // namespace

COMPAT_CASE("synchronization/block barriers order memory and reduce predicates") {
  Sweep sweep;
  const std::string syncs = "{bar{,.cta}.sync,barrier{,.cta}.sync{,.aligned}}";
  sweep.add(syncs, "u32 = u32", exchange("$ 0;"));
  sweep.add(syncs + " of two warps each", "u32 = u32",
            exchange("shr.u32 r, r, 6; add.u32 r, r, 1; $ r, 64;", 32));
  sweep.add("{bar{,.cta}.arrive,barrier{,.cta}.arrive{,.aligned}}", "u32 = u32",
            exchange("setp.lt.u32 p, r, 64; @p bra wait; $ 3, 128; mov.u32 s, in_shared; bra done; "
                     "wait: barrier.sync 3, 128; done:"));
  sweep.add("barrier.sync from two places", "u32 = u32",
            exchange("setp.lt.u32 p, lane, 11; @p bra other; $ 4; bra done; other: $ 4; done:"));
  // A launch with no clusters makes each block its own.
  sweep.add("barrier.cluster.arrive{,.release}{,.aligned}", "u32 = u32",
            exchange("$; barrier.cluster.wait;"));

  const std::string rising = "add.u32 r, a, 128; setp.lt.u32 p, r, sample; ";
  for (const std::string& form : corpus::expand("{bar,barrier}{,.cta}.red")) {
    sweep.add(form + ".popc.u32", "T T = u32<512", rising + "$ d0, 0, p; $ d1, 1, 128, !p;");
    sweep.add(form + ".{and,or}.pred", "T T = u32<512", rising + "$ d0, 0, p; $ d1, 1, 128, !p;");
  }
  sweep.add("griddepcontrol.{wait,launch_dependents}", "u32 = u32", "$; mov.u32 d0, a;");
  sweep.add("pmevent{,.mask}", "u32 = u32", "$ 1; mov.u32 d0, a;");
  sweep.add("nanosleep.u32", "u32 = u32<200", "$ a; mov.u32 d0, a;");
  sweep.add("bra{,.uni} around a loop", "u32 = u32",
            "mov.u32 r, 0; top: mad.lo.u32 d0, d0, 3, a; add.u32 r, r, 1; setp.lt.u32 p, r, 5; @p $ top;");
  sweep.add("bra out of a loop at different times", "u32 = u32<40",
            "top: setp.eq.u32 p, a, 0; @p $ done; mad.lo.u32 d0, d0, 3, a; sub.u32 a, a, 1; $ top; done:");
  sweep.add("brx.idx", "u32 = u32<3",
            "targets: .branchtargets first, second, third; $ a, targets; "
            "first: add.u32 d0, d0, 1; second: add.u32 d0, d0, 20; bra done; third: mov.u32 d0, 7; done:");
  sweep.add("stacksave.u64 and stackrestore", "u32 pred = u32",
            "$ x; alloca.u64 y, 32, 16; st.local.u32 [y+4], a; ld.local.u32 d0, [y+4]; "
            "stackrestore.u64 x; $ y; setp.eq.u64 d1, x, y;");
  // The last form, since a thread that exits leaves its result at zero, here and in any that follow.
  sweep.add("exit", "u32 = u32", "setp.lt.u32 p, lane, 5; @p $; mov.u32 d0, a;");
  sweep.run();
}

COMPAT_CASE("synchronization/memory barrier objects count arrivals and bytes") {
  Sweep sweep;
  const std::string arrive = "mbarrier.arrive.shared.b64 x, [in_shared+48];";
  const std::string complete = "mbarrier.complete_tx.relaxed.cta.shared.b64 [in_shared+48], 16;";
  add_steps(sweep, "mbarrier.arrive{,.release.cta,.relaxed.cta,.release.cluster}.shared{,::cta}.b64", 2,
            {"", "$ x, [in_shared+48];", "$ _, [in_shared+48];", arrive, arrive});
  add_steps(sweep, "mbarrier.arrive{,_drop}.b64", 2, {"$ x, [to_shared+48];", arrive, arrive});
  add_steps(sweep, "mbarrier.arrive{,_drop}{,.noComplete}.shared.b64 with a count", 4,
            {"$ x, [in_shared+48], 3;", arrive, arrive});
  add_steps(sweep, "mbarrier.arrive{,_drop}.expect_tx.shared.b64", 1,
            {"$ x, [in_shared+48], 32;", complete, complete});
  add_steps(sweep, "mbarrier.expect_tx.relaxed.cta.shared.b64", 1,
            {"$ [in_shared+48], 16;", arrive, complete});
  sweep.add("mbarrier.pending_count.b64", "u32 =",
            new_barrier(9) + "mbarrier.arrive.noComplete.shared.b64 x, [in_shared+48], 2; " +
                "mbarrier.arrive.noComplete.shared.b64 x, [in_shared+48], 3; $ d0, x;" + drop_barrier);
  sweep.add("mbarrier.{test,try}_wait{,.acquire.cta}.shared.b64", "pred pred =",
            new_barrier(2) + arrive + " $ d0, [in_shared+48], x; " + arrive + " $ d1, [in_shared+48], x;" +
                drop_barrier);
  sweep.add("mbarrier.{test,try}_wait.parity.b64", "pred pred =",
            "mbarrier.init.b64 [to_shared+48], 1; $ d0, [to_shared+48], 1; " + arrive +
                " $ d1, [to_shared+48], 0; mbarrier.inval.b64 [to_shared+48];");
  sweep.add("mbarrier.try_wait.shared.b64 with a time limit",
            "pred =", new_barrier(1) + arrive + " $ d0, [in_shared+48], x, 1000;" + drop_barrier);
  sweep.add(
      "mbarrier.try_wait.shared.b64 for a whole block", "u32 = u32",
      "mov.u32 r, %tid.x; setp.eq.u32 p, r, 0; @p mbarrier.init.shared.b64 [shared_cells+56], 128; bar.sync "
      "0; " +
          exchange("mbarrier.arrive.shared.b64 x, [shared_cells+56]; " + poll("$ p, [shared_cells+56], x;")));
  sweep.run();
}

COMPAT_CASE("synchronization/asynchronous copies have arrived after their wait") {
  Sweep sweep;
  const std::string_view signature = "b64 b64 = b64 b64";
  const std::string filling =
      "st.global.v2.b64 [in_global], {a, b}; st.shared.v2.b64 [in_shared], {b, a}; "
      "fence.sc.gpu; fence.proxy.async; ";
  const std::string from_shared = " ld.shared.v2.b64 {d0, d1}, [in_shared];";
  for (const unsigned bytes : {4, 8, 16}) {
    const std::string form = bytes == 16 ? "cp.async.{ca,cg}.shared.global" : "cp.async.ca.shared.global";
    const auto copy = [&](std::string_view setup, std::string_view more) {
      return fmt::format("{}{}$ [in_shared], [in_global], {}{}; cp.async.wait_all;{}", filling, setup, bytes,
                         more, from_shared);
    };
    sweep.add(fmt::format("{} of {} bytes", form, bytes), signature, copy("", ""));
    sweep.add(fmt::format("{} of part of {} bytes", form, bytes), signature,
              copy(fmt::format("rem.u32 r, sample, {}; ", bytes + 1), ", r"));
    sweep.add(fmt::format("{} of {} bytes or none", form, bytes), signature,
              copy("setp.lt.u32 p, lane, 9; ", ", p"));
  }
  const std::string start =
      filling + "cp.async.cg.shared::cta.global.L2::128B [in_shared], [in_global], 16; ";
  sweep.add("cp.async.wait_group", signature,
            start + "cp.async.commit_group; cp.async.commit_group; $ 1;" + from_shared);
  sweep.add("cp.async.mbarrier.arrive.shared.b64", signature,
            new_barrier(1) + start + "$ [in_shared+48]; mbarrier.arrive.shared.b64 x, [in_shared+48]; " +
                await_barrier + from_shared + drop_barrier);
  sweep.add("cp.async.mbarrier.arrive.noinc.shared.b64", signature,
            new_barrier(1) + start + "$ [in_shared+48]; " + await_barrier + from_shared + drop_barrier);

  sweep.add("cp.async.bulk.shared::{cluster,cta}.global.mbarrier::complete_tx::bytes", signature,
            filling + new_barrier(1) + "mbarrier.arrive.expect_tx.shared.b64 x, [in_shared+48], 16; " +
                "$ [in_shared], [in_global], 16, [in_shared+48]; " + await_barrier + from_shared +
                drop_barrier);
  sweep.add("cp.async.bulk.prefetch.L2.global", signature,
            filling + "$ [in_global], 16; ld.global.v2.b64 {d0, d1}, [in_global];");
  const std::string to_global =
      "$ [in_global], [in_shared], 16; cp.async.bulk.commit_group; "
      "cp.async.bulk.wait_group.read 0; cp.async.bulk.wait_group 0; fence.proxy.async; "
      "ld.volatile.global.v2.b64 {d0, d1}, [in_global];";
  sweep.add("cp.async.bulk.global.shared::cta.bulk_group", signature, filling + to_global);
  sweep.add(
      "cp.reduce.async.bulk.global.shared::cta.bulk_group"
      ".{{add,min,max}.{u32,s32,u64},{min,max}.s64,{inc,dec}.u32,{and,or,xor}.b{32,64}}",
      signature, filling + to_global);
  sweep.run();
}
