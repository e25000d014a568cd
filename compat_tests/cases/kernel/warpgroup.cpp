// wgmma. The factors have few bits, so that results are exact in any order of summation, and a digest pins
// the layouts in registers and in shared memory.
#include "compat_tests/cases/kernel/support/fragments.hpp"

using corpus::Sweep;

namespace {

constexpr unsigned factor_bytes = 16384;

// A random word, with these bits kept and set, holds numbers between 0.5 and 1.5 in size, or any integers.
struct Factor {
  std::string name;
  unsigned depth;
  std::uint32_t kept = UINT32_MAX;
  std::uint32_t set = 0;
};

const Factor f16{"f16", 16, 0x86008600, 0x38003800};
const Factor bf16{"bf16", 16, 0x80c080c0, 0x3f003f00};
const Factor tf32{"tf32", 8, 0x80c01fff, 0x3f000000};  // The lowest bits must not count.
const Factor e4m3{"e4m3", 32, 0x8c8c8c8c, 0x30303030};
const Factor e5m2{"e5m2", 32, 0x86868686, 0x38383838};
const Factor s8{"s8", 32};
const Factor u8{"u8", 32};
const Factor b1{"b1", 256};

// A descriptor's fields, in bytes.
struct Layout {
  unsigned swizzle = 0;
  unsigned leading = 128;
  unsigned stride = 512;
  unsigned start = 0;
  unsigned first_line = 0;
  bool is_transposed = false;
};

struct Product {
  std::string sum;
  Factor a;
  Factor b;
  unsigned columns = 8;
  bool has_a_in_registers = false;
  Layout layout;
  std::optional<unsigned> selector;  // If A is sparse.
  std::string scales = "1, 1";
  bool accumulates = true;
  bool saturates = false;
};

// Sets s from r.
std::string random_word(const Factor& factor) {
  return fmt::format(
      "mad.lo.u32 s, r, 0x9e3779b1, 77; shf.l.wrap.b32 s, s, s, 13; mul.lo.u32 s, s, 0x85ebca6b; "
      "shf.l.wrap.b32 s, s, s, 11; mul.lo.u32 s, s, s; shf.l.wrap.b32 s, s, s, 9; xor.b32 s, s, r; "
      "and.b32 s, s, {:#x}; or.b32 s, s, {:#x}; ",
      factor.kept, factor.set);
}

// Fills one factor's area, and sets the register `name` to its descriptor.
std::string prepare(std::string_view name, const Factor& factor, const Layout& layout, unsigned offset) {
  const corpus::Bits mode = layout.swizzle == 128  ? 1
                            : layout.swizzle == 64 ? 2
                            : layout.swizzle == 32 ? 3
                                                   : 0;
  const corpus::Bits fields = corpus::Bits{layout.leading} / 16 << 16 |
                              corpus::Bits{layout.stride} / 16 << 32 | corpus::Bits{layout.first_line} << 49 |
                              mode << 62;
  return fmt::format(
      ".reg .b64 {0}; mov.u32 r, %tid.x; mad.lo.u32 r, r, 4, {1}; fill_{0}: {2}add.u32 at, r, area; "
      "st.shared.b32 [at], s; add.u32 r, r, 512; setp.lt.u32 p, r, {3}; @p bra fill_{0}; "
      "add.u32 r, area, {4}; bfe.u32 r, r, 4, 14; cvt.u64.u32 {0}, r; or.b64 {0}, {0}, {5:#x}; ",
      name, offset, random_word(factor), offset + factor_bytes, offset + layout.start, fields);
}

// More sums than eight are folded into eight.
void add(Sweep& sweep, const Product& it, std::string_view note = "") {
  const bool is_floating = it.sum != "s32";
  const unsigned count = it.columns / (it.sum == "f16" ? 4 : 2);
  std::string code = fmt::format(".reg .b32 area, at, sum<{}>, row<4>; mov.u32 area, factors; ", count) +
                     "add.u32 area, area, 1023; and.b32 area, area, -1024; bar.sync 0; " +
                     prepare("b_place", it.b, it.layout, 0) +
                     prepare("a_place", it.a, it.layout, factor_bytes);
  for (unsigned index = 0; index < 4; ++index)
    code += fmt::format("mad.lo.u32 r, sample, 4, {0}; {1}mov.b32 row{0}, s; ", index, random_word(it.a));
  for (unsigned index = 0; index < count; ++index)
    code += fmt::format("mov.b32 sum{}, {}; ", index, "abc"[index % 3]);

  std::string rest = it.accumulates ? "p" : "q";
  if (it.selector) {
    code += corpus::choose_kept('e', it.a.name == "tf32" ? corpus::whole_words : corpus::rising_pairs);
    rest = fmt::format("kept, {}, {}", *it.selector, rest);
  }
  if (is_floating) rest += ", " + it.scales;
  for (unsigned flag = it.has_a_in_registers ? 1 : 0; flag < 2 && it.a.depth == 16; ++flag)
    rest += it.layout.is_transposed ? ", 1" : ", 0";
  code += fmt::format(
      "fence.proxy.async; bar.sync 0; setp.ge.u32 p|q, sample, 0; wgmma.fence.sync.aligned; $ {}, {}, "
      "b_place, {}; "
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; ",
      corpus::register_list("sum", count),
      it.has_a_in_registers ? corpus::register_list("row", 4) : "a_place", rest);
  for (unsigned index = 0; index < count; ++index) {
    code += index < 8 ? fmt::format("mov.b32 d{0}, sum{0}; ", index)
                      : fmt::format("shf.l.wrap.b32 d{0}, d{0}, d{0}, 5; add.u32 d{0}, d{0}, sum{1}; ",
                                    index % 8, index);
  }
  const std::string start = it.sum == "f16" ? "f16x2~" : is_floating ? "f32~" : "b32";
  sweep.add(fmt::format("wgmma.mma_async{}.sync.aligned.m64n{}k{}{}.{}.{}.{}{} with A in {}{}{}",
                        it.selector ? ".sp" : "", it.columns, it.a.depth * (it.selector ? 2 : 1),
                        it.saturates ? ".satfinite" : "", it.sum, it.a.name, it.b.name,
                        it.a.name == "b1" ? ".and.popc" : "", it.has_a_in_registers ? "registers" : "memory",
                        it.selector ? fmt::format(", selector {}", *it.selector) : "", note),
            corpus::Fragment{"b32", std::min(count, 8U)}.types() + "= " + corpus::Fragment{start, 3}.types() +
                "b32",
            code);
}

Sweep new_sweep() {
  return Sweep{fmt::format(".shared .align 16 .b8 factors[{}];", 2 * factor_bytes + 1024), corpus::hopper};
}

const std::vector<Product> dense_or_sparse{{"f16", f16, f16},   {"f32", f16, f16},   {"f32", bf16, bf16},
                                           {"f32", tf32, tf32}, {"f16", e4m3, e5m2}, {"f32", e5m2, e4m3},
                                           {"s32", s8, u8},     {"s32", u8, s8}};

// Each width, with the types in turn.
void add_widths(Sweep& sweep, std::optional<unsigned> selector) {
  for (unsigned columns = 8; columns <= 256; columns += 8) {
    Product product = dense_or_sparse[columns / 8 % 6];
    product.columns = columns;
    product.selector = selector;
    add(sweep, product, ", of each width");
    if (columns <= 32 || columns % 16 == 0)
      add(sweep, {"s32", s8, s8, columns, true, {}, selector}, ", of each width");
  }
}

void add_layouts(Sweep& sweep, std::optional<unsigned> selector) {
  const auto add_layout = [&](const Layout& layout, unsigned columns) {
    add(sweep, {"f32", f16, f16, columns, false, layout, selector},
        fmt::format(", swizzle {}, offsets {} and {}, from {} and line {}{}", layout.swizzle, layout.leading,
                    layout.stride, layout.start, layout.first_line,
                    layout.is_transposed ? ", transposed" : ""));
  };
  for (const unsigned swizzle : {0, 32, 64, 128}) {
    const unsigned tile = 8 * std::max(swizzle, 16U);
    add_layout({swizzle, 8192, tile}, 16);
    add_layout({swizzle, tile, 4 * tile, 0, 0, true}, swizzle == 0 ? 16 : swizzle);
    add_layout({swizzle, 4096, tile, 0, 0, true}, 80);
    if (swizzle == 0) continue;
    add_layout({swizzle, 8192, tile, swizzle / 2 / 32 * 32}, 16);
    add_layout({swizzle, 8192, tile, 384}, 16);
    add_layout({swizzle, 8192, tile, 384, 3}, 16);
  }
}

}  // namespace

COMPAT_CASE("warpgroup/dense products of every type, scaled and saturated") {
  Sweep sweep = new_sweep();
  std::vector<Product> products = dense_or_sparse;
  products.push_back({"s32", b1, b1});
  for (Product& product : products) {
    add(sweep, product);
    product.has_a_in_registers = true;
    product.columns = 16;
    add(sweep, product);
    product.accumulates = false;
    product.scales = "-1, 1";
    add(sweep, product, ", from nothing");
  }
  add(sweep, {.sum = "f32", .a = f16, .b = f16, .scales = "1, -1"}, ", B negated");
  add(sweep, {.sum = "f32", .a = tf32, .b = tf32, .scales = "-1, -1"}, ", both negated");
  add(sweep, {.sum = "s32", .a = s8, .b = s8, .saturates = true});
  sweep.run();
}

COMPAT_CASE("warpgroup/dense products of every width") {
  Sweep sweep = new_sweep();
  add_widths(sweep, std::nullopt);
  sweep.run();
}

COMPAT_CASE("warpgroup/descriptors give the factors' strides, swizzles and directions") {
  Sweep sweep = new_sweep();
  add_layouts(sweep, std::nullopt);
  sweep.run();
}

COMPAT_CASE("warpgroup/sparse products of every type and layout") {
  Sweep sweep = new_sweep();
  for (Product product : dense_or_sparse) {
    product.selector = 0;
    add(sweep, product);
    product.has_a_in_registers = true;
    product.selector = product.a.depth < 32 ? 1 : 0;
    product.saturates = product.sum == "s32";
    add(sweep, product);
  }
  add_layouts(sweep, 1);
  sweep.run();
}

COMPAT_CASE("warpgroup/sparse products of every width") {
  Sweep sweep = new_sweep();
  add_widths(sweep, 0);
  sweep.run();
}

COMPAT_CASE("warpgroup/values outlive a change in the number of registers") {
  Sweep sweep{"", corpus::hopper, ".maxnreg 128"};
  sweep.add("setmaxnreg.dec.sync.aligned.u32 and back", "T = T",
            "$ 64; mad.lo.u32 d0, a, 3, sample; bar.sync 0; setmaxnreg.inc.sync.aligned.u32 128;");
  sweep.run();
}
