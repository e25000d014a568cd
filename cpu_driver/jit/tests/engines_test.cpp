// Compiled code gives the interpreter's results and reports, whenever it takes over.
#include <doctest/doctest.h>

#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/tests/rig.hpp"
#include "cpu_driver/jit/compiler.hpp"
#include "cpu_driver/jit/jit.hpp"
#include "cpu_driver/jit/tests/random_kernel.hpp"

using namespace opencudart::cpu;
using namespace opencudart::cpu::testing;

namespace {

// Leaves about half of its chances to the interpreter.
class FickleEngine final : public Engine {
 public:
  explicit FickleEngine(Block& block) : compiled_(jit::make_eager_engine(block)) {}

  bool run_in_lockstep() override { return random_() % 2 == 0 && compiled_->run_in_lockstep(); }
  void run(Warp& warp) override {
    if (random_() % 2 == 0) compiled_->run(warp);
  }

 private:
  std::unique_ptr<Engine> compiled_;
  std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

std::unique_ptr<Engine> make_fickle_engine(Block& block) { return std::make_unique<FickleEngine>(block); }

struct Outcome {
  CUresult status;
  std::string report;
  std::vector<uint32_t> cells;

  bool operator==(const Outcome&) const = default;
};

Outcome outcome_of(const Rig& rig, Launch launch, EngineMaker engine) {
  const std::span cells{&rig.cell(0), random_kernel_cells};
  for (uint32_t index = 0; uint32_t& cell : cells) cell = index++ % 3 == 0 ? index : index * 0x85ebca6b;
  launch.make_engine = engine;
  launch.has_one_worker = true;
  const LaunchResult result = rig.run(launch);
  return {result.status, result.report(), {cells.begin(), cells.end()}};
}

Outcome same_on_every_engine(const std::string& body, const Launch& launch) {
  const Rig rig{body, "", random_kernel_cells};
  const Outcome expected = outcome_of(rig, launch, nullptr);
  const size_t failures = jit::compiler_counts().failures;
  for (const EngineMaker engine : {jit::make_eager_engine, jit::make_eager_engine, make_fickle_engine}) {
    const Outcome seen = outcome_of(rig, launch, engine);
    CHECK(seen.report == expected.report);
    CHECK((seen == expected));
  }
  CHECK(jit::compiler_counts().failures == failures);
  return expected;
}

}  // namespace

// JIT_SEEDS=1000 runs more of them.
TEST_CASE("random kernels") {
  constexpr std::array<Extent, 6> blocks{
      {{64, 1, 1}, {16, 6, 1}, {96, 1, 1}, {8, 8, 1}, {70, 1, 1}, {12, 8, 1}}};
  const char* asked = std::getenv("JIT_SEEDS");
  const uint32_t seeds = asked != nullptr ? std::stoul(asked) : 48;
  const size_t compiled = jit::compiler_counts().regions;
  size_t faults = 0;
  for (uint32_t seed = 1; seed <= seeds; ++seed) {
    CAPTURE(seed);
    const Outcome outcome =
        same_on_every_engine(random_kernel(seed), {.grid = {3, 1, 1}, .block = blocks[seed % blocks.size()]});
    faults += outcome.status != CUDA_SUCCESS ? 1 : 0;
  }
  CHECK(jit::compiler_counts().regions > compiled + seeds);
  CHECK(faults <= seeds / 8);
}

TEST_CASE("a hot loop is compiled in the background, and a program may be unloaded meanwhile") {
  const std::string body = R"(
    ld.global.u32 s, [own]; mov.u32 r, 0;
    again: mad.lo.u32 s, s, 1664525, r; add.u32 r, r, 1; setp.lt.u32 p, r, 200000; @p bra again;
    st.global.u32 [own], s; ret;)";
  const Launch launch{.block = {64, 1, 1}};
  const Rig rig{body, "", random_kernel_cells};
  const Outcome expected = outcome_of(rig, launch, nullptr);
  for (int program = 0; program < 8; ++program)
    CHECK((outcome_of(Rig{body, "", random_kernel_cells}, launch, jit::make_tiered_engine) == expected));

  const size_t compiled = jit::compiler_counts().regions;
  for (int launches_after = 0;
       launches_after<8; launches_after += jit::compiler_counts().regions> compiled ? 1 : 0) {
    REQUIRE((outcome_of(rig, launch, jit::make_tiered_engine) == expected));
    REQUIRE(jit::compiler_counts().failures == 0);
  }
}

TEST_CASE("a late overrun and a late misalignment are reported as the interpreter reports them") {
  for (const char* step :
       {"mad.wide.u32 x, r, 128, own;", "mul.lo.u32 s, tid, r; mad.wide.u32 x, s, 36, cells;",
        "shr.u32 s, r, 6; mad.wide.u32 x, s, 2, own;"}) {
    const Outcome outcome = same_on_every_engine(
        std::string{"mov.u32 r, 0; again: "} + step + "st.global.u32 [x], r; add.u32 r, r, 1; bra again;",
        {.block = {32, 1, 1}});
    CHECK(outcome.status != CUDA_SUCCESS);
  }
}

TEST_CASE("lanes and warps take a spin lock by turns") {
  const Outcome outcome = same_on_every_engine(R"(
    setp.eq.u32 p, tid, 0; @p st.global.v2.u32 [cells], {0, 0}; bar.sync 0;
    spin: atom.global.cas.b32 r, [cells], 0, 1; setp.ne.u32 p, r, 0; @p bra spin;
    ld.volatile.global.u32 s, [cells+4]; add.u32 s, s, 1; st.volatile.global.u32 [cells+4], s;
    atom.global.exch.b32 r, [cells], 0; ret;)",
                                               {.block = {64, 1, 1}});
  CHECK(outcome.cells[1] == 64);
}

TEST_CASE("a warp that spins on a plain load lets the warp that it waits for run") {
  const Outcome outcome = same_on_every_engine(R"(
    setp.lt.u32 p, tid, 32; @p bra wait; st.global.u32 [cells], 77; ret;
    wait: ld.global.u32 r, [cells]; setp.ne.u32 p, r, 77; @p bra wait; st.global.u32 [own+4], r; ret;)",
                                               {.block = {64, 1, 1}});
  CHECK(outcome.cells[32] == 77);
}

TEST_CASE("lanes that wait at different barriers' instructions meet") {
  const Outcome outcome = same_on_every_engine(R"(
    and.b32 r, tid, 1; setp.eq.u32 p, r, 0; @p bra even;
    st.global.u32 [own], 5; barrier.sync 0; ret;
    even: barrier.sync 0; ld.global.u32 r, [own+4]; st.global.u32 [own], r; ret;)",
                                               {.block = {64, 1, 1}});
  CHECK(std::count(outcome.cells.begin(), outcome.cells.begin() + 64, 5) == 64);
}

TEST_CASE("one row of a block stores to shared memory where the next row would have") {
  const Outcome outcome = same_on_every_engine(R"(
    .shared .align 4 .b32 tile[16]; .reg .b64 y;
    mov.u64 y, tile; mad.wide.u32 x, tid, 4, y; mov.u32 r, %tid.y; setp.eq.u32 p, r, 0;
    @p st.shared.u32 [x], 9; bar.sync 0; ld.shared.u32 s, [x]; st.global.u32 [own], s; ret;)",
                                               {.block = {16, 2, 1}});
  CHECK(std::count(outcome.cells.begin(), outcome.cells.begin() + 16, 9) == 16);
}
