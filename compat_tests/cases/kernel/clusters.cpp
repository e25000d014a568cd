// Clusters of two blocks. Each thread works with its partner, the same thread of the other block.
#include <fmt/core.h>

#include "compat_tests/cases/kernel/support/sweep.hpp"
#include "compat_tests/harness/children.hpp"

using corpus::poll;
using corpus::Sweep;

namespace {

const std::string meet = " barrier.cluster.arrive; barrier.cluster.wait; ";

// Each thread's cell gets the operands a and b, and an mbarrier for one arrival. Then s is the address of the
// partner's cell, and y the same as a generic one.
const std::string start =
    "st.shared.v2.b64 [in_shared], {a, b}; st.shared.v2.b64 [in_shared+16], {b, a}; "
    "st.global.v2.b64 [in_global], {b, a}; mbarrier.init.shared.b64 [in_shared+48], 1; "
    "fence.mbarrier_init.release.cluster; fence.sc.gpu; fence.proxy.async; "
    "mov.u32 r, %cluster_ctarank; xor.b32 r, r, 1; mapa.shared::cluster.u32 s, in_shared, r; "
    "mapa.u64 y, to_shared, r;" +
    meet;

const std::string finish =
    " ld.shared.v2.b64 {d0, d1}, [in_shared]; mbarrier.inval.shared.b64 [in_shared+48];" + meet;
constexpr std::string_view cells = "b64 b64 = b64 b64";

std::string receive(unsigned bytes) {
  return fmt::format(" mbarrier.arrive.expect_tx.shared.b64 x, [in_shared+48], {}; ", bytes) +
         poll("mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [in_shared+48], 0;") + meet + finish;
}

Sweep in_pairs() { return Sweep{"", corpus::hopper, ".reqnctapercluster 2"}; }

}  // namespace

COMPAT_CASE("cluster/a block reads, writes and updates another's shared memory") {
  Sweep sweep = in_pairs();
  for (const std::string& name : corpus::expand(
           "{{clusterid,nclusterid,cluster_ctaid,cluster_nctaid}.{x,y},cluster_ctarank,cluster_nctarank}"))
    sweep.add("mov.u32 of %" + name, "T =", fmt::format("$ d0, %{};", name));
  sweep.add("mov.pred of %is_explicit_cluster", "T =", "$ d0, %is_explicit_cluster;");
  const auto add = [&](std::string_view pattern, std::string_view code) {
    sweep.add(pattern, cells, start + std::string{code} + meet + finish);
  };
  const auto ask = [&](std::string_view pattern, std::string_view results, std::string_view code) {
    sweep.add(pattern, fmt::format("{} = b64 b64", results),
              start + std::string{code} + meet + "mbarrier.inval.shared.b64 [in_shared+48];");
  };
  ask("ld.shared::cluster.b64", "T T", "$ d0, [s]; $ d1, [in_shared];");
  ask("ld.b64", "T", "$ d0, [y+8];");
  ask("mapa.shared::cluster.u64", "T",
      "cvt.u64.u32 x, in_shared; $ x, x, r; ld.shared::cluster.b64 d0, [x];");
  ask("mapa.shared::cluster.u32 of a mapped address", "b64",
      "xor.b32 r, r, 1; $ s, s, r; ld.shared::cluster.b64 d0, [s];");
  ask("getctarank.shared::cluster.u32", "T T", "$ d0, s; $ d1, in_shared;");
  ask("getctarank.u64", "u32 u32", "$ d0, y; $ d1, to_shared;");
  ask("isspacep.{global,shared,shared::cta,shared::cluster}", "pred pred", "$ d0, y; $ d1, to_shared;");
  ask("isspacep.shared of the own block's mapped address", "pred",
      "xor.b32 r, r, 1; mapa.u64 y, y, r; $ d0, y;");
  ask("ld.b64 through an address that the partner has mapped to itself", "T",
      "xor.b32 r, r, 1; mapa.u64 x, to_shared, r; st.b64 [y+32], x;" + meet +
          "ld.shared.b64 x, [in_shared+32]; $ d0, [x];");
  ask("cvta.shared::cluster.u64", "T", "cvt.u64.u32 x, s; $ x, x; ld.b64 d0, [x];");
  ask("cvta.to.shared::cluster.u64", "T", "$ x, y; ld.shared::cluster.b64 d0, [x];");
  add("st.shared::cluster.b64", "$ [s+8], a;");
  add("red.relaxed.cluster.shared::cluster.{add.u64,max.s64,xor.b64}", "$ [s], b;");
  add("atom.acq_rel.cluster.{add.u64,exch.b64}", "$ x, [y], b; st.shared.b64 [in_shared+8], x;");
  sweep.add("mbarrier.arrive.release.cluster.shared::cluster.b64", "b64 pred = b64 b64",
            start + "st.shared::cluster.b64 [s], b; $ _, [s+48]; " +
                poll("mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [in_shared+48], 0;") +
                "ld.shared.b64 d0, [in_shared]; mov.pred d1, p;" + meet);
  sweep.run();
}

COMPAT_CASE("cluster/asynchronous stores and copies tell the receiver's mbarrier") {
  Sweep sweep = in_pairs();
  const std::string told = ".shared::cluster.mbarrier::complete_tx::bytes";
  const std::string words = ".reg .b32 w<4>; mov.b64 {w0, w1}, b; mov.b64 {w2, w3}, a; ";
  const auto add = [&](const std::string& pattern, std::string_view value, unsigned bytes) {
    sweep.add(pattern, cells, start + words + fmt::format("$ [s], {}, [s+48];", value) + receive(bytes));
  };
  add("st.async" + told + ".{b,u,s,f}32", "w0", 4);
  add("st.async.weak" + told + ".{b,u,s,f}64", "b", 8);
  add("st.async" + told + ".v2.b64", "{b, a}", 16);
  add("st.async" + told + ".v4.b32", "{w3, w2, w1, w0}", 16);
  const std::string updates = "{{add,min,max}.{u,s}32,{inc,dec}.u32,{and,or,xor}.b32}";
  add("red.async.relaxed.cluster" + told + '.' + updates, "w0", 4);
  add("red.async.relaxed.cluster" + told + ".add.u64", "b", 8);
  sweep.add("st.async.mbarrier::complete_tx::bytes.b64", cells, start + "$ [y], b, [y+48];" + receive(8));
  sweep.add("red.async.relaxed.cluster.mbarrier::complete_tx::bytes.add.u64", cells,
            start + "$ [y], b, [y+48];" + receive(8));

  const std::string across = ".async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes";
  const std::string copy = start + "$ [s], [in_shared+16], 16, [s+48];" + receive(16);
  sweep.add("cp" + across, cells, copy);
  sweep.add("cp.reduce" + across + ".{" + updates + ",add.u64}", cells, copy);
  sweep.add("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster", cells,
            start +
                "setp.eq.u32 p, r, 0; mov.b16 h, 3; @p $ [in_shared], [in_global], 16, [in_shared+48], h;" +
                receive(16));
  sweep.run();
}

COMPAT_CASE("cluster/bulk reductions of floating-point numbers") {
  Sweep sweep;
  const auto add = [&](std::string_view updates, std::string_view type, unsigned bits) {
    sweep.add(
        fmt::format("cp.reduce.async.bulk.global.shared::cta.bulk_group.{}", updates),
        fmt::format("{0} = {0} {0}", type),
        fmt::format(
            "st.global.v2.b64 [in_global], {{0, 0}}; st.shared.v2.b64 [in_shared], {{0, 0}}; "
            "st.global.b{0} [in_global], a; st.shared.b{0} [in_shared], b; fence.sc.gpu; fence.proxy.async; "
            "$ [in_global], [in_shared], 16; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; "
            "fence.proxy.async; ld.volatile.global.b{0} d0, [in_global];",
            bits));
  };
  add("add.f32", "f32", 32);
  add("add.f64", "f64", 64);
  add("{add.noftz,min,max}.f16", "f16x2", 32);
  add("{add.noftz,min,max}.bf16", "bf16x2", 32);
  sweep.run();
}

COMPAT_CASE("faults/an address in a block that the cluster lacks") {
  const std::string ptx = corpus::ptx_module(
      ".visible .entry reach(.param .u32 rank) .reqnctapercluster 2 { "
      ".shared .b32 word; .reg .b32 r; "
      "ld.param.u32 r, [rank]; mapa.shared::cluster.u32 r, word, r;" +
      meet + "st.shared::cluster.b32 [r], r;" + meet + "}");
  for (const unsigned rank : {1, 2, 15}) {
    compat::record(compat::words("rank", rank), compat::in_child([&] {
                     const corpus::Module module{ptx};
                     OBSERVE(module.run("reach", {{2}}, rank));
                   }));
  }
}
