// The parser and the linker, on PTX that nvcc would not write.
#include <doctest/doctest.h>

#include "cpu_driver/ptx/body.hpp"
#include "cpu_driver/ptx/linker.hpp"
#include "cpu_driver/ptx/tests/refusal.hpp"

using namespace opencudart;
using namespace opencudart::cpu;
using namespace testing;

namespace {

ptx::Module module_of(const std::string& text) { return ptx::parse_module(ptx_header + text); }

// Of a mistake on the fourth line.
std::string complaint(const std::string& text) {
  const Refusal refusal = refusal_of([&] {
    for (const ptx::Function& function : module_of(text).functions) std::ignore = ptx::parse_body(function);
  });
  CHECK(refusal.code == CUDA_ERROR_INVALID_PTX);
  const std::string_view place = "PTX line 4: ";
  return refusal.message.starts_with(place) ? refusal.message.substr(place.size())
                                            : "elsewhere: " + refusal.message;
}

std::string complaint_in_body(const std::string& text) { return complaint(".entry k() { " + text + " }"); }

ptx::Linked linked_from(const std::string& first, const std::string& second) {
  std::vector<ptx::Module> modules;
  modules.push_back(module_of(first));
  modules.push_back(module_of(second));
  return ptx::Linked{std::move(modules)};
}

}  // namespace

TEST_CASE("a mistake is named, with its line") {
  CHECK(complaint("hello") == "expected a function or a variable, found 'hello'");
  CHECK(complaint(".global .u33 x;") == "expected a type, found '.u33'");
  CHECK(complaint(".global .align 3 .u8 x;") == "an alignment must be a power of two");
  CHECK(complaint(".global .u8 x[2] = {1, 2, 3};") == "'x' has too many initial values");
  CHECK(complaint(".global .u8 x = 0x;") == "'0x' is not a number");
  CHECK(complaint(".global .u8 x") == "expected ';', but the text ends");
  CHECK(complaint(".entry k() { {\n}") == "'{' is never closed");
  CHECK(complaint("/* \n") == "a comment is never closed");
  CHECK(complaint(".file 1 \"a.cu\n\"") == "a string is never closed");
  CHECK(complaint("\x1b[2J") == "unexpected byte 0x1b");
  CHECK(complaint_in_body("again: again:") == "'again' is defined twice");
  CHECK(complaint_in_body("@p ret;") == "a guard must be a predicate register");
  CHECK(complaint_in_body("ld.u32 r, [];") == "an address is empty");
  CHECK(complaint_in_body("a: .branchtargets x, x; b: .branchtargets a, a;") ==
        "a branch target must be a label");
  CHECK(complaint_in_body("call;") == "a call names no function");
}

TEST_CASE("what is past a limit is refused") {
  CHECK(complaint(".global .u64 x[4294967296][4294967296];") ==
        "'x' is larger than the limit of 1099511627776 bytes");
  CHECK(complaint_in_body(".local .b8 x[524289];") ==
        "'x' takes a thread's memory past the limit of 524288 bytes");
  CHECK(refusal_of([] { std::ignore = ptx::parse_module(".version 99.0\n.target sm_90\n"); }).code ==
        CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
}

TEST_CASE("only the registers that are used are made") {
  const ptx::Module module =
      module_of(".entry k() { .reg .b32 %r<4000000000>; add.u32 %r3999999999, %r1, %r1; }");
  CHECK(ptx::parse_body(module.functions[0]).registers.size() == 2);
}

TEST_CASE("an inner scope has its own registers and labels") {
  const ptx::Module module = module_of(
      ".entry k() { .reg .b32 r; neg.s32 r, r; { .reg .b32 r; neg.s32 r, r; bra end; end: } bra end; end: }");
  const std::vector<ptx::Instruction> instructions = ptx::parse_body(module.functions[0]).instructions;
  CHECK(instructions[0].operands[0].index != instructions[1].operands[0].index);
  CHECK(instructions[2].operands[0].index == 3);
  CHECK(instructions[3].operands[0].index == 4);
}

TEST_CASE("a name leads to the module's own definition, or else to the strongest exported one") {
  const ptx::Linked linked =
      linked_from(".global .u8 own; .weak .global .u8 shared; .extern .global .u8 other, missing;",
                  ".global .u8 own; .visible .global .u8 shared, other;");
  const auto home_of = [&](uint32_t module, std::string_view name) {
    const std::optional<ptx::Symbol> symbol = linked.resolve(module, name);
    return symbol ? static_cast<int>(linked.variables()[symbol->index].module) : -1;
  };
  CHECK(home_of(0, "own") == 0);
  CHECK(home_of(1, "own") == 1);
  CHECK(home_of(0, "shared") == 1);
  CHECK(home_of(0, "other") == 1);
  CHECK(home_of(0, "missing") == -1);
  CHECK(refusal_of([] { linked_from(".visible .func f() {}", ".visible .func f() {}"); }).message ==
        "PTX line 4: 'f' is defined twice");
}
