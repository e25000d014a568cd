// Small inputs that stand for huge ones are refused by a limit, before they have taken much memory.
// The largest would take a minute under a sanitizer.
#include "cpu_driver/ptx/limits.hpp"

#include <doctest/doctest.h>

#include "cpu_driver/ptx/body.hpp"
#include "cpu_driver/ptx/images/container.hpp"
#include "cpu_driver/ptx/passes/register_packing.hpp"
#include "cpu_driver/ptx/tests/fat_binaries.hpp"
#include "cpu_driver/ptx/tests/memory_cap.hpp"
#include "cpu_driver/ptx/tests/refusal.hpp"
#include "cpu_driver/ptx/tests/repeated.hpp"

using namespace opencudart;
using namespace opencudart::cpu;
using namespace testing;

namespace {

std::string capped_complaint(const std::string& text, size_t mebibytes = 640) {
  const MemoryCap cap{mebibytes};
  const std::string message = refusal_of([&] {
                                const ptx::Module module = ptx::parse_module(ptx_header + text);
                                for (const ptx::Function& function : module.functions)
                                  std::ignore = ptx::parse_body(function);
                              }).message;
  return message.substr(message.find(':') + 1);
}

std::string capped_complaint_in_body(const std::string& text) {
  return capped_complaint(".entry k() { " + text + " }");
}

// Unchecked, so many of anything would take more than the cap.
constexpr size_t many = 10'000'000;

}  // namespace

TEST_CASE("a function with too much in it is refused under a memory cap" * doctest::skip(is_sanitized)) {
  const std::string too_many_statements = " a function has more than 1048576 statements";
  const std::string too_many_operands = " a function has more than 4194304 operands";
  CHECK(capped_complaint_in_body(repeated("a;", many)) == too_many_statements);
  CHECK(capped_complaint_in_body(repeated("{}", many)) == too_many_statements);
  CHECK(capped_complaint_in_body("a " + repeated("1,", many) + "1;") == too_many_operands);
  CHECK(capped_complaint_in_body(".reg .v4 .b32 r<9999999>; a " +
                                 repeated("r#,", ptx::limits::registers / 4 + 1) + "1;") ==
        " a function uses more than 1048576 registers");
  CHECK(capped_complaint_in_body(repeated(".loc 1 # 1 ", ptx::limits::statements + 1)) ==
        " a function has more than 1048576 source locations");
}

TEST_CASE("what is copied at each use counts at each use") {
  CHECK(capped_complaint_in_body("t: .branchtargets " + repeated("x,", 9999) + "x;" +
                                 repeated("brx 0, t;", 9999)) ==
        " a function has more than 4194304 operands");
  CHECK(capped_complaint(".func (" + repeated(".reg .b8 r#,", 9999) + ".reg .b8 r) f() {" +
                         repeated("ret;", 9999) + "}") == " a function has more than 4194304 operands");
}

TEST_CASE("a module with too much in it is refused under a memory cap" * doctest::skip(is_sanitized)) {
  const std::string too_many_symbols = " a module has more than 1048576 symbols";
  CHECK(capped_complaint(".global .u8 " + repeated("a,", many) + "a;") == too_many_symbols);
  CHECK(capped_complaint(".global .u8 a[] = {" + repeated("a,", 2 * many) + "a};") == too_many_symbols);
  CHECK(capped_complaint(".global .b128 a[] = {" + repeated("0,", 2 * many) + "0};") ==
        " a module has more than 268435456 bytes of initial values");
  CHECK(capped_complaint(repeated(".file 1\"\"", ptx::limits::symbols + 1)) == too_many_symbols);
  CHECK(capped_complaint(".func f(" + repeated(".reg.b8 a,", many / 2) + ".reg.b8 a);") ==
        " a module has more than 2097152 parameters");
}

TEST_CASE("deep nesting is refused under a memory cap") {
  const std::string nest = std::string(1'000'000, '{') + std::string(1'000'000, '}');
  CHECK(capped_complaint(".entry k()" + nest, 16) == " scopes are nested past the limit of 64");
  CHECK(capped_complaint(".entry k() { a " + nest + "; }", 16) ==
        " operands are nested past the limit of 64");
  CHECK(capped_complaint(".global .u8 x[] = " + nest, 16) == " initialisers are nested past the limit of 64");
}

TEST_CASE("many registers that live through many blocks are refused under a memory cap" *
          doctest::skip(is_sanitized)) {
  constexpr uint32_t count = 100'000;  // Of each. To follow them all would take forty times as long.
  ptx::FlowGraph graph(count);
  for (uint32_t block = 1; block < count; ++block) graph[block - 1] = {block};
  const std::vector<ptx::Width> widths(count, ptx::Width::word);
  const MemoryCap cap{64};
  ptx::RegisterPacker packer{graph, widths};
  for (uint32_t block = 0; block < count; ++block) packer.begin_block(block);
  for (uint32_t reg = 0; reg < count; ++reg) packer.read(reg);
  CHECK(refusal_of([&] { std::ignore = packer.pack(7); }).message ==
        "PTX line 7: a function's registers live across more than 268435456 edges of its flow graph in all");
}

TEST_CASE("a function just within the limits is parsed") {
  CHECK(capped_complaint_in_body(repeated("a;", ptx::limits::statements - 2)).empty());
}

TEST_CASE("compressed PTX gets no more memory than its size can fill") {
  for (const Flags flags : {lz4, zstd}) {
    const std::string boastful =
        patched(container(entry(ptx_header, 90, flags)), first_entry + 56, ptx::limits::module_bytes);
    const std::string spaces(4 << 20, ' ');
    const std::string honest = container(entry(spaces, 90, flags));
    const MemoryCap cap{16};
    CHECK(refusal_of([&] { std::ignore = ptx::unpack(boastful.data(), boastful.size(), 90); }).message ==
          "malformed fat binary: compressed PTX cannot be as large as it claims");
    CHECK(ptx::unpack(honest.data(), honest.size(), 90).modules.front().size() == spaces.size());
  }
}

TEST_CASE("PTX that decompresses past the limit is refused under a memory cap, whatever size it states") {
  const std::string bomb = container(entry(std::string(ptx::limits::module_bytes, ' '), 90, zstd));
  const MemoryCap cap{16};
  const auto complaint_of = [](const std::string& image) {
    return refusal_of([&] { std::ignore = ptx::unpack(image.data(), image.size(), 90); }).message;
  };
  CHECK(complaint_of(bomb) == "the PTX is larger than the limit of 256 MiB");
  CHECK(complaint_of(patched(bomb, first_entry + 56, uint64_t{1} << 20)) ==
        "malformed fat binary: compressed PTX is damaged");
}
