// PTX that nvcc does not write today, but that older compilers, other compilers and people do.
#include <doctest/doctest.h>

#include "cpu_driver/interpreter/tests/rig.hpp"

using opencudart::cpu::testing::Rig;

TEST_CASE("mad.f32 with no rounding rounds once, to the nearest") {
  // (1 + 2^-12)^2 - 1 needs the bit that a rounded product would lose.
  const Rig rig{".reg .f32 f; mad.f32 f, 0f3F800800, 0f3F800800, 0fBF800000; st.f32 [cells], f;"};
  REQUIRE(rig.run({}).status == CUDA_SUCCESS);
  CHECK(std::bit_cast<float>(rig.cell(0)) == 0x1p-11F + 0x1p-24F);
}

TEST_CASE("the device runtime's functions go by the manual's names too") {
  const auto answer_of = [](const std::string& name) {
    const Rig rig{
        "{ .param .b32 error; call (error), " + name + ", (); ld.param.b32 r, [error]; } st.b32 [cells], r;",
        ".extern .func (.param .b32 error) " + name + "();"};
    REQUIRE(rig.run({}).status == CUDA_SUCCESS);
    return rig.cell(0);
  };
  CHECK(answer_of("cudaGetLastError") == answer_of("__cudaCDP2GetLastError"));
}
