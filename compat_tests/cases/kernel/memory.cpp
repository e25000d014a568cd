// Loads, stores, atomics and reductions in every state space, each thread on memory of its own.
#include <fmt/core.h>

#include <array>

#include "compat_tests/cases/kernel/support/sweep.hpp"

using corpus::Sweep;

namespace {

// A way to name memory: a state space, or none for a generic address.
struct Place {
  std::string space;
  std::string address;

  [[nodiscard]] std::string label(std::string_view opcode, std::string_view suffixes) const {
    return fmt::format("{}{}{} at {}", opcode, space, suffixes, address);
  }
  // The code with this place's address for each @.
  [[nodiscard]] std::string at(std::string code) const {
    return corpus::replace_all(corpus::replace_all(std::move(code), ".SPACE", space), "@", address);
  }
};

const Place global{".global", "in_global"};
const Place shared{".shared", "in_shared"};
const Place local{".local", "in_local"};
const Place generic_global{"", "to_global"};
const Place generic_shared{"", "to_shared"};
const Place generic_local{"", "to_local"};

const std::string scalars = ".{{b,s,u}{8,16,32,64},f32,f64}";
const std::string fill = "st.SPACE.v2.b64 [@], {a, b}; st.SPACE.v2.b64 [@+16], {b, a}; ";
const std::string read_back = " ld.SPACE.v2.b64 {d0, d1}, [@+16];";

void add_loads(Sweep& sweep, const Place& place, const std::string& prepare) {
  const auto code = [&](const char* load) { return place.at(prepare + load); };
  sweep.add(place.label("ld", scalars), "T = b64 b64", code("$ d0, [@+8];"));
  sweep.add(place.label("ld", ".v2.{s8,u8,s16,u16,u32,f32,u64,f64}"), "T T = b64 b64",
            code("$ {d0, d1}, [@+16];"));
  sweep.add(place.label("ld", ".v4.{s8,u8,s16,u16,u32,f32}"), "T T T T = b64 b64",
            code("$ {d0, d1, d2, d3}, [@];"));
  sweep.add(place.label("ld", ".{s,u}{8,16}") + " into 32 bits", "b32 = b64 b64", code("$ d0, [@+2];"));
  sweep.add(place.label("ld", ".{s,u}{8,16,32}") + " into 64 bits", "b64 = b64 b64", code("$ d0, [@+4];"));
}

void add_stores(Sweep& sweep, const Place& place) {
  const auto code = [&](const char* store) { return place.at(fill + store + read_back); };
  sweep.add(place.label("st", scalars), "b64 b64 = b64 b64 T", code("$ [@+24], c;"));
  sweep.add(place.label("st", ".v2.{u8,u16,u32,f32,u64,f64}"), "b64 b64 = b64 b64 T T",
            code("$ [@+16], {c, e};"));
  sweep.add(place.label("st", ".v4.{u8,u16,u32,f32}"), "b64 b64 = b64 b64 T T",
            code("$ [@+16], {c, e, e, c};"));
  sweep.add(place.label("st", ".u{8,16,32}") + " from 64 bits", "b64 b64 = b64 b64", code("$ [@+20], a;"));
}

// A table of 64 words with no pattern, in the constant and in the global space.
std::string tables() {
  corpus::Random random{"tables"};
  std::string words = std::to_string(random.bits() >> 1);
  for (int word = 1; word < 64; ++word) words += fmt::format(", {:#x}", random.bits());
  return fmt::format(
      ".const .align 16 .b64 constants[64] = {{{0}}};\n.global .align 16 .b64 variables[64] = {{{0}}};\n"
      ".global .align 8 .u64 pointers[2] = {{generic(variables)+24, generic(constants)+8}};\n",
      words);
}

std::string pick_row(std::string_view table) {
  return fmt::format("mov.u64 x, {}; and.b64 y, a, 0x1e0; add.u64 x, x, y; ", table);
}

void add_atomics(Sweep& sweep, const Place& place) {
  const auto add = [&](const std::string& operation, std::string_view bits) {
    const auto code = [&](std::string_view update, int result) {
      return place.at(fmt::format("st.SPACE.{0} [@], a; {1} ld.SPACE.{0} d{2}, [@];", bits, update, result));
    };
    if (operation.starts_with(".cas")) {
      sweep.add(place.label("atom", operation), "T T = T T T", code("$ d0, [@], b, c;", 1));
      return;
    }
    sweep.add(place.label("atom", operation), "T T = T T", code("$ d0, [@], b;", 1));
    if (!operation.starts_with(".exch"))
      sweep.add(place.label("red", operation), "T = T T", code("$ [@], b;", 0));
  };
  add(".{and.b,or.b,xor.b,add.u,add.s,add.f,inc.u,dec.u,min.u,min.s,max.u,max.s}32", "b32");
  add(".{and.b,or.b,xor.b,add.u,add.f,min.u,min.s,max.u,max.s}64", "b64");
  add(".add.noftz.{f16,bf16}", "b16");
  add(".add.noftz.{f16x2,bf16x2}", "b32");
  for (const std::string bits : {"b16", "b32", "b64"}) add(".cas." + bits, bits);
  for (const std::string bits : {"b32", "b64"}) add(".exch." + bits, bits);

  const std::string wide =
      ".reg .b128 old, same, fresh; mov.b128 same, {a, c}; mov.b128 fresh, {b, a}; "
      "st.SPACE.v2.b64 [@], {a, b}; ";
  const std::string unpack = " mov.b128 {d0, d1}, old; ld.SPACE.v2.b64 {d2, d3}, [@];";
  const std::string_view signature = "b64 b64 b64 b64 = b64 b64 b64";
  sweep.add(place.label("atom", ".cas.b128"), signature,
            place.at(wide + "$ old, [@], same, fresh;" + unpack));
  sweep.add(place.label("atom", ".exch.b128"), signature, place.at(wide + "$ old, [@], fresh;" + unpack));
}

// Vectors of `count` elements that fill `count` registers of the form's type.
void add_vector_atomics(Sweep& sweep, const std::string& suffixes, unsigned count, std::string_view bits) {
  std::string before;
  std::string after;
  std::string results;
  const unsigned bytes = corpus::OperandType{bits}.element_bits / 8;
  for (unsigned index = 0; index < count; ++index) {
    before += fmt::format("st.global.{0} [in_global+{1}], {2}; mov.{0} k{3}, {4}; ", bits, index * bytes,
                          "ab"[index % 2], index, "bcc"[index % 3]);
    results += "T ";
  }
  before = fmt::format(".reg .{} k<8>; {}", bits, before);
  after = " ld.global.v2.b64 {d0, d1}, [in_global];";
  const std::string clear = "st.global.v2.b64 [in_global], {0, 0}; ";
  const std::string values = corpus::register_list("k", count);
  sweep.add("atom.global" + suffixes, "b64 b64 " + results + "= T T T",
            fmt::format("{}{}$ {}, [in_global], {};{}", clear, before, corpus::register_list("d", count, 2),
                        values, after));
  sweep.add("red.global" + suffixes, "b64 b64 = T T T",
            fmt::format("{}{}$ [in_global], {};{}", clear, before, values, after));
}

}  // namespace

COMPAT_CASE("memory/loads extend and stores truncate in every state space") {
  Sweep sweep;
  for (const Place& place : {global, shared, local, generic_global, generic_shared, generic_local}) {
    add_loads(sweep, place, fill);
    add_stores(sweep, place);
  }
  sweep.run();
}

COMPAT_CASE("memory/read-only data, qualifiers and address spaces") {
  Sweep sweep{tables()};
  add_loads(sweep, {".const", "x"}, pick_row("constants"));
  add_loads(sweep, {".global.nc", "x"}, pick_row("variables"));
  sweep.add("ldu{,.global}.{u8,s16,u32,f32,u64,f64}", "T =", "$ d0, [variables+40];");
  sweep.add("ldu.global.v2.{u32,f64}", "T T =", "$ {d0, d1}, [variables+48];");
  sweep.add("ldu.global.v4.f32", "T T T T =", "$ {d0, d1, d2, d3}, [variables+48];");
  sweep.add("ld.const.u32 by name", "T =", "$ d0, [constants+12];");
  sweep.add("ld.u64 through initialised pointers",
            "T T =", "ld.global.v2.u64 {x, y}, [pointers]; $ d0, [x+-8]; $ d1, [y];");
  sweep.add("ld.global.nc{.ca,.cg,.cs,.L1::no_allocate,.L2::128B}.u32", "T = b64",
            pick_row("variables") + "$ d0, [x];");

  const std::string store_a = fill + "$ [@+16], a;" + read_back;
  const std::string scopes = ".{cta,cluster,gpu,sys}";
  const std::string evictions = ".L1::{evict_normal,evict_unchanged,evict_first,evict_last,no_allocate}";
  for (const Place& place : {global, shared, generic_global}) {
    sweep.add(place.label("ld{.weak,.volatile,{.relaxed,.acquire}" + scopes + "}", ".u32"), "T = b64 b64",
              place.at(fill + "$ d0, [@+4];"));
    sweep.add(place.label("st{.weak,.volatile,{.relaxed,.release}" + scopes + "}", ".u64"),
              "b64 b64 = b64 b64", place.at(store_a));
    sweep.add(place.label("ld{,.relaxed.gpu}", ".b128"), "b64 b64 = b64 b64",
              place.at(fill + ".reg .b128 wide; $ wide, [@]; mov.b128 {d0, d1}, wide;"));
    sweep.add(place.label("st{,.release.gpu}", ".b128"), "b64 b64 = b64 b64",
              place.at(".reg .b128 wide; mov.b128 wide, {a, b}; $ [@+16], wide;" + read_back));
  }
  sweep.add(
      "ld{.mmio.relaxed.sys.global,.global{.ca,.cg,.cs,.lu,.cv,.L2::{64B,128B,256B}," + evictions + "}}.u32",
      "T = b64 b64", global.at(fill + "$ d0, [@+4];"));
  sweep.add("st{.mmio.relaxed.sys.global,.global{.wb,.cg,.cs,.wt," + evictions + "}}.u64",
            "b64 b64 = b64 b64", global.at(store_a));
  sweep.add("ld.shared::{cta,cluster}.u32", "T = b64 b64", shared.at(fill + "$ d0, [@+4];"));
  sweep.add("st.shared::{cta,cluster}.u64", "b64 b64 = b64 b64", shared.at(store_a));

  const std::string hinted =
      " st.global.L2::cache_hint.u32 [in_global], a, x; "
      "ld.global.L2::cache_hint.u32 d0, [in_global], x;";
  sweep.add("createpolicy.fractional.L2::evict_{last,normal,first,unchanged}.b64", "u32 = u32",
            "$ x, 0.5;" + hinted);
  sweep.add("createpolicy.range.L2::evict_last.L2::evict_first.b64", "u32 = u32",
            "$ x, [in_global], 32, 64;" + hinted);
  const std::string around = "st.global.u32 [in_global], a; {} ld.global.u32 d0, [in_global];";
  sweep.add("{prefetch{,.global}.{L1,L2},prefetch.global.L2::evict_{last,normal},prefetchu.L1}", "u32 = u32",
            corpus::replace_all(around, "{}", "$ [to_global];"));
  sweep.add("applypriority.global.L2::evict_normal", "u32 = u32",
            corpus::replace_all(around, "{}", "and.b64 x, in_global, -128; $ [x], 128;"));
  sweep.add("{membar.{cta,gl,sys},fence{,.sc,.acq_rel,.acquire,.release}" + scopes +
                ",fence.proxy.{alias,async,async.global,async.shared::cta},membar.proxy.alias,"
                "fence.mbarrier_init.release.cluster}",
            "u32 = u32", corpus::replace_all(around, "{}", "$;"));

  sweep.add("isspacep.{global,shared,shared::cta,shared::cluster,local,const}", "pred pred pred pred =",
            "cvta.const.u64 x, constants; $ d0, to_global; $ d1, to_shared; $ d2, to_local; $ d3, x;");
  for (const Place& place : {generic_global, generic_shared, generic_local}) {
    const std::string space = place.address.substr(3);
    sweep.add("cvta.to." + space + ".u64", "u32 pred = u32",
              place.at(fmt::format("st.u32 [@], a; $ x, @; ld.{0}.u32 d0, [x]; cvta.{0}.u64 y, x; "
                                   "setp.eq.u64 d1, y, @;",
                                   space)));
  }
  sweep.add("cvta.shared::{cta,cluster}.u64",
            "pred =", "cvt.u64.u32 x, in_shared; $ y, x; setp.eq.u64 d0, y, to_shared;");
  sweep.add("isspacep.param",
            "pred pred =", "mov.u64 x, cells; cvta.param.u64 x, x; $ d0, x; $ d1, to_local;");
  sweep.add("discard.global.L2 before a store", "u32 = u32",
            "and.b64 x, in_global, -128; bar.sync 0; $ [x], 128; membar.gl; bar.sync 0; st.global.u32 "
            "[in_global], a; "
            "ld.volatile.global.u32 d0, [in_global];");
  sweep.add(
      "cvta.const.u64", "u32 u32 = b64",
      pick_row("constants") + "$ y, x; ld.u32 d0, [y]; cvta.to.const.u64 x, y; ld.const.u32 d1, [x+4];");
  sweep.run();
}

COMPAT_CASE("memory/atomics and reductions in global memory") {
  Sweep sweep;
  add_atomics(sweep, global);
  add_atomics(sweep, generic_global);
  add_vector_atomics(sweep, ".add.v2.f32", 2, "b32");
  add_vector_atomics(sweep, ".add.v4.f32", 4, "b32");
  for (const unsigned count : {2, 4, 8}) {
    const std::string operations = fmt::format(".{{add,min,max}}.noftz.v{}", count);
    add_vector_atomics(sweep, operations + ".{f16,bf16}", count, "b16");
    if (count < 8) add_vector_atomics(sweep, operations + ".{f16x2,bf16x2}", count, "b32");
  }
  sweep.add("atom{.relaxed,.acquire,.release,.acq_rel}{,.cta,.cluster,.gpu,.sys}.global.add.u32", "T T = T T",
            global.at("st.global.u32 [@], a; $ d0, [@], b; ld.global.u32 d1, [@];"));
  sweep.add("red{.relaxed,.release}{.cta,.gpu,.sys}.global.add.u32", "T = T T",
            global.at("st.global.u32 [@], a; $ [@], b; ld.global.u32 d0, [@];"));
  sweep.run();
}

COMPAT_CASE("memory/atomics and reductions in shared memory") {
  Sweep sweep;
  add_atomics(sweep, shared);
  add_atomics(sweep, generic_shared);
  sweep.run();
}

COMPAT_CASE("memory/constants, parameters and the stack take addresses of 32 bits") {
  corpus::Sweep sweep{".const .align 8 .b32 constants[4] = {11, 22, 33, 44};"};
  sweep.add("ld.const.b32", "T = u32<4", "mov.u32 r, constants; mad.lo.u32 r, a, 4, r; $ d0, [r];");
  sweep.add("ld.param.b64",
            "pred =", "mov.u32 r, result_table; $ x, [r+8]; $ y, [cells]; setp.eq.b64 d0, x, y;");
  sweep.add("ld.local.b32", "T = T", "mov.u32 r, local_cell; st.local.b32 [r+4], a; $ d0, [in_local+4];");
  // A GPU loses what is stored through such an address.
  sweep.add("stacksave.u32", "T pred =",
            "$ s; alloca.u32 r, 32, 16; and.b32 d0, r, 15; stackrestore.u32 s; $ r; setp.eq.u32 d1, r, s;");
  sweep.run();
}
