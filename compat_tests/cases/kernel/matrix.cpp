// The warp-wide matrix instructions. Most operands are small whole numbers, so that results are exact in any
// order of summation and a digest pins each fragment's layout; other values are held to a bound.
#include <fmt/core.h>

#include <cmath>

#include "compat_tests/cases/kernel/support/fragments.hpp"

using corpus::Bits;
using corpus::Fragment;
using corpus::operand_list;
using corpus::register_list;
using corpus::Sweep;

namespace {

void add_mma(Sweep& sweep, const std::string& suffixes, const Fragment& a, const Fragment& b,
             const Fragment& c, const Fragment& d) {
  sweep.add("mma.sync.aligned." + suffixes, d.types() + "= " + a.types() + b.types() + c.types(),
            fmt::format("$ {}, {}, {}, {};", register_list("d", d.registers), operand_list(0, a.registers),
                        operand_list(a.registers, b.registers),
                        operand_list(a.registers + b.registers, c.registers)));
}

constexpr std::size_t table_bytes = 4096;

// A table in global memory for wmma to load from.
struct Table {
  std::string name;
  corpus::FloatFormat format;
  std::vector<Bits> elements;

  [[nodiscard]] std::string declaration() const {
    std::string list;
    for (const Bits element : elements) list += fmt::format(",{:#x}", element);
    return fmt::format(".global .align 128 .b{} {}[{}] = {{{}}};\n", format.width(), name, elements.size(),
                       list.substr(1));
  }
};

// `fraction_bits` of 0 gives small whole numbers.
Table make_table(const std::string& name, corpus::FloatFormat format, int fraction_bits) {
  corpus::Random random{name};
  Table table{name, format, std::vector<Bits>(table_bytes * 8 / format.width())};
  for (Bits& element : table.elements) {
    const int limit = fraction_bits == 0 ? 4 : 1 << fraction_bits;
    const int exponent = fraction_bits == 0 ? 0 : random.between(-2, 2) - fraction_bits;
    element = format.encode(std::ldexp(random.between(-limit, limit), exponent));
  }
  return table;
}

std::string whole_number_tables() {
  corpus::Random random{"bits"};
  Table bits{"table_bits", corpus::f64, std::vector<Bits>(table_bytes / 8)};
  for (Bits& element : bits.elements) element = random.bits();
  return bits.declaration() + make_table("table_f16", corpus::f16, 0).declaration() +
         make_table("table_bf16", corpus::bf16, 0).declaration() +
         make_table("table_tf32", corpus::f32, 0).declaration() +
         make_table("table_f64", corpus::f64, 0).declaration();
}

// One pairing of a shape with the type of its factors.
struct Product {
  std::string shape;
  std::string type;
  unsigned a_registers;
  unsigned b_registers;

  [[nodiscard]] bool packs_bytes() const { return type == "s4" || type == "u4" || type == "b1"; }
  [[nodiscard]] std::string word() const { return type == "f64" ? "b64" : "b32"; }
  [[nodiscard]] std::string table() const {
    return type.find('f') == std::string::npos ? "table_bits" : "table_" + type;
  }
  [[nodiscard]] unsigned stride() const { return type == "b1" ? 256 : packs_bytes() ? 64 : 48; }
};

const std::vector<Product> products{
    {"m16n16k16", "f16", 8, 8},  {"m32n8k16", "f16", 8, 8},  {"m8n32k16", "f16", 8, 8},
    {"m16n16k16", "bf16", 4, 4}, {"m32n8k16", "bf16", 8, 2}, {"m8n32k16", "bf16", 2, 8},
    {"m16n16k16", "s8", 2, 2},   {"m32n8k16", "s8", 4, 1},   {"m8n32k16", "s8", 1, 4},
    {"m16n16k16", "u8", 2, 2},   {"m32n8k16", "u8", 4, 1},   {"m8n32k16", "u8", 1, 4},
    {"m16n16k8", "tf32", 4, 4},  {"m8n8k4", "f64", 1, 1},    {"m8n8k32", "s4", 1, 1},
    {"m8n8k32", "u4", 1, 1},     {"m8n8k128", "b1", 1, 1}};

// Sets y to the start of the 2,048 bytes of the warp's threads, given the address of the thread's own.
std::string warp_area(std::string_view own) {
  return fmt::format("mul.wide.u32 y, lane, 64; sub.u64 y, {}, y; ", own);
}

// Stores a fragment to the warp's cleared area, and reads the area back into d0 to d7.
std::string store_and_read(std::string_view store, std::string_view own) {
  std::string clear;
  std::string read;
  for (unsigned index = 0; index < 8; ++index) {
    clear += fmt::format("st.b64 [{}+{}], 0; ", own, index * 8);
    read += fmt::format("ld.b64 d{}, [{}+{}]; ", index, own, index * 8);
  }
  return fmt::format("{}{}bar.warp.sync -1; {} bar.warp.sync -1; {}bar.warp.sync -1;", warp_area(own), clear,
                     store, read);
}

// Loads the factors into fa and fb: one from the start of the table, the other from 1,024 bytes on.
std::string load_factors(const Product& product, std::string_view layouts, std::string_view table) {
  return fmt::format(
      ".reg .{0} fa<8>, fb<8>; mov.u64 x, {1}; wmma.load.a.sync.aligned.{2}.{4}.global.{5} {6}, [x]; "
      "wmma.load.b.sync.aligned.{3}.{4}.global.{5} {7}, [x+1024]; ",
      product.word(), table, layouts.substr(0, 3), layouts.substr(4), product.shape, product.type,
      register_list("fa", product.a_registers), register_list("fb", product.b_registers));
}

void add_wmma(Sweep& sweep, const Product& product, const std::string& operation, const std::string& types,
              const Fragment& c, const Fragment& d) {
  for (const std::string& layouts :
       corpus::expand(product.packs_bytes() ? "row.col" : "{row,col}.{row,col}")) {
    sweep.add(fmt::format("wmma.mma{}.sync.aligned.{}.{}.{}", operation, layouts, product.shape, types),
              d.types() + "= " + c.types(),
              load_factors(product, layouts, product.table()) +
                  fmt::format("$ {}, {}, {}, {};", register_list("d", d.registers),
                              register_list("fa", product.a_registers),
                              register_list("fb", product.b_registers), operand_list(0, c.registers)));
  }
}

// Loads from shared memory, which first gets a copy of a table's start.
void add_shared_load(Sweep& sweep, const std::string& prefix, const std::string& type,
                     const Fragment& fragment) {
  std::string code = "mov.u64 x, table_bits; mad.wide.u32 x, lane, 64, x; ";
  for (unsigned offset = 0; offset < 64; offset += 8) {
    code += fmt::format("ld.global.b64 y, [x+{0}]; st.shared.b64 [in_shared+{0}], y; ", offset);
  }
  code += fmt::format("bar.warp.sync -1; mad.lo.s32 r, lane, -64, in_shared; $ {}, [r]; bar.warp.sync -1;",
                      register_list("d", fragment.registers));
  sweep.add(prefix + ".shared{,::cta}." + type, fragment.types() + '=', code);
}

void add_accumulator_moves(Sweep& sweep, const std::string& shapes, const std::string& type,
                           const Fragment& c) {
  const std::string suffixes = ".sync.aligned.{row,col}." + shapes;
  sweep.add(fmt::format("wmma.load.c{}.global.{}", suffixes, type), c.types() + '=',
            fmt::format("mov.u64 x, table_bits; $ {}, [x];", register_list("d", c.registers)));
  sweep.add(fmt::format("wmma.store.d{}.{}", suffixes, type), Fragment{"b64", 8}.types() + "= " + c.types(),
            store_and_read(fmt::format("$ [y], {};", operand_list(0, c.registers)), "to_shared"));

  const std::string one_shape = ".sync.aligned.row." + corpus::expand(shapes).back();
  const std::string one_type = corpus::expand(type).back();
  add_shared_load(sweep, "wmma.load.c" + one_shape, one_type, c);
  for (const auto& [spaces, own] : {std::pair{".global.", "global"}, {".shared{,::cta}.", "shared"}}) {
    const std::string store =
        fmt::format("cvta.to.{}.u64 y, y; $ [y], {};", own, operand_list(0, c.registers));
    sweep.add(fmt::format("wmma.store.d{}{}{}", one_shape, spaces, one_type),
              Fragment{"b64", 8}.types() + "= " + c.types(), store_and_read(store, std::string{"to_"} + own));
  }
}

// The product of two row-major matrices from the table, against the exact one. The manual promises only the
// accumulator's precision, so each of the `depth` additions may be off by a unit in its last place.
void add_accuracy(Sweep& sweep, const Product& product, const Table& table, const std::string& types,
                  corpus::FloatFormat sum, unsigned side, unsigned depth) {
  const auto judge = [=](const std::vector<corpus::Column>&, const std::vector<corpus::Column>& results) {
    const auto factor = [&](std::size_t index) -> long double {
      return table.format.decode(table.elements[index]);
    };
    std::size_t outside = 0;
    for (unsigned index = 0; index < side * side; ++index) {
      long double exact = 0;
      long double magnitude = 0;
      for (unsigned step = 0; step < depth; ++step) {
        const long double term = factor(index / side * depth + step) *
                                 factor(8192 / table.format.width() + step * side + index % side);
        exact += term;
        magnitude += std::abs(term);
      }
      const unsigned bit = index * sum.width();
      const double seen = sum.decode(results[bit / 64 % 8][bit / 512] >> bit % 64);
      outside += std::abs(seen - exact) <= std::ldexp(magnitude * depth, -static_cast<int>(sum.fraction_bits))
                     ? 0
                     : 1;
    }
    return outside;
  };
  const std::string sums = register_list("fc", side * side * sum.width() / 32 / std::max(32U, sum.width()));
  std::string code =
      load_factors(product, "row.row", table.name) + fmt::format(".reg .{} fc<8>; ", product.word());
  for (unsigned index = 0; index < 8; ++index) code += fmt::format("mov.{} fc{}, 0; ", product.word(), index);
  code += fmt::format("$ {0}, {1}, {2}, {0}; ", sums, register_list("fa", product.a_registers),
                      register_list("fb", product.b_registers));
  code += store_and_read(
      fmt::format("wmma.store.d.sync.aligned.row.{}.f{} [y], {};", product.shape, sum.width(), sums),
      "to_global");
  sweep.add_bounded(fmt::format("wmma.mma.sync.aligned.row.row.{}.{} of fractions", product.shape, types),
                    Fragment{"b64", 8}.types() + '=', judge, code);
}

}  // namespace

COMPAT_CASE("matrix/mma, ldmatrix, stmatrix and movmatrix lay out their fragments as the manual draws them") {
  Sweep sweep;
  const auto halves = [](unsigned count) { return Fragment{"f16x2~", count}; };
  const auto floats = [](unsigned count) { return Fragment{"f32~", count}; };
  const auto doubles = [](unsigned count) { return Fragment{"f64~", count}; };
  const auto words = [](unsigned count) { return Fragment{"b32", count}; };
  const std::string quad_pairs = "m8n8k4.{row,col}.{row,col}.";
  add_mma(sweep, quad_pairs + "f16.f16.f16.f16", halves(2), halves(2), halves(4), halves(4));
  add_mma(sweep, quad_pairs + "f32.f16.f16.f16", halves(2), halves(2), halves(4), floats(8));
  add_mma(sweep, quad_pairs + "f32.f16.f16.f32", halves(2), halves(2), floats(8), floats(8));
  for (const unsigned size : {1, 2}) {
    const auto add = [&](unsigned depth, const std::string& types, const std::string& factor,
                         const Fragment& sum) {
      add_mma(sweep, fmt::format("m16n8k{}.row.col.{}", depth * size, types), {factor, 2 * size},
              {factor, size}, sum, sum);
    };
    add(8, "f16.f16.f16.f16", "f16x2~", halves(2));
    add(8, "f32.f16.f16.f32", "f16x2~", floats(4));
    add(8, "f32.bf16.bf16.f32", "bf16x2~", floats(4));
    add(4, "f32.tf32.tf32.f32", "f32~", floats(4));
    add(4, "f64.f64.f64.f64", "f64~", doubles(4));
    add(16, "{,satfinite.}s32.{s,u}8.{s,u}8.s32", "b32", words(4));
    add(32, "{,satfinite.}s32.{s,u}4.{s,u}4.s32", "b32", words(4));
    add(128, "s32.b1.b1.s32.{xor,and}.popc", "b32", words(4));
    add(16, "f32.e4m3.e4m3.f32", "e4m3x4~", floats(4));
    add(16, "f32.e5m2.e5m2.f32", "e5m2x4~", floats(4));
  }
  add_mma(sweep, "m16n8k32.row.col.f16.e4m3.e5m2.f16", {"e4m3x4~", 4}, {"e5m2x4~", 2}, halves(2), halves(2));
  add_mma(sweep, "m16n8k16.row.col.f64.f64.f64.f64", doubles(8), doubles(4), doubles(4), doubles(4));
  add_mma(sweep, "m8n8k4.row.col.f64.f64.f64.f64{,.rn,.rz,.rm,.rp}", doubles(1), doubles(1), doubles(2),
          doubles(2));
  add_mma(sweep,
          "{m8n8k16.row.col{,.satfinite}.s32.{s,u}8.{s,u}8.s32,m8n8k32.row.col{,.satfinite}.s32.{s,u}4.{s,u}"
          "4.s32,"
          "m8n8k128.row.col.s32.b1.b1.s32.{xor,and}.popc}",
          words(1), words(1), words(2), words(2));

  for (const unsigned count : {1, 2, 4}) {
    for (const auto& [space, address] :
         {std::pair{".shared{,::cta}", "in_shared"}, std::pair{"", "to_shared"}}) {
      const std::string suffixes = fmt::format(".sync.aligned.m8n8.x{}{{,.trans}}{}.b16", count, space);
      sweep.add("ldmatrix" + suffixes, words(count).types() + "= b64 b64",
                fmt::format("st.shared.v2.b64 [in_shared+16], {{a, b}}; bar.warp.sync -1; $ {}, [{}+16]; "
                            "bar.warp.sync -1;",
                            register_list("d", count), address));
      sweep.add("stmatrix" + suffixes, "b64 b64 = " + words(count).types(),
                fmt::format(
                    "st.shared.v2.b64 [in_shared], {{0, 0}}; bar.warp.sync -1; $ [{}], {}; bar.warp.sync -1; "
                    "ld.shared.v2.b64 {{d0, d1}}, [in_shared];",
                    address, operand_list(0, count)));
    }
  }
  sweep.add("movmatrix.sync.aligned.m8n8.trans.b16", "b32 = b32", "$ d0, a;");
  sweep.run();
}

COMPAT_CASE("matrix/wmma loads, multiplies and stores every shape and type") {
  const Table halves = make_table("fractions_f16", corpus::f16, 10);
  const Table bfloats = make_table("fractions_bf16", corpus::bf16, 7);
  const Table tensor_floats = make_table("fractions_tf32", corpus::f32, 10);
  const Table doubles = make_table("fractions_f64", corpus::f64, 29);
  Sweep sweep{whole_number_tables() + halves.declaration() + bfloats.declaration() +
              tensor_floats.declaration() + doubles.declaration()};
  const Fragment f16_sums{"f16x2~", 4};
  const Fragment f32_sums{"f32~", 8};
  const Fragment f64_sums{"f64~", 2};
  for (const Product& product : products) {
    const std::string& type = product.type;
    for (const auto& [matrix, registers] :
         {std::pair{'a', product.a_registers}, {'b', product.b_registers}}) {
      const char* layout = !product.packs_bytes() ? "{row,col}" : matrix == 'a' ? "row" : "col";
      sweep.add(fmt::format("wmma.load.{}.sync.aligned.{}.{}.{}", matrix, layout, product.shape, type),
                Fragment{product.word(), registers}.types() + '=',
                fmt::format("cvta.global.u64 x, table_bits; $ {}, [x+32], {};", register_list("d", registers),
                            product.stride()));
      if (product.shape != "m32n8k16" && product.shape != "m8n32k16") {
        add_shared_load(sweep,
                        fmt::format("wmma.load.{}.sync.aligned.{}.{}", matrix, matrix == 'a' ? "row" : "col",
                                    product.shape),
                        type, {product.word(), registers});
      }
    }
    const Fragment s32_sums{"b32", product.packs_bytes() ? 2U : 8U};
    const std::string pair = fmt::format(".{0}.{0}.", type);
    if (type == "f16") {
      for (const Fragment& c : {f16_sums, f32_sums}) {
        for (const Fragment& d : {f16_sums, f32_sums}) {
          add_wmma(sweep, product, "", d.type.substr(0, 3) + '.' + c.type.substr(0, 3), c, d);
        }
      }
    } else if (type == "f64") {
      add_wmma(sweep, product, "", "{,rn.,rz.,rm.,rp.}f64" + pair + "f64", f64_sums, f64_sums);
    } else if (type.ends_with("f16") || type == "tf32") {
      add_wmma(sweep, product, "", "f32" + pair + "f32", f32_sums, f32_sums);
    } else if (type == "b1") {
      add_wmma(sweep, product, ".{xor,and}.popc", "s32" + pair + "s32", s32_sums, s32_sums);
    } else {
      add_wmma(sweep, product, "", "s32" + pair + "s32{,.satfinite}", s32_sums, s32_sums);
    }
  }
  const std::string shapes = "{m16n16k16,m32n8k16,m8n32k16}";
  add_accumulator_moves(sweep, shapes, "f16", {"b32", 4});
  add_accumulator_moves(sweep, shapes, "{f32,s32}", {"b32", 8});
  add_accumulator_moves(sweep, "m16n16k8", "f32", {"b32", 8});
  add_accumulator_moves(sweep, "m8n8k4", "f64", {"b64", 2});
  add_accumulator_moves(sweep, "{m8n8k32,m8n8k128}", "s32", {"b32", 2});
  sweep.add("wmma.load.c.sync.aligned.row.m16n16k16.shared.f32 of a transposing store, with a stride",
            f32_sums.types() + "= " + f32_sums.types(),
            fmt::format("mad.lo.s32 r, lane, -64, in_shared; mov.u32 s, 24; "
                        "wmma.store.d.sync.aligned.col.m16n16k16.shared.f32 [r], {}, s; bar.warp.sync -1; "
                        "$ {}, [r], s; bar.warp.sync -1;",
                        operand_list(0, 8), register_list("d", 8)));

  add_accuracy(sweep, {"m16n16k16", "f16", 8, 8}, halves, "f16.f16", corpus::f16, 16, 16);
  add_accuracy(sweep, {"m16n16k16", "f16", 8, 8}, halves, "f32.f32", corpus::f32, 16, 16);
  add_accuracy(sweep, {"m16n16k16", "bf16", 4, 4}, bfloats, "f32.bf16.bf16.f32", corpus::f32, 16, 16);
  add_accuracy(sweep, {"m16n16k8", "tf32", 4, 4}, tensor_floats, "f32.tf32.tf32.f32", corpus::f32, 16, 8);
  add_accuracy(sweep, {"m8n8k4", "f64", 1, 1}, doubles, "f64.f64.f64.f64", corpus::f64, 8, 4);
  sweep.run();
}

COMPAT_CASE("matrix/mma.sp takes each row's choices from the lanes that the selector names") {
  Sweep sweep;
  // The larger shape has twice the registers, and half the selectors.
  const auto add = [&](unsigned depth, const std::string& types, const std::string& factor,
                       const Fragment& sum, unsigned registers, unsigned selectors) {
    for (const auto& [opcode, choices] :
         {std::pair{"sp", corpus::any_pairs}, {"sp::ordered_metadata", corpus::rising_pairs}}) {
      for (unsigned selector = 0; selector < selectors; ++selector) {
        const unsigned count = 2 * registers + sum.registers;
        sweep.add(fmt::format("mma.{}.sync.aligned.m16n8k{}.row.col.{} with selector {}", opcode, depth,
                              types, selector),
                  sum.types() + "= " + Fragment{factor, 2 * registers}.types() + sum.types() + "b32",
                  corpus::choose_kept(corpus::operand_names[count],
                                      factor == "f32~" ? corpus::whole_words : choices) +
                      fmt::format("$ {}, {}, {}, {}, kept, {};", register_list("d", sum.registers),
                                  operand_list(0, registers), operand_list(registers, registers),
                                  operand_list(2 * registers, sum.registers), selector));
      }
    }
  };
  const Fragment floats{"f32~", 4};
  for (const unsigned size : {1, 2}) {
    add(16 * size, "f16.f16.f16.f16", "f16x2~", {"f16x2~", 2}, 2 * size, 4 / size);
    add(16 * size, "f32.f16.f16.f32", "f16x2~", floats, 2 * size, 4 / size);
    add(16 * size, "f32.bf16.bf16.f32", "bf16x2~", floats, 2 * size, 4 / size);
    add(8 * size, "f32.tf32.tf32.f32", "f32~", floats, 2 * size, 4 / size);
    add(32 * size, "{s32.s8.u8,satfinite.s32.u8.s8}.s32", "b32", {"b32", 4}, 2 * size, 2 / size);
    add(64 * size, "{s32.s4.u4,satfinite.s32.u4.s4}.s32", "b32", {"b32", 4}, 2 * size, 2 / size);
  }
  add(64, "f32.e4m3.e4m3.f32", "e4m3x4~", floats, 4, 1);
  add(64, "f32.e5m2.e5m2.f32", "e5m2x4~", floats, 4, 1);
  sweep.run();
}
