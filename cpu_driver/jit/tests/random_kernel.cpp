#include "cpu_driver/jit/tests/random_kernel.hpp"

#include <fmt/core.h>

#include <random>

namespace opencudart::cpu::testing {
namespace {

constexpr unsigned variables = 6;

class Writer {
 public:
  explicit Writer(uint32_t seed) : random_(seed), may_overrun_(seed % 8 == 0) {}

  std::string kernel() {
    text_ = R"(.reg .b32 v<6>, n<4>, id, t, u; .reg .b64 a, w; .reg .f32 f, g; .reg .pred c<4>;
.shared .align 16 .b32 tile[1100]; .local .align 16 .b32 mine[8];
mov.u32 t, %tid.y; mov.u32 u, %ntid.x; mad.lo.u32 id, t, u, tid;
mov.u32 v0, id; mov.u32 v1, tid; mov.u32 v2, %ctaid.x; mov.u32 v3, %tid.y; mov.u32 v4, %laneid; mul.lo.u32 v5, id, 0x9e3779b9;
setp.lt.u32 c0, id, 40; setp.eq.u32 c1, v2, 1; setp.lt.s32 c2, v5, 0; mov.pred c3, 0;
st.local.v4.b32 [mine], {v0, v1, v2, v3}; st.local.v4.b32 [mine+16], {v5, v4, v3, v2};
)";
    for (int count = 0; count < 10; ++count) statement(0, /*is_uniform=*/true);
    line("mad.wide.u32 a, id, 4, cells;");
    for (unsigned index = 0; index < variables; ++index)
      line("red.global.xor.b32 [a+{}], v{};", 8192 + index * 1024, index);
    return text_ + "ret;";
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  std::string variable() { return fmt::format("v{}", below(variables)); }
  std::string predicate() { return fmt::format("c{}", below(4)); }
  std::string guard() { return below(6) == 0 ? fmt::format("@{}{} ", pick({"", "!"}), predicate()) : ""; }
  std::string operand() {
    if (below(2) == 0) return below(4) == 0 ? "id" : variable();
    return std::to_string(pick<int64_t>(
        {0, 1, 2, 3, 7, 16, 31, 32, 33, 255, 1024, -1, -32, -40, 0x7ffffff0, 0x7fc01234, 0x3f800000}));
  }

  template <typename... Arguments>
  void line(std::string_view format, const Arguments&... arguments) {
    text_ += fmt::format(fmt::runtime(format), arguments...) + '\n';
  }
  // In braces, so that the random parts are drawn in order.
  void words(std::initializer_list<std::string> parts) {
    for (const std::string& part : parts) text_ += part;
    text_ += ";\n";
  }

  void arithmetic() {
    switch (below(8)) {
      case 0: return words({guard(), "mov.b32 ", variable(), ", ", operand()});
      case 1:
        return words({guard(), pick({"shl.b32 ", "shr.u32 ", "shr.s32 "}), variable(), ", ", variable(), ", ",
                      pick({"1", "2", "5", "31", "v1"})});
      case 2: return words({"selp.b32 ", variable(), ", ", operand(), ", ", operand(), ", ", predicate()});
      case 3: return comparison(predicate());
      case 4:
        words(
            {pick({"mul.wide.s32", "mul.wide.u32"}), " w, ", variable(), ", ", pick({"4", "1", "v2", "-8"})});
        return words({"mov.b64 {t, u}, w; add.u32 ", variable(), ", t, u"});
      default:
        return words({guard(),
                      pick({"add.s32 ", "add.s32 ", "sub.s32 ", "mul.lo.s32 ", "and.b32 ", "or.b32 ",
                            "xor.b32 ", "min.s32 ", "div.s32 ", "rem.u32 "}),
                      variable(), ", ", variable(), ", ", operand()});
    }
  }

  void comparison(const std::string& result) {
    words({"setp.", pick({"lt", "le", "gt", "eq", "ne"}), pick({".s32 ", ".u32 "}), result, ", ", variable(),
           ", ", operand()});
  }

  void floating() {
    words({pick({"mov.b32", "mov.b32", "cvt.rn.f32.s32"}), " f, ", variable(), "; mov.b32 g, ", variable()});
    for (unsigned count = 1 + below(3); count != 0; --count) {
      words({guard(), pick({"add.f32 f, f, g", "mul.rn.f32 g, f, g", "fma.rn.f32 f, f, g, f",
                            "max.f32 f, f, g", "neg.f32 f, f", "sqrt.rn.f32 f, f", "ex2.approx.ftz.f32 f, g",
                            "fma.rm.f32 f, f, 0f3e7c0000, 0f4b400001", "sin.approx.f32 f, f"})});
    }
    words({guard(), "mov.b32 ", variable(), ", f"});
  }

  // Returns the space's suffix, with the address in `a`.
  std::string address(unsigned alignment) {
    const bool is_local = below(8) == 0;
    const bool overruns = may_overrun_ && below(12) == 0;
    words({"and.b32 t, ", below(2) == 0 ? pick({"id", "tid"}) : variable(),
           overruns   ? ", 0xffff"
           : is_local ? ", 1"
                      : ", 255"});
    words({"mul.wide.u32 a, t, ", std::to_string(is_local ? 16 : pick({alignment, alignment, 16U}))});
    std::string space = is_local ? ".local" : pick({".global", ".shared"});
    line(space == ".global" ? "mov.u64 w, cells;" : is_local ? "mov.u64 w, mine;" : "mov.u64 w, tile;");
    line("add.u64 a, a, w;");
    if (below(4) != 0) return space;
    line("cvta{}.u64 a, a;", space);
    return "";
  }

  void access(bool loads) {
    const std::string type = pick({".b32", ".b32", ".s8", ".u16", ".v2.b32", ".v4.b32"});
    const std::string space = address(type == ".v4.b32"   ? 16
                                      : type == ".v2.b32" ? 8
                                      : type == ".b32"    ? 4
                                      : type == ".u16"    ? 2
                                                          : 1);
    const std::string data = type == ".v4.b32"   ? "{v1, v4, v2, v5}"
                             : type == ".v2.b32" ? "{v3, v0}"
                                                 : variable();
    loads ? words({guard(), "ld", space, type, " ", data, ", [a]"})
          : words({guard(), "st", space, type, " [a], ", data});
    if (loads && type == ".b32" && below(2) == 0)
      words({"ld", space, ".b32 ", variable(), ", [a+", pick({"4", "12"}), "]"});
  }

  void atomic() {
    words({"and.b32 t, ", variable(), ", 63; mul.wide.u32 a, t, 4"});
    const std::string space = pick({".global", ".shared"});
    line("mov.u64 w, {}; add.u64 a, a, w;", space == ".global" ? "cells" : "tile");
    words({guard(), "atom", space, pick({".add.u32 ", ".add.u32 ", ".exch.b32 "}), variable(), ", [a], ",
           operand()});
  }

  void exchange() {
    if (below(3) == 0) return words({"vote.sync.ballot.b32 ", variable(), ", ", predicate(), ", -1"});
    words({"shfl.sync.", pick({"up", "down", "bfly", "idx"}), ".b32 ", variable(), ", ", variable(), ", ",
           operand(), ", ", pick({"31", "0", "0x181f"}), ", -1"});
  }

  void body(unsigned depth, bool is_uniform) {
    for (unsigned count = 1 + below(4); count != 0; --count) statement(depth + 1, is_uniform);
  }

  void condition(unsigned depth) {
    const unsigned label = labels_++;
    comparison("p");
    line("@p bra else{};", label);
    body(depth, false);
    if (below(12) == 0) line("ret;");
    line("bra end{0}; else{0}:", label);
    if (below(2) == 0) body(depth, false);
    line("end{}:", label);
  }

  // The body of a loop that changes no memory.
  void search() {
    for (unsigned count = 1 + below(2); count != 0; --count) {
      access(/*loads=*/true);
      below(4) == 0 ? floating() : arithmetic();
    }
  }

  void loop(unsigned depth, bool is_uniform) {
    const unsigned label = labels_++;
    const bool has_one_count = below(2) == 0;
    has_one_count ? line("mov.u32 n{}, 3;", depth) : line("and.b32 n{}, {}, 5;", depth, variable());
    line("again{}:", label);
    below(3) == 0 ? search() : body(depth, is_uniform && has_one_count);
    line("sub.u32 n{0}, n{0}, 1; setp.gt.s32 p, n{0}, 0; @p bra again{1};", depth, label);
  }

  // Threads meet only where all that have not exited will come.
  void statement(unsigned depth, bool is_uniform) {
    const unsigned kind = below(depth < 3 ? 20 : 15);
    if (kind < 6) return arithmetic();
    if (kind < 8) return floating();
    if (kind < 12) return access(below(2) == 0);
    if (kind < 13) return atomic();
    if (kind < 15) return !is_uniform ? arithmetic() : below(2) == 0 ? exchange() : line("bar.sync 0;");
    kind < 18 ? condition(depth) : loop(depth, is_uniform);
  }

  std::mt19937 random_;
  const bool may_overrun_;
  std::string text_;
  unsigned labels_ = 0;
};

}  // namespace

std::string random_kernel(uint32_t seed) { return Writer{seed}.kernel(); }

}  // namespace opencudart::cpu::testing
