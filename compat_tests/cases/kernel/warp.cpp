// Instructions through which the lanes of a warp exchange values, and the special registers.
#include <fmt/core.h>

#include "compat_tests/cases/kernel/support/sweep.hpp"

using corpus::Sweep;

namespace {

// Each sets s to the mask of the lanes that take part with this one.
struct Members {
  std::string_view note;
  std::string_view code;
};

constexpr Members whole_warp{"", "mov.b32 s, -1; "};
constexpr Members by_parity{" among lanes of one parity", "and.b32 s, lane, 1; shl.b32 s, 0x55555555, s; "};
constexpr Members by_eights{" among eight lanes", "and.b32 s, lane, 24; shl.b32 s, 0xff, s; "};

// p is false in the first warps, true in the last ones and mixed between.
const std::string rising_predicate = "add.u32 r, a, 128; setp.lt.u32 p, r, sample; ";

}  // namespace

COMPAT_CASE("warp/shuffles, votes, matches and reductions") {
  Sweep sweep;
  sweep.add("shfl.sync.{up,down,bfly,idx}.b32", "T pred = T u32<64 u32<8192", "$ d0|d1, a, b, c, -1;");
  for (const unsigned width : {32, 16, 4, 1}) {
    const unsigned segment = (32 - width) << 8;
    sweep.add(fmt::format("shfl.sync.up.b32 in segments of {}", width), "T = T",
              fmt::format("$ d0, a, 3, {}, -1;", segment));
    sweep.add(fmt::format("shfl.sync.{{down,bfly,idx}}.b32 in segments of {}", width), "T = T",
              fmt::format("$ d0, a, 5, {}, -1;", segment | 31));
  }
  sweep.add("shfl.sync.down.b32 in place", "T = T", "mov.b32 d0, a; $ d0, d0, 1, 31, -1;");
  sweep.add("shfl.sync.bfly.b32" + std::string{by_parity.note}, "T = T",
            std::string{by_parity.code} + "$ d0, a, 6, 31, s;");

  for (const auto& [note, members] : {whole_warp, by_parity, by_eights}) {
    const auto add = [&](const char* pattern, std::string_view signature, const std::string& code) {
      sweep.add(std::string{pattern}.append(note), signature, std::string{members} + code);
    };
    add("vote.sync.{all,any,uni}.pred", "pred pred = u32<512", rising_predicate + "$ d0, p, s; $ d1, !p, s;");
    add("vote.sync.ballot.b32", "T T = u32<512", rising_predicate + "$ d0, p, s; $ d1, !p, s;");
    add("match.any.sync.b32", "b32 = T<6", "$ d0, a, s;");
    add("match.any.sync.b64", "b32 = T<6", "shl.b64 x, a, 31; $ d0, x, s;");
    add("match.all.sync.b{32,64}", "b32 pred = u32<512 T<2",
        rising_predicate + ".reg .$T key; selp.$T key, 7, b, p; $ d0|d1, key, s;");
    add("redux.sync.{{add,min,max}.{s,u}32,{and,or,xor}.b32}", "T = T", "$ d0, a, s;");
    add("elect.sync", "u32 pred =", "$ d0|d1, s;");
    add("bar.warp.sync", "u32 = u32",
        "st.shared.u32 [in_shared], a; $ s; xor.b32 r, in_shared, 128; ld.shared.u32 d0, [r]; $ s;");
  }
  sweep.add("elect.sync into a sink", "pred =", "$ _|d0, -1;");
  sweep.add("activemask.b32 holds the lane itself", "T =", "$ r; mov.u32 s, %lanemask_eq; and.b32 d0, r, s;");
  sweep.run();
}

COMPAT_CASE("warp/special registers") {
  Sweep sweep;
  for (const std::string& name : corpus::expand(
           "{{tid,ntid,ctaid,nctaid,clusterid,nclusterid,cluster_ctaid,cluster_nctaid}.{x,y,z},laneid,"
           "lanemask_{eq,le,lt,ge,gt},cluster_ctarank,cluster_nctarank,dynamic_smem_size}")) {
    sweep.add("mov.u32 of %" + name, "T =", "$ d0, %" + name + ";");
  }
  sweep.add("mov.u32 of WARP_SZ", "T =", "$ d0, WARP_SZ;");
  sweep.add("mov.u16 of %tid.x", "T =", "$ d0, %tid.x;");
  sweep.add("cvt.u64.u32 of %ctaid.x", "U =", "$ d0, %ctaid.x;");
  sweep.add("mov.pred of %is_explicit_cluster", "T =", "$ d0, %is_explicit_cluster;");
  for (const char* name : {"warpid", "smid"}) {
    sweep.add(fmt::format("mov.u32 of %{0} is below %n{0}", name),
              "pred =", fmt::format("$ r, %{0}; $ s, %n{0}; setp.lt.u32 d0, r, s;", name));
  }
  sweep.add("mov.u32 of %total_smem_size covers the variables", "pred = u32",
            "st.volatile.shared.u32 [in_shared], a; $ r, %total_smem_size; setp.ge.u32 d0, r, 8192;");
  for (const char* name : {"clock64", "globaltimer"}) {
    sweep.add(fmt::format("mov.u64 of %{} never goes back", name),
              "pred =", fmt::format("$ x, %{0}; nanosleep.u32 100; $ y, %{0}; setp.ge.u64 d0, y, x;", name));
  }
  for (const char* name : {"clock", "clock_hi", "globaltimer_lo", "globaltimer_hi"}) {
    sweep.add(fmt::format("mov.u32 of %{} never goes back", name),
              "pred =", fmt::format("$ r, %{0}; $ s, %{0}; sub.s32 r, s, r; setp.ge.s32 d0, r, 0;", name));
  }
  sweep.add("mov.u64 of %gridid is the same in a warp",
            "pred =", "$ x, %gridid; match.all.sync.b64 r|d0, x, -1;");
  sweep.run();
}

COMPAT_CASE("warp/shuffles and votes without a mask, for targets before compute_70") {
  corpus::Sweep sweep{"", {"sm_60", "6.0"}};
  sweep.add("shfl.{up,down,bfly,idx}.b32", "b32 pred = b32 u32<40", "$ d0|d1, a, b, 0x181f;");
  sweep.add("shfl.{up,down,bfly,idx}.b32 with any limits", "b32 pred = b32 b32 b32", "$ d0|d1, a, b, c;");
  const std::string rising = "add.u32 r, a, 128; setp.lt.u32 p, r, sample; ";
  sweep.add("vote.{all,any,uni}.pred", "T T = u32<64", rising + "$ d0, p; $ d1, !p;");
  sweep.add("vote.ballot.b32", "T T = u32<512", rising + "$ d0, p; @live $ d1, !p;");
  sweep.run();
}
