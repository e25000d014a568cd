// Conversions of 4 and 6 bits, and of scales. NVIDIA's headers make each with one instruction on the device,
// and in software on the host, so the two must agree.
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include <cstdint>
#include <cstring>

#include "cpu_driver/tests/expect.cuh"

namespace {

constexpr unsigned samples = 3 << 16;

struct Results {
  uint32_t words[16];
};

template <typename To, typename From>
__host__ __device__ To bits_of(From from) {
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// Every bfloat16, and the floats on either side of it.
__host__ __device__ Results convert(unsigned sample) {
  const auto pair = static_cast<uint16_t>(sample / 3);
  const uint32_t bits = (uint32_t{pair} << 16) + sample % 3 - 1;
  const float2 floats{bits_of<float>(bits), bits_of<float>(bits ^ 0x80d00000)};
  Results results{};
  uint32_t* next = results.words;
  *next++ = __nv_cvt_float2_to_fp4x2(floats, __NV_E2M1, cudaRoundNearest);
  *next++ = bits_of<uint32_t>(__nv_cvt_fp4x2_to_halfraw2(static_cast<uint8_t>(pair), __NV_E2M1));
  for (int index = 0; index < 2; ++index) {
    const __nv_fp6_interpretation_t format = index == 0 ? __NV_E2M3 : __NV_E3M2;
    *next++ = __nv_cvt_float2_to_fp6x2(floats, format, cudaRoundNearest);
    *next++ = bits_of<uint32_t>(__nv_cvt_fp6x2_to_halfraw2(pair & 0x3f3f, format));
  }
  for (int index = 0; index < 4; ++index) {
    const __nv_saturation_t saturation = index % 2 == 0 ? __NV_NOSAT : __NV_SATFINITE;
    const cudaRoundMode rounding = index < 2 ? cudaRoundZero : cudaRoundPosInf;
    *next++ = __nv_cvt_float2_to_e8m0x2(floats, saturation, rounding);
    *next++ =
        __nv_cvt_bfloat162raw_to_e8m0x2(bits_of<__nv_bfloat162_raw>(bits ^ pair * 5), saturation, rounding);
  }
  *next = bits_of<uint32_t>(__nv_cvt_e8m0x2_to_bf162raw(pair));
  return results;
}

__global__ void convert_all(Results* results) {
  const unsigned sample = blockIdx.x * blockDim.x + threadIdx.x;
  results[sample] = convert(sample);
}

// What the headers do not use.
__global__ void convert_others(uint32_t* results, float large) {
  asm("cvt.rn.satfinite.tf32.f32 %0, %1;" : "=r"(results[0]) : "f"(large));
  uint16_t pair = 0;
  asm("cvt.rn.satfinite.relu.e2m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(large), "f"(-large));
  results[1] = pair;
}

}  // namespace

int main() {
  auto* results = managed<Results>(samples);
  convert_all<<<samples / 256, 256>>>(results);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  unsigned differing = 0;
  for (unsigned sample = 0; sample < samples; ++sample) {
    const Results expected = convert(sample);
    differing += std::memcmp(&results[sample], &expected, sizeof expected) != 0 ? 1 : 0;
  }
  EXPECT(differing == 0);

  convert_others<<<1, 1>>>(results->words, bits_of<float>(0x7f7fffff));
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  EXPECT(results->words[0] == 0x7f7fe000 && results->words[1] == 0x1f00);
  return verdict();
}
