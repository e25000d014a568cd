// Which multiplications and additions without a rounding mode the assembler fuses. The manual leaves it open.
#include <fmt/core.h>

#include "compat_tests/cases/kernel/support/sweep.hpp"

using corpus::Sweep;

extern "C" const unsigned char contraction_image[], contraction_debug_image[], contraction_no_fmad_image[],
    contraction_unoptimised_image[];

namespace {

// The code runs after m = a * b and n = c * e, has the spare register z, and leaves its results in d0 to d2.
void add_use(Sweep& sweep, std::string_view types, std::string_view note, std::string_view code) {
  for (const std::string& type : corpus::expand(types)) {
    const unsigned bits = corpus::OperandType{type}.register_bits();
    sweep.add(fmt::format("mul.{} {}", type, note), "T T T = T T T T",
              fmt::format(".reg .b{} m, n, z; $ m, a, b; $ n, c, e; {}", bits,
                          corpus::replace_all(std::string{code}, "$B", fmt::format("b{}", bits))));
  }
}

// Each word of `sums` gives a result: "m+c" is the sum of those registers, and "m" a copy.
void add_sums(Sweep& sweep, std::string_view types, std::string_view sums) {
  std::string code;
  for (unsigned index = 0; const std::string& sum : corpus::split(sums, ' ')) {
    code += sum.size() == 1
                ? fmt::format("mov.$B d{}, {}; ", index++, sum)
                : fmt::format("{}.$T d{}, {}, {}; ", sum[1] == '+' ? "add" : "sub", index++, sum[0], sum[2]);
  }
  add_use(sweep, types, fmt::format("in {}", sums), code);
}

void observe_differences(std::string_view label, const corpus::Module& module) {
  const corpus::DeviceArray<float> values{{1.1F, 1.7F, 1.87F, 0, 0}};
  PREPARE(module.run("differences", {}, values.address()));
  const std::vector<float> results = values.read();
  compat::record(std::string{label}, fmt::format("{:a} {:a}", results[3], results[4]));
}

}  // namespace

COMPAT_CASE("contraction/types and modifiers must agree and name no rounding") {
  Sweep sweep;
  sweep.ignore_nan_payloads();
  for (const char* sum : {"m+c", "c+m", "m-c", "c-m"}) add_sums(sweep, "{f32,f64,{f16,bf16}{,x2}}", sum);
  for (const std::string& modifiers : corpus::expand("{.ftz,.sat,.ftz.sat,.rn,}")) {
    sweep.add(fmt::format("mul{{,.ftz,.sat,.rn}}.{{f32,f16}} before add{}", modifiers), "T = T T T",
              fmt::format("$ d0, a, b; add{}.$T d0, d0, c;", modifiers));
  }
  sweep.add("mul{,.rz}.f{32,64} before add.rz", "T = T T T", "$ d0, a, b; add.rz.$T d0, d0, c;");
  sweep.add("mul.f32 with literals", "T = T", "$ r, a, 0f3F8CCCCD; sub.f32 d0, 0f3E99999A, r;");
  sweep.run();
}

COMPAT_CASE("contraction/a product is followed through copies and negations") {
  Sweep sweep;
  sweep.ignore_nan_payloads();
  const std::string_view types = "{f32,f64,f16}";
  add_use(sweep, types, "copied", "mov.$B z, m; add.$T d0, z, c;");
  add_use(sweep, "{f32,f64,{f16,bf16}{,x2}}", "negated", "neg.$T z, m; add.$T d0, z, c;");
  add_use(sweep, types, "negated and subtracted", "neg.$T z, m; sub.$T d0, c, z; sub.$T d1, z, e;");
  add_use(sweep, types, "made positive", "abs.$T z, m; add.$T d0, z, c;");
  add_use(sweep, types, "or else another value", "selp.$B z, m, e, live; add.$T d0, z, c;");
  add_use(sweep, types, "whose factor is overwritten", "mov.$B a, e; add.$T d0, m, c; mov.$B d1, a;");
  add_use(sweep, types, "whose register is used again", "add.$T d0, m, c; $ m, b, e; mov.$B d1, m;");
  add_use(sweep, "{f32,f64}", "converted to its own type", "cvt.$T.$T z, m; add.$T d0, z, c;");
  sweep.add("mul.ftz.{f32,f16} before neg.ftz", "T = T T T",
            "$ d0, a, b; neg.ftz.$T d0, d0; add.ftz.$T d0, d0, c;");
  sweep.run();
}

COMPAT_CASE("contraction/every use must be a sum, and the product with fewer uses wins") {
  Sweep sweep;
  sweep.ignore_nan_payloads();
  for (const char* sums :
       {"m+c m", "m+c e-m m-a", "m+m", "m+n", "n+m", "m-n", "n-m", "m+n m", "m+n n", "m+n m+e", "m+e m+n",
        "m+n m-n", "m+n n-m", "m+n m+e n+a", "m+e n+a m+n", "m+e n+m n+a", "m+n m+e n"}) {
    add_sums(sweep, "{f32,f64}", sums);
  }
  add_use(sweep, "f32", "in a sum and an fma", "add.f32 d0, m, c; fma.rn.f32 d1, c, e, m;");
  add_use(sweep, "f32", "in a sum and a rounded sum", "add.f32 d0, m, c; add.rn.f32 d1, m, e;");
  sweep.run();
}

COMPAT_CASE("contraction/both operations must be in one basic block") {
  Sweep sweep;
  for (const char* between :
       {"unused:", "bra next; next:", "bar.sync 0;", "st.global.u32 [in_global], lane;",
        "@live st.global.u32 [in_global], lane;", "@live ld.global.u32 d1, [operands];",
        "@live add.u32 d1, lane, 1;", "@live bra next; st.global.u32 [in_global], lane; next:", "membar.gl;",
        "fence.proxy.async;", "div.rn.f32 d1, c, e;", "sqrt.rn.f32 d1, c;", "rcp.rn.f32 d1, c;",
        "div.u32 d1, c, 7;", "rem.u32 d1, c, 7;", "div.s32 d1, c, 7;",
        "cvt.u64.u32 x, c; rem.u64 x, x, 7; cvt.u32.u64 d1, x;"}) {
    add_use(sweep, "f32", fmt::format("before {}", between), fmt::format("{} add.f32 d0, m, c;", between));
  }
  add_use(sweep, "f32", "with a guarded sum", "@live add.f32 d0, m, c;");
  add_use(sweep, "f32", "under a guard", "mov.b32 z, e; @live $ z, a, c; add.f32 d0, z, b;");
  add_use(sweep, "f32", "with a sum here and one in a branch",
          "add.f32 d0, m, c; @live bra done; st.global.u32 [in_global], lane; add.f32 d1, m, e; done:");
  add_use(sweep, "f32", "in a loop",
          "and.b32 r, lane, 3; top: $ z, a, b; sub.f32 a, z, c; sub.s32 r, r, 1; setp.ge.s32 p, r, 0; "
          "@p bra top; mov.b32 d0, a;");
  sweep.run();
}

COMPAT_CASE("contraction/an optimised build fuses") {
  observe_differences("default", corpus::Module{contraction_image});
}

COMPAT_CASE("contraction/nothing is fused in a build that forbids it") {
  observe_differences("-fmad=false", corpus::Module{contraction_no_fmad_image});
  observe_differences("-G", corpus::Module{contraction_debug_image});
  observe_differences("-Xptxas -O0", corpus::Module{contraction_unoptimised_image});
}

COMPAT_CASE("contraction/nothing is fused in PTX that is loaded without optimisation") {
  const std::string ptx = corpus::ptx_module(
      ".visible .entry differences(.param .u64 values) { .reg .b64 at; .reg .f32 a, b, c; "
      "ld.param.u64 at, [values]; ld.v2.f32 {a, b}, [at]; ld.f32 c, [at+8]; "
      "mul.f32 a, a, b; sub.f32 a, a, c; st.f32 [at+12], a; }");
  observe_differences("level 0", corpus::Module{ptx, {CU_JIT_OPTIMIZATION_LEVEL, 0}});
  observe_differences("level 1", corpus::Module{ptx, {CU_JIT_OPTIMIZATION_LEVEL, 1}});
  observe_differences("debug information", corpus::Module{ptx, {CU_JIT_GENERATE_DEBUG_INFO, 1}});
}
