// A copy that nobody has waited for has not happened.
#include <doctest/doctest.h>

#include "cpu_driver/interpreter/tests/rig.hpp"

using namespace opencudart::cpu;
using testing::Rig;

namespace {

// Shared memory holds ones, and cells 0 to 7 hold twos. There is an mbarrier for one arrival.
std::array<uint32_t, 3> seen_by(const std::string& code) {
  const Rig rig{
      ".shared .align 16 .b32 tile[8]; .shared .b64 full; mbarrier.init.shared.b64 [full], 1; "
      "st.shared.v4.b32 [tile], {1, 1, 1, 1}; st.shared.v4.b32 [tile+16], {1, 1, 1, 1}; " +
      code};
  std::fill_n(&rig.cell(0), 8, 2);
  REQUIRE(rig.run({}).status == CUDA_SUCCESS);
  return {rig.cell(8), rig.cell(9), rig.cell(10)};
}

std::string note(int number, int from = 0) {
  return " ld.volatile.shared.b32 r, [tile+" + std::to_string(from) + "]; st.b32 [cells+" +
         std::to_string(32 + 4 * number) + "], r; ";
}

std::string bring(int offset) {
  return "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile+" + std::to_string(offset) +
         "], [cells], 16, [full]; ";
}

const std::string small_copy = "cp.async.ca.shared.global [tile], [cells], 4; ";
const std::string test_phase = "mbarrier.test_wait.parity.shared.b64 p, [full], 0; ";
const std::string expect = "mbarrier.arrive.expect_tx.shared.b64 x, [full], 16; ";

}  // namespace

TEST_CASE("cp.async lands with the wait for its group, or for its mbarrier") {
  CHECK(seen_by(small_copy + "cp.async.wait_group 0;" + note(0) +
                "cp.async.commit_group; cp.async.wait_group 1;" + note(1) + "cp.async.wait_group 0;" +
                note(2)) == std::array{1U, 1U, 2U});
  CHECK(seen_by(small_copy + "cp.async.mbarrier.arrive.noinc.shared.b64 [full];" + note(0) + test_phase +
                note(1)) == std::array{1U, 2U, 0U});
}

TEST_CASE("a bulk copy lands with a test that needs it, and not with one of the wrong phase") {
  CHECK(seen_by(expect + bring(0) + note(0) + "mbarrier.test_wait.parity.shared.b64 p, [full], 1;" + note(1) +
                test_phase + note(2)) == std::array{1U, 1U, 2U});
}

TEST_CASE("expecting too few bytes leaves a copy behind") {
  CHECK(seen_by(expect + bring(0) + bring(16) + test_phase + note(0) + note(1, 16)) ==
        std::array{2U, 1U, 0U});
}

TEST_CASE("a copy out of shared memory reads it as late as it may") {
  const std::string start =
      "cp.async.bulk.global.shared::cta.bulk_group [cells+32], [tile], 16; cp.async.bulk.commit_group; ";
  const std::string reuse = "st.shared.b32 [tile], 5; ";
  CHECK(seen_by(start + "cp.async.bulk.wait_group.read 0; " + reuse)[0] == 1);
  CHECK(seen_by(start + reuse)[0] == 5);
}

TEST_CASE("a thread that polls for the data itself gets it in the end") {
  CHECK(seen_by(bring(0) + "again: ld.volatile.shared.b32 r, [tile]; setp.eq.u32 p, r, 1; @p bra again;" +
                note(0))[0] == 2);
}

TEST_CASE("a bulk copy may ignore bytes that lie outside memory, and still counts them") {
  CHECK(seen_by(expect +
                "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes.ignore_oob [tile], [cells-4], "
                "16, 4, 8, [full];" +
                test_phase + note(0, 4) + "selp.b32 r, 7, 0, p; st.b32 [cells+36], r;") ==
        std::array{2U, 7U, 0U});
}

TEST_CASE("a bulk copy with a mask writes only those bytes") {
  CHECK(seen_by("st.shared.b32 [tile+4], 0x0708;"
                "cp.async.bulk.global.shared::cta.bulk_group.cp_mask [cells+32], [tile], 16, 0x0021;"
                "cp.async.bulk.commit_group; cp.async.bulk.wait_group.sync_restrict::proxy::async 0;"
                "fence.proxy.alias.acquire.sys; fence.alias.sync_restrict::read.release.sys;"
                "fence.proxy.async::generic.release.sync_restrict::shared::cluster::read.cta;"
                "prefetch.global.L1::32B.valid_addr [cells];") == std::array{1U, 0x0700U, 0U});
}

TEST_CASE("an mbarrier tells its layout, and has no report") {
  CHECK(
      seen_by(".reg .pred seen; .reg .b8 report; mbarrier.init.layout::v1.shared.b64 [full], 1;"
              "mbarrier.check_layout.layout::v1.shared::cta.b64 p, [full]; selp.b32 r, 1, 0, p; st.b32 "
              "[cells+32], r;"
              "mbarrier.check_layout.layout::v0.shared::cta.b64 p, [full]; @p trap;"
              "mbarrier.arrive.shared.b64 x, [full]; setp.eq.b32 seen, r, 1;"
              "mbarrier.test_wait.phase_type::primary.shared::cta.b64 p|seen, report, [full], x; @seen trap;"
              "selp.b32 r, 5, 0, p; st.b32 [cells+36], r; cvt.u32.u8 r, report; st.b32 [cells+40], r;") ==
      std::array{1U, 5U, 0U});
}
