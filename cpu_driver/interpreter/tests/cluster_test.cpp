// What goes wrong between the blocks of a cluster.
#include <doctest/doctest.h>

#include "cpu_driver/interpreter/tests/rig.hpp"

using namespace opencudart::cpu;
using namespace opencudart::cpu::testing;

namespace {

// `p` says whether this is the cluster's first block, and `s` is the address of `word` in the other.
LaunchResult run_pair(const std::string& body) {
  return Rig{R"(.shared .align 8 .b64 word; mov.u32 r, %cluster_ctarank; setp.eq.u32 p, r, 0; xor.b32 r, r, 1;
                mov.u32 s, word; mapa.shared::cluster.u32 s, s, r; )" +
             body}
      .run({.grid = {4, 1, 1}, .block = {32, 1, 1}, .cluster = Extent{2, 1, 1}});
}

bool mentions(const LaunchResult& result, const char* text) {
  return result.report().find(text) != std::string::npos;
}

const std::string meet = "barrier.cluster.arrive; barrier.cluster.wait; ";

}  // namespace

TEST_CASE("another block's shared memory has bounds, and goes when that block exits") {
  CHECK(run_pair("st.shared::cluster.u32 [s+4], 1; " + meet).status == CUDA_SUCCESS);
  CHECK(mentions(run_pair("st.shared::cluster.u32 [s+8], 1; " + meet),
                 "0 bytes past the end of the 8 bytes of the shared memory of block ("));
  const LaunchResult late = run_pair("@p ret; " + meet + "st.shared::cluster.u32 [s], 1;");
  CHECK(late.status == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(mentions(late, ",0,0), which has exited"));
  CHECK(run_pair("mapa.shared::cluster.u32 s, s, 2; st.shared::cluster.u32 [s], 1;").status ==
        CUDA_ERROR_LAUNCH_FAILED);
}

TEST_CASE("a block that waits for an mbarrier is stuck only if the rest of its cluster is") {
  const std::string start = "mbarrier.init.shared.b64 [word], 32; " + meet;
  const std::string wait = "again: mbarrier.try_wait.parity.shared.b64 q, [word], 0; @!q bra again; ";
  const std::string late_arrival = R"(@p bra again; mov.u32 r, 0;
    count: add.u32 r, r, 1; setp.lt.u32 q, r, 500000; @q bra count;
    mbarrier.arrive.shared::cluster.b64 _, [s]; ret; )";
  CHECK(run_pair(start + late_arrival + wait).status == CUDA_SUCCESS);
  CHECK(mentions(run_pair(start + "@p bra again; " + meet + "ret; " + wait), "a barrier cannot complete"));
}
