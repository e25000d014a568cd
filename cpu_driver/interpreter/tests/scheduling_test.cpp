// Kernels that end only if the right lanes, warps, blocks and launches get their turn.
#include <doctest/doctest.h>

#include <cfenv>
#include <future>

#include "cpu_driver/interpreter/tests/rig.hpp"

using namespace opencudart::cpu;
using namespace testing;

namespace {

// Counts the block in, and waits for `count` blocks.
std::string rendezvous(unsigned count) {
  return "setp.ne.u32 p, tid, 0; @p bra done; red.add.u32 [cells], 1; "
         "wait: ld.volatile.u32 r, [cells]; setp.lt.u32 p, r, " +
         std::to_string(count) + "; @p bra wait; done: bar.sync 0;";
}

}  // namespace

TEST_CASE("a block may wait for later ones, as many as the device holds") {
  const Rig rig{rendezvous(16)};
  CHECK(rig.run({.grid = {4, 2, 2}, .block = {256, 1, 1}, .multiprocessors = 2}).status == CUDA_SUCCESS);
  CHECK(rig.cell(0) == 16);
}

TEST_CASE("a block that polls between its barriers gives way too") {
  const Rig rig{
      "red.add.u32 [cells], 1; wait: ld.volatile.u32 r, [cells]; setp.lt.u32 p, r, 512; "
      "bar.red.or.pred p, 0, p; @p bra wait;"};
  CHECK(rig.run({.grid = {8, 1, 1}, .block = {64, 1, 1}}).status == CUDA_SUCCESS);
  CHECK(rig.cell(0) == 512);
}

TEST_CASE("launches from different threads may wait for one another") {
  const Rig rig{rendezvous(4)};
  std::array<std::future<LaunchResult>, 4> launches;
  for (auto& launch : launches) launch = std::async(std::launch::async, [&] { return rig.run({}); });
  for (auto& launch : launches) CHECK(launch.get().status == CUDA_SUCCESS);
}

// What these two can get wrong shows under ThreadSanitizer.
TEST_CASE("a flag carries plain data from one launch to another") {
  const Rig rig{
      "mov.u32 r, %ntid.y; setp.eq.u32 p, r, 1; @p bra wait; st.u32 [cells+4], 7; "
      "st.release.gpu.u32 [cells], 1; ret; "
      "wait: ld.acquire.gpu.u32 r, [cells]; setp.eq.u32 p, r, 0; @p bra wait; "
      "ld.u32 r, [cells+4]; st.u32 [cells+8], r;"};
  auto reader = std::async(std::launch::async, [&] { return rig.run({}); });
  CHECK(rig.run({.block = {1, 2, 1}}).status == CUDA_SUCCESS);
  CHECK(reader.get().status == CUDA_SUCCESS);
  CHECK(rig.cell(2) == 7);
}

TEST_CASE("the idle lanes of a load touch nothing that another thread may be writing") {
  const Rig rig{"ld.u32 r, [own+4]; add.u32 r, r, 1; st.u32 [own+4], r;"};
  auto launch = std::async(std::launch::async, [&] { return rig.run({.block = {5, 1, 1}}); });
  rig.cell(0) = 9;
  CHECK(launch.get().status == CUDA_SUCCESS);
  CHECK(rig.cell(5) == 1);
}

TEST_CASE("each thread may wait for the next, even with plain loads") {
  const Rig rig{
      "wait: ld.u32 r, [own+4]; setp.eq.u32 p, r, 0; @p bra wait; add.u32 r, r, 1; st.u32 [own], r;"};
  rig.cell(3) = 1;
  CHECK(rig.run({.block = {3, 1, 1}}).status == CUDA_SUCCESS);
  CHECK(rig.cell(0) == 4);
}

TEST_CASE("an endless kernel can be abandoned") {
  const Rig rig{"again: st.volatile.u32 [cells], 1; bra again;"};
  std::atomic<bool> abandon = false;
  auto launch =
      std::async(std::launch::async, [&] { return rig.run({.grid = {9, 1, 1}, .abandon = &abandon}); });
  while (std::atomic_ref{rig.cell(0)}.load() == 0) std::this_thread::yield();
  abandon = true;
  const LaunchResult result = launch.get();
  CHECK(result.status == CUDA_ERROR_LAUNCH_FAILED);
  CHECK(result.report().empty());
}

TEST_CASE("lanes meet again after a loop that they leave at different times, whatever the text's order") {
  const Rig rig{
      "mov.u32 r, tid; bra top; after: activemask.b32 s; st.u32 [own], s; ret; "
      "top: setp.eq.u32 p, r, 0; @p bra after; sub.u32 r, r, 1; bra top;"};
  CHECK(rig.run({.block = {32, 1, 1}}).status == CUDA_SUCCESS);
  for (size_t lane = 0; lane < 32; ++lane) CHECK(rig.cell(lane) == 0xffffffff);
}

TEST_CASE("a shuffle joins lanes that are in different functions") {
  const Rig rig{
      "setp.lt.u32 p, tid, 16; @p call (r), swap, (tid); @!p shfl.sync.bfly.b32 r, tid, 16, 31, -1; "
      "st.u32 [own], r;",
      ".func (.reg .b32 out) swap(.reg .b32 in) { shfl.sync.bfly.b32 out, in, 16, 31, -1; }"};
  CHECK(rig.run({.block = {32, 1, 1}}).status == CUDA_SUCCESS);
  for (uint32_t lane = 0; lane < 32; ++lane) CHECK(rig.cell(lane) == (lane ^ 16));
}

TEST_CASE("threads that exit count as arrived, and warps at different barriers are reported") {
  const Rig exits{
      "setp.ge.u32 p, tid, 40; @p exit; setp.eq.u32 p, 0, 0; bar.red.popc.u32 r, 0, p; st.u32 [own], r;"};
  CHECK(exits.run({.block = {128, 1, 1}}).status == CUDA_SUCCESS);
  CHECK(exits.cell(0) == 40);

  const Rig split{"shr.u32 r, tid, 5; bar.sync r;"};
  const LaunchResult result = split.run({.block = {64, 1, 1}});
  CHECK(result.status == CUDA_ERROR_LAUNCH_FAILED);
  CHECK(result.report() ==
        "opencudart: a barrier cannot complete in kernel k\n"
        "  block (0,0,0), in which 0 of 64 threads have exited\n"
        "  64 threads from (0,0,0) wait for the block at bar.sync, PTX line 5\n");
}

TEST_CASE("an mbarrier that lacks an arrival is reported") {
  const Rig rig{
      ".shared .b64 object; setp.eq.u32 p, tid, 0; @p mbarrier.init.shared.b64 [object], 65; bar.sync 0; "
      "mbarrier.arrive.shared.b64 x, [object]; "
      "wait: nanosleep.u32 100000; mbarrier.try_wait.shared.b64 p, [object], x; @!p bra wait;"};
  CHECK(
      rig.run({.block = {64, 1, 1}})
          .report()
          .ends_with(
              "64 threads from (0,0,0) wait for an mbarrier at mbarrier.try_wait.shared.b64, PTX line 5\n"));
}

namespace {

// Every thread arrives at an mbarrier that expects one more, and runs `wait`, in which TEST sets p.
Rig lacking_an_arrival(std::string wait) {
  wait.replace(wait.find("TEST"), 4, "mbarrier.try_wait.shared.b64 p, [at], x;");
  return Rig{
      ".shared .b64 object, other; .reg .b32 at; .reg .b64 now, end; mov.u32 at, object; mov.u32 s, 0; "
      "mov.u64 end, %globaltimer; add.u64 end, end, 20000000; setp.eq.u32 p, tid, 0; "
      "@p mbarrier.init.shared.b64 [object], 65; @p mbarrier.init.shared.b64 [other], 1; bar.sync 0; "
      "mbarrier.arrive.shared.b64 x, [object]; " +
      wait};
}

}  // namespace

TEST_CASE("a wait for an mbarrier is reported if it has no other way out, however it backs off") {
  for (const char* wait : {
           "wait: TEST @p bra done; bra wait; done:",
           "wait: mov.u32 s, object; add.u32 at, s, 0; TEST selp.u32 r, 1, 0, p; setp.eq.u32 q, r, 0; @q bra "
           "wait;",
           "wait: TEST @p ret; add.u32 s, s, 1; setp.lt.u32 q, s, 16; @q bra wait; mov.u64 now, "
           "%globaltimer; "
           "setp.lt.u64 q, now, end; @q bra wait; nanosleep.u32 1000; bra wait;",
           "setp.lt.u32 q, tid, 7; @q bra block; wait: TEST @!p bra wait; block: barrier.sync 1;",
       }) {
    CAPTURE(wait);
    const LaunchResult result = lacking_an_arrival(wait).run({.block = {64, 1, 1}});
    CHECK(result.report().find("wait for an mbarrier at mbarrier.try_wait") != std::string::npos);
  }
}

TEST_CASE("a wait for an mbarrier is not reported if it may end otherwise") {
  for (const char* wait : {
           "wait: TEST mov.u64 now, %globaltimer; setp.lt.and.u64 q, now, end, !p; @q bra wait;",
           "wait: TEST @p ret; add.u32 s, s, 1; setp.lt.u32 q, s, 300; @q bra wait;",
           "wait: TEST @p ret; atom.add.u32 r, [cells], 1; setp.lt.u32 q, r, 9000; @q bra wait;",
           // The loop brings the missing arrival itself.
           "wait: TEST @p ret; add.u32 s, s, 1; mad.lo.u32 r, tid, 1000, s; setp.eq.u32 q, r, 300; "
           "@q mbarrier.arrive.shared.b64 _, [object]; bra wait;",
           // It turns to an object whose phase has passed.
           "@p mbarrier.arrive.shared.b64 _, [other]; bar.sync 0; wait: add.u32 s, s, 1; setp.lt.u32 q, s, "
           "300; "
           "@q bra test; mov.u32 at, other; test: TEST @!p bra wait;",
       }) {
    CAPTURE(wait);
    CHECK(lacking_an_arrival(wait).run({.block = {64, 1, 1}}).status == CUDA_SUCCESS);
  }
}

TEST_CASE("a wait for an mbarrier that also polls the host may take any time") {
  const Rig rig = lacking_an_arrival(
      "wait: TEST @p ret; nanosleep.u32 1000000; ld.volatile.u32 r, [cells]; setp.eq.u32 q, r, 0; @q bra "
      "wait;");
  auto launch = std::async(std::launch::async, [&] { return rig.run({.block = {64, 1, 1}}); });
  CHECK(launch.wait_for(std::chrono::milliseconds{4500}) == std::future_status::timeout);
  std::atomic_ref{rig.cell(0)} = 1;
  CHECK(launch.get().status == CUDA_SUCCESS);
}

TEST_CASE("a kernel neither sees nor changes its caller's rounding") {
  const Rig rig{"ld.f32 r, [cells]; add.f32 r, r, 0f30000000; st.f32 [cells], r; add.rm.f32 r, r, r;"};
  rig.cell(0) = 0x3f800000;
  std::fesetround(FE_UPWARD);
  CHECK(rig.run({}).status == CUDA_SUCCESS);
  CHECK(std::fegetround() == FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  CHECK(rig.cell(0) == 0x3f800000);
}
