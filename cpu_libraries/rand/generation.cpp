// The calls that generate numbers.
#include "cpu_libraries/rand/distributions.hpp"
#include "cpu_libraries/rand/generator.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::rand;

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return enter([&] { generator_of(generator).start(); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* outputPtr, size_t num) {
  return enter([&] { generator_of(generator).generate<Bits>(outputPtr, num); });
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* /*outputPtr*/,
                                      size_t /*num*/) {
  return enter([&] {
    generator_of(generator);
    refuse(CURAND_STATUS_TYPE_ERROR, "only a 64-bit quasirandom generator gives 64 bits");
  });
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* outputPtr, size_t num) {
  return enter([&] { generator_of(generator).generate<Uniform<float>>(outputPtr, num); });
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* outputPtr, size_t num) {
  return enter([&] { generator_of(generator).generate<Uniform<double>>(outputPtr, num); });
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* outputPtr, size_t n, float mean,
                                    float stddev) {
  return enter([&] { generator_of(generator).generate<Normal<float>>(outputPtr, n, mean, stddev); });
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* outputPtr, size_t n,
                                          double mean, double stddev) {
  return enter([&] { generator_of(generator).generate<Normal<double>>(outputPtr, n, mean, stddev); });
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* outputPtr, size_t n, float mean,
                                       float stddev) {
  return enter([&] { generator_of(generator).generate<LogNormal<float>>(outputPtr, n, mean, stddev); });
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* outputPtr, size_t n,
                                             double mean, double stddev) {
  return enter([&] { generator_of(generator).generate<LogNormal<double>>(outputPtr, n, mean, stddev); });
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* outputPtr, size_t n,
                                     double lambda) {
  return enter([&] {
    Generator& it = generator_of(generator);
    require(lambda > 0 && lambda <= 400000, CURAND_STATUS_OUT_OF_RANGE, "lambda is {}", lambda);
    if (lambda < least_large_lambda) return it.generate<SmallPoisson>(outputPtr, n, lambda);
    it.generate<LargePoisson>(outputPtr, n, lambda);
  });
}
