// Where lanes meet again, and who counts at a barrier.
#include <doctest/doctest.h>

#include "cpu_driver/interpreter/tests/rig.hpp"

using namespace opencudart::cpu;
using namespace testing;

TEST_CASE("lanes wait at the end of a long loop that is not waiting for them") {
  const std::string count = "add.u32 s, s, 1; setp.lt.u32 q, s, ";
  for (const std::string& body : {
           count + "300000;",
           "atom.add.u32 r, [cells+128], 1;" + count + "100000;",
           "ld.volatile.u32 r, [cells+128]; st.u32 [cells+132], r;" + count + "1000;",
           "nanosleep.u32 100;" + count + "100;",
           "call (r), same, (s);" + count + "100000;",
           std::string{"atom.add.u32 s, [cells+128], 1; setp.lt.u32 q, s, 5000;"},
           std::string{
               "ld.u32 s, [cells+128]; add.u32 s, s, 1; st.u32 [cells+128], s; setp.lt.u32 q, s, 100000;"},
       }) {
    CAPTURE(body);
    const Rig rig{"mov.u32 s, 0; setp.ne.u32 p, tid, 5; @p bra after; top: " + body +
                      "@q bra top; after: activemask.b32 s; st.u32 [own], s;",
                  ".func (.reg .b32 out) same(.reg .b32 in) { mov.u32 out, in; }"};
    CHECK(rig.run({.block = {32, 1, 1}}).status == CUDA_SUCCESS);
    CHECK(std::count(&rig.cell(0), &rig.cell(32), 0xffffffff) == 32);
  }
}

TEST_CASE("lanes that hold a lock get past those that wait for it") {
  for (const char* attempt : {
           "atom.cas.b32 r, [cells], 0, 1;",
           "nanosleep.u32 20000; atom.exch.b32 r, [cells], 1;",
           "call (r), try_lock, (cells);",
           "red.add.u32 [cells+8], 1; atom.exch.b32 r, [cells], 1;",
       }) {
    CAPTURE(attempt);
    const Rig rig{std::string{"wait: "} + attempt +
                      "setp.ne.u32 p, r, 0; @p bra wait; ld.u32 s, [cells+4]; add.u32 s, s, 1; "
                      "st.u32 [cells+4], s; st.volatile.u32 [cells], 0;",
                  ".func (.reg .b32 old) try_lock(.reg .b64 lock) { atom.cas.b32 old, [lock], 0, 1; }"};
    CHECK(rig.run({.block = {8, 1, 1}}).status == CUDA_SUCCESS);
    CHECK(rig.cell(1) == 8);
  }
}

TEST_CASE("a warp that arrives at a barrier and exits counts once") {
  const Rig rig{
      "setp.lt.u32 p, tid, 32; @p bra consume; setp.ge.u32 q, tid, 64; @q nanosleep.u32 100000; "
      "st.u32 [own], 1; bar.arrive 1, 96; ret; "
      "consume: bar.sync 1, 96; ld.u32 r, [own+128]; ld.u32 s, [own+256]; add.u32 r, r, s; st.u32 [own], r;"};
  CHECK(rig.run({.block = {96, 1, 1}}).status == CUDA_SUCCESS);
  CHECK(rig.cell(0) == 2);
}

TEST_CASE("a wait at the cluster's barrier ends once all have arrived, though not all have begun to wait") {
  // The first threads wait, and then set a flag. The others wait only when they have seen the flag.
  for (const char* first : {"32", "5"}) {
    const Rig rig{std::string{"barrier.cluster.arrive; setp.lt.u32 p, tid, "} + first +
                  "; @p bra early; poll: ld.volatile.u32 r, [cells]; setp.eq.u32 q, r, 0; @q bra poll; "
                  "barrier.cluster.wait; red.add.u32 [cells+4], 1; ret; "
                  "early: barrier.cluster.wait; st.volatile.u32 [cells], 1;"};
    CHECK(rig.run({.block = {64, 1, 1}}).status == CUDA_SUCCESS);
    CHECK(rig.cell(1) == 64 - std::stoi(first));
  }
}

TEST_CASE("a wait at the cluster's barrier sees what came before every arrival, and exits count") {
  const Rig rig{
      "setp.ge.u32 p, tid, 70; @p exit; setp.ge.u32 p, tid, 64; @p nanosleep.u32 100000; "
      "red.add.u32 [cells+400], 1; barrier.cluster.arrive; bar.sync 0; barrier.cluster.wait; "
      "barrier.cluster.arrive; barrier.cluster.wait; ld.u32 r, [cells+400]; st.u32 [own], r;"};
  CHECK(rig.run({.block = {96, 1, 1}}).status == CUDA_SUCCESS);
  CHECK(std::count(&rig.cell(0), &rig.cell(70), 70) == 70);
}
