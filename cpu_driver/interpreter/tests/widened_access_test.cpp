// Accesses that reach past an array's end: harmless if the compiler widened them, and faults if the source
// asked.
#include <doctest/doctest.h>

#include "cpu_driver/interpreter/tests/rig.hpp"

using namespace opencudart::cpu;
using namespace testing;

namespace {

// `body` has `array`, which is `size` bytes of shared memory, and the registers a, b, c, d, h and i.
CUresult status_with(unsigned size, const std::string& body) {
  const Rig rig{".reg .b32 a, b, c, d; .reg .b16 h, i; " + body, ".extern .shared .align 16 .b8 array[];"};
  return rig.run({.dynamic_shared_bytes = size}).status;
}

}  // namespace

TEST_CASE("a load needs exactly the bytes that are looked at") {
  const std::vector<std::pair<unsigned, std::string>> loads{
      {12, "ld.shared.v4.u32 {a, b, c, d}, [array]; add.u32 r, a, c;"},
      {12, "ld.shared.v4.u32 {a, _, r, _}, [array];"},
      {16, "ld.shared.v4.u32 {a, b, c, d}, [array]; add.u32 r, d, 0;"},
      {4, "ld.shared.u64 x, [array]; cvt.u32.u64 r, x;"},
      {6, "ld.shared.u64 x, [array]; mov.b64 {a, b}, x; mov.b32 {h, i}, b; cvt.u32.u16 r, h;"},
      {3, "ld.shared.u32 a, [array]; shr.u32 b, a, 16; and.b32 r, b, 255;"},
      {3, "ld.shared.u32 a, [array]; shr.u32 b, a, 16; st.u8 [cells], b;"},
      {4, "ld.shared.u32 a, [array]; shr.s32 b, a, 16; and.b32 r, b, 0x10000;"},
      {3, "ld.shared.u32 a, [array]; shl.b32 r, a, 8;"},
      {3, "ld.shared.u32 a, [array]; bfe.s32 r, a, 16, 8;"},
      {3, "ld.shared.u32 a, [array]; prmt.b32 r, a, 0, 0x7772;"},
      {3, "ld.shared.u32 a, [array]; shr.u32 b, a, 16; cvt.s32.s8 r, b;"},
      {4, "ld.shared.u32 a, [array]; shr.u32 r, a, tid;"},
      {8,
       "mov.u32 b, 0; mov.u32 s, 0; top: add.u32 r, b, 0; ld.shared.v2.u32 {a, b}, [array]; "
       "st.u32 [cells], a; add.u32 s, s, 1; setp.lt.u32 p, s, 2; @p bra top;"},
      {6, "mov.u32 s, array+5; and.b32 c, s, -4; ld.shared.u32 a, [c]; shr.u32 r, a, s;"},
      {8, "st.shared.v2.u32 [array], {tid, tid};"},
      {8, "ld.volatile.shared.u64 x, [array];"},
  };
  for (const auto& load : loads) {
    CAPTURE(load.second);
    const std::string body = load.second + "st.u32 [own], r;";
    CHECK(status_with(load.first, body) == CUDA_SUCCESS);
    CHECK(status_with(load.first - 1, body) == CUDA_ERROR_ILLEGAL_ADDRESS);
  }
}

TEST_CASE("an atomic on a whole word needs exactly the bytes that it changes") {
  for (const char* on_second_byte : {
           "atom.shared.or.b32 r, [array], 0x100;",
           "atom.shared.and.b32 r, [array], 0xffff00ff;",
           "red.shared.xor.b32 [array], 0x100;",
           "mov.u32 s, array; ld.shared.u32 a, [s]; xor.b32 b, a, 0x100; atom.shared.cas.b32 r, [s], a, b;",
       }) {
    CAPTURE(on_second_byte);
    CHECK(status_with(2, on_second_byte) == CUDA_SUCCESS);
    CHECK(status_with(1, on_second_byte) == CUDA_ERROR_ILLEGAL_ADDRESS);
  }
  CHECK(status_with(3, "red.shared.add.u32 [array], 1;") == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(status_with(4, "red.shared.or.b32 [array+4], 0;") == CUDA_ERROR_ILLEGAL_ADDRESS);
}
