// What the engine refuses: bad PTX when a kernel is decoded, and bad accesses when it runs.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <iterator>
#include <random>
#include <sstream>

#include "cpu_driver/interpreter/builtins/device_heap.hpp"
#include "cpu_driver/interpreter/program/program_contents.hpp"
#include "cpu_driver/interpreter/tests/rig.hpp"
#include "cpu_driver/ptx/tests/memory_cap.hpp"
#include "cpu_driver/ptx/tests/repeated.hpp"

using namespace opencudart::cpu;
using namespace testing;

namespace {

std::string complaint(const std::string& body, const std::string& functions = "") {
  return refusal_of([&] { Rig{body, functions}; }).message;
}

}  // namespace

TEST_CASE("an instruction whose operands do not fit is refused, by name and line") {
  const std::string place = "kernel k: PTX line 5: ";
  CHECK(complaint("add.u32 r, r;") == place + "add.u32: too few operands");
  CHECK(complaint("min.f32 r, r, r, r, r;") == place + "min.f32: too many operands");
  CHECK(complaint("min.f32 r, r, r, r;") == place + "min.f32: it needs sm_100 or later");
  CHECK(complaint("add.f32 r, r, r, r;") == place + "add.f32: too many operands");
  CHECK(complaint("add.u64 x, x, r;") == place + "add.u64: 'r' has the wrong size");
  CHECK(complaint("add.u32 1, r, r;") == place + "add.u32: a result must be a register");
  CHECK(complaint("add.u32 r, r, nothing;") == place + "add.u32: 'nothing' is not defined");
  CHECK(complaint("ld.v4.u32 {r, s}, [own];") == place + "ld.v4.u32: an operand must have 4 elements");
  CHECK(complaint("bra nowhere;") == place + "bra: 'nowhere' is not a label");
  CHECK(complaint("add.fast.u32 r, r, r;") == "PTX line 5: add.fast.u32: there is no such instruction");
  CHECK(complaint("vote.sync.all.pred p, %laneid, -1;") ==
        place + "vote.sync.all.pred: an operand must be a predicate");
  CHECK(complaint("call missing;") == "PTX line 5: 'missing' is not defined");
}

TEST_CASE("an instruction whose types are out of order is refused") {
  CHECK(Rig{"cvt.rn.s32.f32 r, r;"}.run({}).status == CUDA_ERROR_NOT_SUPPORTED);
  // Read by position, these would put 4,096 bits in a matrix of 512 floats.
  CHECK(Rig{"mma.sync.aligned.m16n8k256.row.col.b1.b1.s32.s32.xor.popc {}, {r, r, r, r}, {" +
            repeated("r, ", 63) + "r}, {r, r, r, r};"}
            .run({})
            .status == CUDA_ERROR_NOT_SUPPORTED);
}

TEST_CASE("too many live registers are refused under a memory cap") {
  const std::string body =
      ".reg .b64 v<17000>;" + repeated("neg.s64 v#, x;", 17000) + repeated("st.u64 [own], v#;", 17000);
  const MemoryCap cap{64};
  CHECK(complaint(body).ends_with("live at once take more than 131072 bytes a thread"));
}

TEST_CASE("shared memory and parameters may reach their limits, but not pass them") {
  CHECK(complaint(".shared .b8 tile[262144]; st.u8 [tile], 1;").empty());
  CHECK(complaint(".shared .b8 tile[262145]; st.u8 [tile], 1;").ends_with("past the limit of 262144 bytes"));
  CHECK(complaint("", ".entry other(.param .b8 all[32764]) {}").empty());
  CHECK(complaint("", ".entry other(.param .b8 all[32765]) {}").ends_with("take more than 32764 bytes"));
}

TEST_CASE("an initialiser may not take a shared variable's address") {
  CHECK(complaint("", ".shared .b32 tile; .global .u64 pointer = generic(tile);") ==
        "PTX line 7: 'tile' is shared, so it has no address to initialise with");
}

TEST_CASE("a call may pass slots of no size") {
  const Rig rig{".param .b8 none[]; call (none), f, (none); call (none), malloc, (none); st.u32 [own], 1;",
                ".func (.param .b8 out[]) f(.param .b8 in[]) {}"};
  CHECK(rig.run({}).status == CUDA_SUCCESS);
  CHECK(rig.cell(0) == 1);
}

TEST_CASE("a function that cannot run fails only the calls that reach it through a pointer") {
  const Rig rig{"ld.u32 r, [cells]; mad.wide.u32 x, r, 8, table; ld.u64 x, [x]; call x, (), prototype;",
                ".func good() {} .func bad() { wgmma.fence; } .global .u64 table[] = {good, bad};"};
  CHECK(rig.run({}).status == CUDA_SUCCESS);
  rig.cell(0) = 1;
  CHECK(rig.run({}).report().find("PTX line 7: wgmma.fence: unsupported instruction") != std::string::npos);
}

// Each pattern of addresses has a path of its own through the checks.
TEST_CASE("the one lane that is out of bounds is found, in every pattern and space") {
  for (const char* space : {"global", "shared", "local"}) {
    for (const auto& [index, threads] : {std::pair{"mov.u32 r, tid;", 32U},
                                         {"mov.u32 r, tid;", 21},
                                         {"and.b32 r, tid, 24;", 32},
                                         {"mul.lo.u32 r, tid, 3;", 32},
                                         {"sub.u32 r, 40, tid;", 32}}) {
      // The offset in cells[0] moves the pattern about.
      const std::string base = space == std::string_view{"global"} ? "cells" : "array";
      const Rig rig{fmt::format(
          ".{0} .align 4 .b8 array[1024]; {1} st.u32 [own+4], r; ld.u32 s, [cells]; add.s32 r, r, s; "
          "mad.wide.s32 x, r, 4, {2}; ld.{3}.u32 r, [x];",
          base == "cells" ? "local" : space, index, base, space)};
      const auto run_at = [&, count = threads](uint32_t offset) {
        rig.cell(0) = offset;
        return rig.run({.block = {count, 1, 1}});
      };
      CAPTURE(index);
      REQUIRE(run_at(0).status == CUDA_SUCCESS);
      const auto [least, most] = std::ranges::minmax(std::span{&rig.cell(1), threads});
      CHECK(run_at(255 - most).status == CUDA_SUCCESS);
      CHECK(run_at(0 - least).status == CUDA_SUCCESS);
      CHECK(run_at(256 - most).report().find("it is 0 bytes past the end of") != std::string::npos);
      CHECK(run_at(0 - least - 1).report().find("it is 4 bytes before") != std::string::npos);
    }
  }
}

TEST_CASE("a kernel's parameters are read-only") {
  const Rig rig{"cvta.param.u64 x, first; st.u32 [x], 1;"};
  CHECK(rig.run({}).report().find("the kernel's read-only parameters") != std::string::npos);
}

TEST_CASE("the oldest output is lost when printf's buffer is full") {
  const Rig rig{"st.u32 [own], tid; cvta.global.u64 x, format; call (r), vprintf, (x, own);",
                ".global .u8 format[] = {37, 100, 10, 0};"};  // "%d\n"
  CHECK(rig.run({.block = {100, 1, 1}, .printf_bytes = 10}).output == "97\n98\n99\n");
}

TEST_CASE("the device heap runs out, and is whole again once its blocks are freed in any order") {
  DeviceHeap heap{4096, allocate_zeroed};
  std::vector<Address> blocks;
  while (const Address block = heap.allocate(40)) blocks.push_back(block);
  CHECK(blocks.size() == 64);
  CHECK(heap.find(blocks[0] + 39).size == 40);
  CHECK(heap.find(blocks[0] + 40).size == 0);
  CHECK_FALSE(heap.free(blocks[0] + 16));
  std::ranges::shuffle(blocks, std::mt19937{});
  for (const Address block : blocks) CHECK(heap.free(block));
  CHECK(heap.allocate(UINT64_MAX) == 0);
  const Address small = heap.allocate(1);
  const Address aligned = heap.allocate(1, 256);
  CHECK(aligned == small + 256);
  CHECK((heap.free(small) && heap.free(aligned)));
  CHECK(heap.allocate(4080) != 0);
}

TEST_CASE("a block of the heap may be used whole after another thread freed a shorter one at its address") {
  DeviceHeap heap{4096, allocate_zeroed};
  const Address block = heap.allocate(12);
  const Rig rig{fmt::format(
      "mov.u64 x, {}; st.u32 [x], 1; call cudaGraphSetConditional, (0, 0); st.u64 [x+8], x;", block)};
  // The callback stands for another worker, and acts in the middle of this one's turn.
  const auto replace = [&](uint64_t, uint32_t) { return heap.free(block) && heap.allocate(16) == block; };
  CHECK(rig.run({.heap = &heap, .set_conditional = replace}).report() == "");
}

TEST_CASE("damaged PTX is refused or runs, but never brings the process down") {
  std::istringstream sound{
      "ld.global.v2.u32 { r , s } , [ cells + 8 ] ; setp.lt.u32 p | q , tid , 5 ; @ p bra end ; "
      "cvt.rn.f64.s32 x , r ; shfl.sync.idx.b32 r , r , 7 , 31 , -32 ; call ( s ) , same , ( r ) ; "
      "atom.add.u32 r , [ own ] , s ; mov.b64 x , { r , s } ; end : bar.sync 0 ;"};
  const std::vector<std::string> words{std::istream_iterator<std::string>{sound}, {}};
  std::mt19937 random;
  std::map<bool, int> outcomes;
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<std::string> damaged = words;
    for (int i = 0; i <= trial % 2; ++i) damaged[random() % words.size()] = words[random() % words.size()];
    std::string body;
    for (const std::string& word : damaged) body += word + ' ';
    const Refusal refusal = refusal_of([&] {
      const Rig rig{body, ".func (.reg .b32 out) same(.reg .b32 in) { mov.b32 out, in; }"};
      const LaunchResult result = rig.run({.block = {40, 1, 1}});
      CHECK((result.status == CUDA_SUCCESS) == result.report().empty());
    });
    ++outcomes[refusal.message.empty()];
  }
  CHECK(outcomes[true] > 100);
  CHECK(outcomes[false] > 100);
}

TEST_CASE("an instruction that we lack fails only a kernel that reaches it") {
  for (const char* lacking : {"multimem.st.b32 [cells], r;", "call (r), cudaDeviceSynchronize, ();"}) {
    const Rig rig{std::string{"ld.u32 r, [cells]; setp.ne.u32 p, r, 0; @p "} + lacking +
                  "st.u32 [cells+4], 1;"};
    CHECK(rig.run({}).status == CUDA_SUCCESS);
    CHECK(rig.cell(1) == 1);
    rig.cell(0) = 1;
    CHECK(rig.run({}).status == CUDA_ERROR_NOT_SUPPORTED);
  }
}

TEST_CASE("kernels share the functions that they may call through pointers") {
  const std::string text =
      ptx_header + repeated(".func f#() {} .global .u64 pointer# = f#;", 200) +
      repeated(".entry k#() { .reg .b64 x; ld.global.u64 x, [pointer#]; call x, (), prototype; }", 200);
  const Image image{text.data(), text.size()};
  const auto program = Program::load({&image, 1}, 90);
  CHECK(program->contents().code_of(0).routines.size() == 1);
  CHECK(program->contents().code_of(0).callees == program->contents().code_of(199).callees);
}
