// What the assembler and the loader decide: the meaning of rare spellings, which image runs, and its
// registers.
#include <fmt/core.h>

#include "compat_tests/cases/kernel/support/probe.hpp"

extern "C" const unsigned char targets_specific_image[], targets_older_image[], targets_both_ptx_image[],
    targets_older_source_image[];

using namespace corpus;

namespace {

struct Spelling {
  std::string body;  // Leaves its answer in x. It has the registers p, f, g, r, s and y.
  std::string declarations{};
};

void observe_spellings(const std::vector<Spelling>& spellings) {
  std::string text;
  for (size_t index = 0; const auto& [body, declarations] : spellings) {
    text += fmt::format(
        "{}\n.entry k{}(.param .u64 out) {{ .reg .pred p; .reg .f32 f; .reg .f64 g; .reg .b32 r, s; "
        ".reg .b64 x, y, to;\n{}\nld.param.u64 to, [out]; st.u64 [to], x; }}\n",
        declarations, index++, body);
  }
  const Module module{ptx_module(text)};
  for (size_t index = 0; const Spelling& spelling : spellings) {
    const DeviceArray<Bits> answer(1);
    PREPARE(module.run(fmt::format("k{}", index++), {}, answer.address()));
    compat::observe(spelling.body, fmt::format("{:#x}", answer.read()[0]));
  }
}

void observe_target(const unsigned char* image) {
  const DeviceArray<Bits> results(2);
  OBSERVE(Module{image}.run("name_target", {}, results.address()));
  compat::observe("the architecture, and whether it is specific",
                  compat::words(results.read()[0], results.read()[1]));
}

}  // namespace

COMPAT_CASE("assembler/constant expressions") {
  std::vector<Spelling> spellings;
  for (const char* integer :
       {"1+2*3",     "(1+2)*3", "1<<4|3",        "-7/2",        "-7U/2",       "-7 % 4",
        "-16>>2",    "-16U>>2", "~0>>1",         "(.s64)~0>>1", "(.u64)-8>>1", "1<<65",
        "!5+!0",     "3&6^1",   "-1<1",          "-1<1U",       "2>=2&&0||7",  "1!=2==1",
        "0?5:1?6:7", "- -4",    "010+0x10+0b10", "WARP_SZ*2",   "1.5<2.0",     "0xffffffffffffffff/2"}) {
    spellings.push_back({fmt::format("mov.u64 x, {};", integer)});
  }
  for (const char* real : {"1.0/3.0", "-(2.5e1+.5)*2.0", "0d4000000000000000*3.0", "1e2"}) {
    spellings.push_back({fmt::format("mov.f64 g, {}; mov.b64 x, g;", real)});
    spellings.push_back({fmt::format("mov.f32 f, {}; mov.b32 r, f; cvt.u64.u32 x, r;", real)});
  }
  observe_spellings(spellings);
}

COMPAT_CASE("assembler/addresses, initial values and declarations") {
  observe_spellings({
      {"ld.global.u64 x, [table+2*8];", ".global .u64 table[] = {1+1, 2*3, 1<<40, -1};"},
      {"ld.global.u64 x, [table+1<<3];"},
      {"ld.global.u64 x, table[3];"},
      {"mov.u32 r, 1; ld.global.u64 x, table[r+1];"},
      {"mov.u64 y, table[1]; ld.global.u64 x, [y];"},
      {"mov.u64 y, table+24; ld.global.u64 x, [y+-8];"},
      {"ld.global.u64 y, [pointer]; ld.u64 x, [y];", ".global .u64 pointer = generic(table)+2*4;"},
      {"ld.global.u64 x, [grid+24];", ".global .u64 grid[2][2] = {{1, 2}, {3, 4}};"},
      {".global .u64 inner = 77; ld.global.u64 x, [inner];"},
      {".const .u64 fixed[2] = {5, 6}; ld.const.u64 x, [fixed+8];"},
      {".local .u64 cell<3>; st.local.u64 [cell2], 9; ld.local.u64 x, [cell2];"},
      {".reg .v2 .b32 pair; mov.b32 pair.x, 1; mov.b32 pair.y, 2; mov.b64 x, {pair.x, pair.y};"},
      {"mov.u64 x, 1; @%is_explicit_cluster mov.u64 x, 2;"},
      {"call (x), twice, (3*7);", ".func (.reg .b64 out) twice(.reg .b64 in) { add.u64 out, in, in; }"},
      {"mov.u64 x, 3; mov.u32 r, %tid.x; setp.ne.u32 p, r, 0; @p brkpt;"},
  });
}

COMPAT_CASE("assembler/code for one architecture is preferred") { observe_target(targets_specific_image); }
COMPAT_CASE("assembler/older PTX serves where no machine code does") { observe_target(targets_older_image); }
COMPAT_CASE("assembler/the newest PTX that fits is chosen") { observe_target(targets_both_ptx_image); }
COMPAT_CASE("assembler/machine code from older PTX is preferred to newer PTX") {
  observe_target(targets_older_source_image);
}

// The exact counts are left out, since they change with the compiler's release.
COMPAT_CASE("assembler/registers limit a block") {
  const Module module{targets_specific_image};
  const DeviceArray<Bits> results(2);
  for (const char* kernel : {"few_registers", "many_registers", "many_within_bounds", "few_within_bounds"}) {
    const int registers = module.attribute(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS);
    const unsigned most = module.attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    compat::observe(kernel, compat::words("over 64 registers:", registers > 64, "spills:",
                                          module.attribute(kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES) > 0,
                                          "takes 1024 threads:", most == 1024));
    OBSERVE(module.run(kernel, {{1}, {most}}, results.address()));
    OBSERVE(module.run(kernel, {{1}, {most + 1}}, results.address()));
  }
}
