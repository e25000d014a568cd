// What compute_100 adds for every device.
#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>

#include "cpu_driver/tests/expect.cuh"

namespace {

__global__ void compute(float* out, const float* in, [[maybe_unused]] int* architecture) {
  __shared__ alignas(8) float zeroed[4];
#ifdef __CUDA_ARCH__
  *architecture = __CUDA_ARCH__;
  const float2 pair = __ffma2_rn({in[0], in[1]}, {in[2], in[3]}, {in[4], in[5]});
  out[8] = pair.x;
  out[9] = pair.y;
  out[10] = __fadd2_rd({1, -1}, {in[6], -in[6]}).y;
#endif
  asm("min.f32 %0, %1, %2, %3;" : "=f"(out[11]) : "f"(in[0]), "f"(in[7]), "f"(in[1]));
  asm("max.abs.f32 %0, %1, %2, %3;" : "=f"(out[12]) : "f"(in[0]), "f"(in[1]), "f"(in[2]));
  asm("max.NaN.f32 %0, %1, %2, %3;" : "=f"(out[13]) : "f"(in[0]), "f"(in[1]), "f"(in[7]));
  asm("sub.f32.f16 %0, %1, %2;" : "=f"(out[14]) : "h"(__half_as_ushort(__float2half(in[2]))), "f"(in[3]));
  for (float& value : zeroed) value = in[0];
  asm volatile("st.bulk [%0], 8, 0;" ::"l"(zeroed) : "memory");
  out[15] = zeroed[1] + zeroed[2];
  asm volatile(R"({ .reg .f32 v<8>; ld.global.v8.f32 {v0, v1, v2, v3, v4, v5, v6, v7}, [%1];
                    st.global.v8.f32 [%0], {v6, v5, v4, v3, v2, v1, v0, v0}; })" ::"l"(out),
               "l"(in)
               : "memory");
}

// Each block goes on with blocks that have not started, and counts how often each is done.
__global__ void take_over(int* done, int* started) {
  __shared__ uint4 response;
  __shared__ uint64_t barrier;
  const auto in_shared = [](const void* pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
  };
  asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(in_shared(&barrier)) : "memory");
  atomicAdd(started, 1);
  // NOLINTNEXTLINE(bugprone-infinite-loop): the assembly sets has_more.
  for (unsigned x = blockIdx.x, y = blockIdx.y, phase = 0, has_more = 1; has_more != 0; phase ^= 1) {
    atomicAdd(&done[y * gridDim.x + x], 1);
    asm volatile(R"({ .reg .pred p; .reg .b128 answer; mbarrier.arrive.expect_tx.shared.b64 _, [%4], 16;
        clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [%3], [%4];
        again: mbarrier.try_wait.parity.shared.b64 p, [%4], %5; @!p bra again;
        ld.shared.b128 answer, [%3]; clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, answer;
        selp.u32 %2, 1, 0, p; clusterlaunchcontrol.query_cancel.get_first_ctaid.v4.b32.b128 {%0, _, _, _}, answer;
        clusterlaunchcontrol.query_cancel.get_first_ctaid::y.b32.b128 %1, answer; })"
                 : "=r"(x), "=r"(y), "=r"(has_more)
                 : "r"(in_shared(&response)), "r"(in_shared(&barrier)), "r"(phase)
                 : "memory");
  }
}

void test_taking_over() {
  constexpr int blocks = 50 * 30;
  int* done = managed<int>(blocks + 1);
  take_over<<<dim3{50, 30}, 1>>>(done, done + blocks);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  for (int block = 0; block < blocks; ++block) EXPECT(done[block] == 1);
  EXPECT(done[blocks] < blocks);
}

}  // namespace

int main() {
  constexpr float given[] = {2, -7, 3, 5, 1, 0.5, 0x1p-30, NAN};
  constexpr float expected[] = {0x1p-30, 0.5, 1, 5, 3, -7, 2, 2, 7, -34.5, -0x1.000002p0, -7, 7, NAN, -2, 2};
  float* in = managed<float>(8);
  float* out = managed<float>(16);
  int* architecture = managed<int>(1);
  for (int index = 0; index < 8; ++index) in[index] = given[index];
  compute<<<1, 1>>>(out, in, architecture);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  for (int index = 0; index < 16; ++index)
    EXPECT(std::isnan(expected[index]) ? std::isnan(out[index]) : out[index] == expected[index]);

  // Libraries choose their launches by this.
  cudaFuncAttributes attributes{};
  EXPECT(cudaFuncGetAttributes(&attributes, compute) == cudaSuccess);
  EXPECT(10 * attributes.ptxVersion == *architecture);
  test_taking_over();
  return verdict();
}
