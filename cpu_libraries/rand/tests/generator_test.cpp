// What no recording of a GPU can pin: reports of bad memory, and refusals that are ours alone.
#include <curand.h>

#include "cpu_driver/api/tests/fresh_process.hpp"

namespace {

// Asks for `count` words in a block of 100, and destroys the generator without waiting.
std::string output_of_generating(size_t count) {
  return fresh::output_of({}, [count] {
    curandGenerator_t generator = nullptr;
    CUstream stream = nullptr;
    CUdeviceptr block = 0;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    MUST(cuMemAlloc(&block, 100 * sizeof(unsigned)));
    MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    curandSetStream(generator, stream);
    curandGenerate(generator, reinterpret_cast<unsigned*>(block), count);
    curandDestroyGenerator(generator);
    const CUresult result = cuCtxSynchronize();
    std::cout << "result " << result;
  });
}

}  // namespace

TEST_CASE("a generator may be destroyed before its work has run") {
  CHECK(output_of_generating(100) == "result 0");
}

TEST_CASE("one result too many is reported, and faults the context") {
  const std::string output = output_of_generating(101);
  CAPTURE(output);
  CHECK(output.find("outputPtr") != std::string::npos);
  CHECK(output.ends_with("result 700"));
}

TEST_CASE("a generator that we lack is refused by name") {
  CHECK(fresh::output_of({}, [] {
          curandGenerator_t generator = nullptr;
          std::cout << curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_MTGP32);
        }) == "opencudart: curandCreateGeneratorHost: a Mersenne Twister is not supported on the CPU\n103");
}
