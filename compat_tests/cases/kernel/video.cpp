// The video instructions with their selectors, merges and secondary operations. The assembler builds most of
// them from other instructions, and its results are not always the manual's.
#include <fmt/core.h>

#include "compat_tests/cases/kernel/support/sweep.hpp"

using corpus::Sweep;

namespace {

// `operands` is also a pattern.
void add(Sweep& sweep, std::string_view forms, std::string_view operands,
         std::string_view signature = "b32 = b32 b32 b32") {
  for (const std::string& list : corpus::expand(operands))
    sweep.add(fmt::format("{} {}", forms, list), signature, fmt::format("$ {};", list));
}

const std::string all_types = ".{u,s}32.{u,s}32.{u,s}32";
const std::string some_types = ".{u32.u32.u32,s32.s32.s32,u32.s32.u32,s32.u32.s32}";

}  // namespace

COMPAT_CASE("video/sums, differences and extremes of words and their parts") {
  Sweep sweep;
  const std::string opcodes = "v{add,sub,absdiff,min,max}";
  add(sweep, opcodes + all_types + "{,.sat}", "d0, a, b");
  add(sweep, opcodes + some_types + "{,.sat}", "d0, a.b1, b.h1");
  add(sweep, opcodes + some_types + "{,.sat}.{add,min,max}", "d0, a, b, c");
  add(sweep, opcodes + some_types + "{,.sat}", "d0.{b2,h1}, a.h0, b.b3, c");
  add(sweep, "vadd.s32.s32.u32.sat", "d0.{b0,b1,b3,h0}, a.{b0,b2}, b, c");
  sweep.run();
}

COMPAT_CASE("video/shifts and comparisons") {
  Sweep sweep;
  const std::string shifts = "vsh{l,r}.{u,s}32.{u,s}32.u32{,.sat}.{clamp,wrap}";
  const std::string_view small = "b32 = b32 u32<40 b32";
  add(sweep, shifts, "d0, a, b", small);
  add(sweep, shifts, "d0, a.h1, b.b1");
  add(sweep, shifts + ".{add,min,max}", "d0, a, b, c", small);
  add(sweep, shifts, "d0.h1, a.b1, b, c", small);
  add(sweep, "vset.{u,s}32.{u,s}32.{eq,ne,lt,le,gt,ge}", "d0, a, b");
  add(sweep, "vset.{u,s}32.{u,s}32.lt{.add,.min,.max}", "d0, a.h1, b.b0, c");
  add(sweep, "vset.{u,s}32.{u,s}32.ge", "d0.{b1,h1}, a, b.h0, c");
  sweep.run();
}

COMPAT_CASE("video/vmad negates, rounds, scales and saturates") {
  Sweep sweep;
  add(sweep, "vmad" + all_types + "{,.po}{,.sat}{,.shr7,.shr15}", "d0, a, b, c");
  add(sweep, "vmad" + some_types + "{,.po}{,.sat}{,.shr7}", "d0, a.h1, b.b2, c");
  for (const char* operands : {"d0, -a, b, c", "d0, a.h0, -b.h1, c", "d0, -a, -b, c", "d0, a, b, -c"})
    add(sweep, "vmad" + some_types + "{,.sat}{,.shr15}", operands);
  sweep.run();
}

COMPAT_CASE("video/halves and bytes are picked from both operands, and masked") {
  Sweep sweep;
  const std::string opcodes = "v{add,sub,avrg,absdiff,min,max}";
  add(sweep, opcodes + '2' + some_types + "{,.sat,.add}", "d0.h1, a.h21, b.h03, c");
  add(sweep, opcodes + '4' + some_types + "{,.sat,.add}", "d0.b20, a.b7304, b.b1165, c");
  add(sweep, "vadd2.s32.u32.s32{.sat,.add}", "d0{,.h0,.h10}, a{,.h33}, b, c");
  add(sweep, "vsub4.s32.u32.s32{.sat,.add}", "d0{,.b3,.b321,.b3210}, a, b{,.b0123}, c");
  add(sweep, "vset2.{u,s}32.{u,s}32.{lt,ne}{,.add}", "d0.h0, a.h02, b.h31, c");
  add(sweep, "vset4.{u,s}32.{u,s}32.{ge,eq}{,.add}", "d0.b310, a.b0246, b.b7531, c");
  sweep.run();
}
