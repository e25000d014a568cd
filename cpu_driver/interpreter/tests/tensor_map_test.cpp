// A kernel can write anything into a tensor map. It finds most under the sanitizers.
#include "cpu_driver/storage/tensor_map.hpp"

#include <doctest/doctest.h>

#include <cstring>
#include <random>

#include "cpu_driver/interpreter/tests/rig.hpp"

using namespace opencudart::cpu;
using namespace opencudart::cpu::testing;

TEST_CASE("a copy through a damaged tensor map ends, or is reported") {
  const Rig rig{R"(.shared .align 128 .b8 box[2048]; .shared .align 8 .b64 barrier;
    ld.u32 r, [cells+128]; ld.u32 s, [cells+132]; mbarrier.init.shared.b64 [barrier], 1;
    cp.async.bulk.tensor.3d.shared::cta.global.mbarrier::complete_tx::bytes [box], [cells, {r, s, 0}], [barrier];
    cp.reduce.async.bulk.tensor.3d.global.shared::cta.add.bulk_group [cells, {r, 0, s}], [box];)"};
  const Storage tensor = allocate_zeroed(4096);
  const TensorMap sound{.address = tensor.address,
                        .strides = {128, 1024},
                        .last_indices = {31, 7, 3},
                        .box = {16, 4, 2},
                        .steps = {1, 1, 1},
                        .last_axis = 2,
                        .type = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
                        .swizzle = CU_TENSOR_MAP_SWIZZLE_64B};
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::array<int, 2> outcomes{};
  for (int round = 0; round < 3000; ++round) {
    auto* bytes = reinterpret_cast<uint8_t*>(&rig.cell(0));
    std::memcpy(bytes, &sound, sizeof sound);
    for (int change = 0; change < 3; ++change)
      bytes[random() % sizeof sound] = random() % 2 == 0 ? random() : random() % 9;
    rig.cell(32) = 4 * (random() % 16) - 16;
    rig.cell(33) = random() % 2 == 0 ? random() % 12 - 4 : random() << 1;
    const LaunchResult result = rig.run({});
    REQUIRE((result.status == CUDA_SUCCESS || !result.report().empty()));
    ++outcomes[result.status == CUDA_SUCCESS ? 1 : 0];
  }
  CHECK(outcomes[0] > 300);
  CHECK(outcomes[1] > 300);
}
