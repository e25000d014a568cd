// The bits that a seed gives, which must be NVIDIA's.
#include "compat_tests/cases/libraries/curand/generators.hpp"

using namespace rand_case;
using compat::observe;
using compat::words;
using library::digest_of;

namespace {

std::string next_bits(curandGenerator_t generator, size_t count) {
  return digest_of(draw(curandGenerate, generator, count));
}

}  // namespace

COMPAT_CASE("sequence/a seed fixes the bits") {
  for (const auto& [name, type, round] : algorithms) {
    curandGenerator_t generator = nullptr;
    corpus::use_device();
    PREPARE(curandCreateGenerator(&generator, type));
    observe(words(name, "unseeded"), next_bits(generator, 100));
    for (const unsigned long long value : {0ULL, 1ULL, seed, ~0ULL}) {
      PREPARE(curandSetPseudoRandomGeneratorSeed(generator, value));
      observe(words(name, value), next_bits(generator, round + 100));
    }
    OBSERVE(curandDestroyGenerator(generator));
  }
  observe("default", next_bits(new_generator(CURAND_RNG_PSEUDO_DEFAULT), 100));
}

COMPAT_CASE("sequence/calls of any sizes go on where the last stopped") {
  for (const auto& [name, type, round] : algorithms) {
    curandGenerator_t bits = new_generator(type);
    curandGenerator_t floats = new_generator(type);
    curandGenerator_t doubles = new_generator(type);
    for (const size_t count : std::vector<size_t>{1, 2, 0, 7, round - 11, 3, round + 5, 64}) {
      observe(words(name, count),
              words(next_bits(bits, count), digest_of(draw(curandGenerateUniform, floats, count)),
                    digest_of(draw(curandGenerateUniformDouble, doubles, count))));
    }
  }
}

COMPAT_CASE("sequence/distributions share one generator's state") {
  for (const Algorithm& algorithm : algorithms) {
    curandGenerator_t generator = new_generator(algorithm.type);
    const auto after = [&](const char* what) {
      observe(words(algorithm.name, "after", what), next_bits(generator, algorithm.round + 1));
    };
    draw(curandGenerateUniformDouble, generator, 5001);
    after("uniform doubles");
    draw(curandGenerateNormal, generator, 5002, 0, 1);
    after("normals");
    draw(curandGenerateNormalDouble, generator, 5002, 0, 1);
    after("normal doubles");
    draw(curandGenerateLogNormal, generator, 10, 0, 1);
    after("log-normals");
    draw(curandGeneratePoisson, generator, 5001, 4);
    draw(curandGeneratePoisson, generator, 5001, 5000);
    after("Poisson");
    PREPARE(curandSetPseudoRandomGeneratorSeed(generator, 5));
    after("a new seed");
  }
}

COMPAT_CASE("sequence/an offset skips ahead") {
  for (const auto& [name, type, round] : algorithms) {
    curandGenerator_t generator = new_generator(type);
    for (const unsigned long long offset : {1ULL, 6ULL, round + 3ULL, (1ULL << 40) + 5, (1ULL << 63) + 2}) {
      PREPARE(curandSetGeneratorOffset(generator, offset));
      observe(words(name, offset, "bits"), next_bits(generator, round + 9));
      PREPARE(curandSetGeneratorOffset(generator, offset));
      observe(words(name, offset, "doubles"), digest_of(draw(curandGenerateUniformDouble, generator, 99)));
    }
  }
}

COMPAT_CASE("sequence/only an offset starts the sequence again") {
  for (const auto& [name, type, round] : algorithms) {
    curandGenerator_t generator = new_generator(type);
    PREPARE(curandSetGeneratorOffset(generator, 7));
    observe(name, next_bits(generator, 10));
    OBSERVE(curandSetPseudoRandomGeneratorSeed(generator, seed));
    OBSERVE(next_bits(generator, 10));
    OBSERVE(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DEFAULT));
    OBSERVE(next_bits(generator, 10));
    OBSERVE(curandGenerateSeeds(generator));
    OBSERVE(next_bits(generator, 10));
    OBSERVE(curandSetStream(generator, fixture::new_stream()));
    OBSERVE(next_bits(generator, 10));
  }
}

COMPAT_CASE("sequence/a new seed and an offset of 0 follow a call of an odd size") {
  for (const auto& [name, type, round] : algorithms) {
    curandGenerator_t generator = new_generator(type);
    next_bits(generator, 7);
    PREPARE(curandSetPseudoRandomGeneratorSeed(generator, seed));
    PREPARE(curandSetGeneratorOffset(generator, 0));
    observe(name, next_bits(generator, 10) == next_bits(new_generator(type), 10));
  }
}

COMPAT_CASE("sequence/the best and the legacy orderings") {
  for (const auto& [name, type, round] : algorithms) {
    for (const curandOrdering_t ordering : {CURAND_ORDERING_PSEUDO_BEST, CURAND_ORDERING_PSEUDO_LEGACY}) {
      curandGenerator_t generator = new_generator(type);
      PREPARE(curandSetGeneratorOrdering(generator, ordering));
      PREPARE(curandSetGeneratorOffset(generator, 5003));
      observe(words(name, ordering, "bits"), next_bits(generator, round + 9));
      observe(words(name, ordering, "doubles"),
              digest_of(draw(curandGenerateUniformDouble, generator, 9001)));
    }
  }
}

COMPAT_CASE("sequence/a host generator needs no context") {
  curandGenerator_t generator = nullptr;
  std::vector<float> values(5000);
  OBSERVE(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_XORWOW));
  OBSERVE(curandSetPseudoRandomGeneratorSeed(generator, seed));
  OBSERVE(curandGenerateUniform(generator, values.data(), values.size()));
  OBSERVE(curandDestroyGenerator(generator));
  values.insert(values.end(), 2, 7);
  OBSERVE(values == draw(curandGenerateUniform, new_generator(CURAND_RNG_PSEUDO_XORWOW), 5000));
}

COMPAT_CASE("sequence/a captured call is replayed") {
  for (const auto& [name, type, round] : algorithms) {
    curandGenerator_t generator = new_generator(type);
    CUstream stream = fixture::new_stream();
    CUgraph graph = nullptr;
    const library::Operand<unsigned> output{101};
    PREPARE(curandSetStream(generator, stream));
    next_bits(generator, 3);
    PREPARE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    observe(name, curandGenerate(generator, output.get(), 101));
    PREPARE(cuStreamEndCapture(stream, &graph));
    OBSERVE(output.read() == std::vector<unsigned>(101));
    CUgraphExec exec = fixture::instantiate(graph);
    for (const int replay : {1, 2}) {
      PREPARE(cuGraphLaunch(exec, stream));
      observe(words("replay", replay), digest_of(output.read()));
    }
    OBSERVE(next_bits(generator, 10));
  }
}
