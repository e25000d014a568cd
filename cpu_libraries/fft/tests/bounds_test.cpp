// What no recording of a GPU can pin: that a transform reaches exactly the memory that its layout names.
#include <cufft.h>

#include "cpu_driver/api/tests/fresh_process.hpp"

namespace {

// Two signals of 8 real numbers, each of which gives 5 complex ones. The second result starts at 7.
std::string output_with_blocks_of(size_t reals, size_t complexes) {
  return fresh::output_of({}, [=] {
    cufftHandle plan = 0;
    CUdeviceptr input = 0;
    CUdeviceptr output = 0;
    int n = 8;
    cufftPlanMany(&plan, 1, &n, &n, 2, 1, &n, 1, 7, CUFFT_R2C, 2);
    MUST(cuMemAlloc(&input, reals * sizeof(cufftReal)));
    MUST(cuMemAlloc(&output, complexes * sizeof(cufftComplex)));
    cufftExecR2C(plan, reinterpret_cast<cufftReal*>(input), reinterpret_cast<cufftComplex*>(output));
    cufftDestroy(plan);
    const CUresult result = cuCtxSynchronize();
    std::cout << "result " << result;
  });
}

bool is_fault_in(const std::string& output, const char* operand) {
  return output.find(operand) != std::string::npos && output.ends_with("result 700");
}

}  // namespace

TEST_CASE("the last signal needs no padding after it") { CHECK(output_with_blocks_of(16, 12) == "result 0"); }

TEST_CASE("a block that is one element short is reported, and faults the context") {
  CHECK(is_fault_in(output_with_blocks_of(15, 12), "idata"));
  CHECK(is_fault_in(output_with_blocks_of(16, 11), "odata"));
}

TEST_CASE("a plan whose size overflows is refused") {
  size_t size = 0;
  CHECK(cufftEstimate3d(1 << 30, 1 << 30, 1 << 30, CUFFT_C2C, &size) == CUFFT_INVALID_SIZE);
}
