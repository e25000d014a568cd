// cuRAND's version, and a generator's life and options.
#include "cpu_libraries/rand/generator.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::rand;

// cuRAND has no status for "not supported".
const Statuses opencudart::libraries::this_library{
    CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_ALLOCATION_FAILED,
    CURAND_STATUS_LAUNCH_FAILURE, CURAND_STATUS_OUT_OF_RANGE};

namespace {

constexpr int major_version = 10;
constexpr int minor_version = 4;

Algorithm algorithm_of(curandRngType_t type) {
  switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW: return Algorithm::xorwow;
    case CURAND_RNG_PSEUDO_MRG32K3A: return Algorithm::mrg32k3a;
    case CURAND_RNG_PSEUDO_PHILOX4_32_10: return Algorithm::philox;
    case CURAND_RNG_PSEUDO_MTGP32:
    case CURAND_RNG_PSEUDO_MT19937: unsupported("a Mersenne Twister");
    case CURAND_RNG_QUASI_DEFAULT:
    case CURAND_RNG_QUASI_SOBOL32:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
    case CURAND_RNG_QUASI_SOBOL64:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64: unsupported("a quasirandom generator");
    default: refuse(CURAND_STATUS_TYPE_ERROR, "there is no generator of type {}", static_cast<int>(type));
  }
}

void create(curandGenerator_t& handle, curandRngType_t type, bool is_on_host) {
  handle = reinterpret_cast<curandGenerator_t>(new Generator{algorithm_of(type), is_on_host});
}

}  // namespace

curandStatus_t curandGetVersion(int* version) {
  return enter([&] { required(version) = major_version * 1000 + minor_version * 100; });
}

curandStatus_t curandGetProperty(libraryPropertyType type, int* value) {
  return enter([&] {
    switch (type) {
      case MAJOR_VERSION: required(value) = major_version; return;
      case MINOR_VERSION: required(value) = minor_version; return;
      case PATCH_LEVEL: required(value) = 0; return;
    }
    refuse(CURAND_STATUS_OUT_OF_RANGE, "there is no such property");
  });
}

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t rng_type) {
  return enter([&] { create(required(generator), rng_type, false); });
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t rng_type) {
  return enter([&] { create(required(generator), rng_type, true); });
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return enter([&] { delete &generator_of(generator); });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return enter([&] { generator_of(generator).set_stream(stream); });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
  return enter([&] { generator_of(generator).set_seed(seed); });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return enter([&] { generator_of(generator).set_offset(offset); });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
  return enter([&] { generator_of(generator).set_ordering(order); });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                       unsigned /*num_dimensions*/) {
  return enter([&] {
    generator_of(generator);
    refuse(CURAND_STATUS_TYPE_ERROR, "the generator is not quasirandom");
  });
}
