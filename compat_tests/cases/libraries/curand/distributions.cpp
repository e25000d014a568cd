// The distributions whose results are rounded or only statistically fixed, and the refusals.
#include <numbers>

#include "compat_tests/cases/libraries/curand/generators.hpp"
#include "compat_tests/harness/children.hpp"

using namespace rand_case;
using compat::observe;
using compat::words;

namespace {

// Two places are few enough that a GPU's fast sine leaves them alone.
template <typename T>
std::string ends_of(const std::vector<T>& values, int places) {
  std::string text;
  for (const size_t index :
       {size_t{0}, size_t{1}, size_t{2}, size_t{3}, values.size() - 4, values.size() - 3, values.size() - 2})
    text += fmt::format("{}{:.{}f}", text.empty() ? "" : " ", values[index], places);
  return text;
}

// The transform of Box and Muller, of Philox's own uniforms.
template <typename T>
std::vector<double> normals_from(const std::vector<T>& uniforms) {
  std::vector<double> normals(uniforms.begin(), uniforms.end());
  for (size_t index = 0; index + 2 < normals.size(); index += 2) {
    const double radius = std::sqrt(-2 * std::log(normals[index]));
    const double angle = 2 * std::numbers::pi * normals[index + 1];
    normals[index] = radius * std::sin(angle);
    normals[index + 1] = radius * std::cos(angle);
  }
  return normals;
}

}  // namespace

COMPAT_CASE("distribution/normals and log-normals follow the seed") {
  for (const auto& [name, type, round] : algorithms) {
    curandGenerator_t generator = new_generator(type);
    for (const size_t count : {size_t{6}, 2 * round + 10}) {
      observe(words(name, count), ends_of(draw(curandGenerateNormal, generator, count, 1, 2), 2));
      OBSERVE(ends_of(draw(curandGenerateNormalDouble, generator, count, 1, 2), 9));
      OBSERVE(ends_of(draw(curandGenerateLogNormal, generator, count, 0.5, 0.25), 2));
      OBSERVE(ends_of(draw(curandGenerateLogNormalDouble, generator, count, 0.5, 0.25), 9));
    }
  }
}

COMPAT_CASE("distribution/normals are close to the exact transform of the uniforms") {
  const auto philox = [] { return new_generator(CURAND_RNG_PSEUDO_PHILOX4_32_10); };
  OBSERVE(library::closeness(draw(curandGenerateNormal, philox(), 20000, 0, 1),
                             normals_from(draw(curandGenerateUniform, philox(), 20000)), 1e-5));
  OBSERVE(library::closeness(draw(curandGenerateNormalDouble, philox(), 20000, 0, 1),
                             normals_from(draw(curandGenerateUniformDouble, philox(), 20000)), 1e-13));
}

COMPAT_CASE("distribution/Poisson's mean and variance are lambda") {
  constexpr size_t count = 40000;
  for (const auto& [name, type, round] : algorithms) {
    curandGenerator_t generator = new_generator(type);
    for (const double lambda : {0.05, 4.0, 300.0, 1e5}) {
      const std::vector<unsigned> values = draw(curandGeneratePoisson, generator, count, lambda);
      double bias = 0;
      double variance = 0;
      for (const unsigned value : std::span{values}.first(count)) {
        bias += (value - lambda) / count;
        variance += (value - lambda) * (value - lambda) / count;
      }
      observe(words(name, lambda), words(std::abs(bias) < 5 * std::sqrt(lambda / count),
                                         std::abs(variance / lambda - 1) < 0.12, values[count]));
    }
  }
}

COMPAT_CASE("argument/what a pseudorandom generator refuses") {
  const library::Operand<double> output{8};
  for (const auto& [name, type, round] : algorithms) {
    curandGenerator_t generator = new_generator(type);
    OBSERVE(name);
    OBSERVE(curandGenerateNormal(generator, output.get<float>(), 3, 0, 1));
    OBSERVE(curandGenerateNormalDouble(generator, output.get(), 3, 0, 1));
    OBSERVE(curandGenerateLogNormal(generator, output.get<float>(), 3, 0, 1));
    OBSERVE(curandGenerateLogNormalDouble(generator, output.get(), 3, 0, 1));
    OBSERVE(curandGenerateLongLong(generator, output.get<unsigned long long>(), 2));
    OBSERVE(curandGeneratePoisson(generator, output.get<unsigned>(), 2, 0));
    OBSERVE(curandGeneratePoisson(generator, output.get<unsigned>(), 2, -1));
    OBSERVE(curandGeneratePoisson(generator, output.get<unsigned>(), 2, 1e7));
    OBSERVE(curandGenerate(generator, nullptr, 0));
    OBSERVE(curandSetQuasiRandomGeneratorDimensions(generator, 2));
    OBSERVE(curandSetGeneratorOrdering(generator, CURAND_ORDERING_QUASI_DEFAULT));
    OBSERVE(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DYNAMIC));
    if (type != CURAND_RNG_PSEUDO_XORWOW)
      OBSERVE(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_SEEDED));
  }
  OBSERVE(cuCtxSynchronize());
}

COMPAT_CASE("argument/versions, types and null generators") {
  int version = 0;
  int major = 0;
  int minor = 0;
  curandGenerator_t generator = nullptr;
  OBSERVE(curandGetVersion(&version));
  OBSERVE(curandGetProperty(MAJOR_VERSION, &major));
  OBSERVE(curandGetProperty(MINOR_VERSION, &minor));
  OBSERVE(version / 100 == major * 10 + minor);
  OBSERVE(major);
  OBSERVE(curandGetProperty(static_cast<libraryPropertyType>(3), &major));
  OBSERVE(curandCreateGenerator(&generator, static_cast<curandRngType_t>(7)));
  OBSERVE(curandCreateGeneratorHost(&generator, static_cast<curandRngType_t>(7)));
  OBSERVE(curandSetPseudoRandomGeneratorSeed(nullptr, 1));
  OBSERVE(curandSetGeneratorOffset(nullptr, 1));
  OBSERVE(curandSetStream(nullptr, nullptr));
  OBSERVE(curandGenerateSeeds(nullptr));
  OBSERVE(curandGenerate(nullptr, nullptr, 1));
  OBSERVE(curandDestroyGenerator(nullptr));
}

COMPAT_CASE("argument/whether an output at an odd element faults") {
  using Call = curandStatus_t (*)(curandGenerator_t, double* block);
  static constexpr std::pair<const char*, Call> calls[] = {
      {"uniform",
       [](auto it, double* block) {
         return curandGenerateUniform(it, reinterpret_cast<float*>(block) + 1, 8);
       }},
      {"normal",
       [](auto it, double* block) {
         return curandGenerateNormal(it, reinterpret_cast<float*>(block) + 1, 8, 0, 1);
       }},
      {"normal double",
       [](auto it, double* block) { return curandGenerateNormalDouble(it, block + 1, 8, 0, 1); }},
      {"log-normal", [](auto it, double* block) {
         return curandGenerateLogNormal(it, reinterpret_cast<float*>(block) + 1, 8, 0, 1);
       }}};
  for (const Algorithm& algorithm : algorithms) {
    for (const auto& call : calls) {
      PREPARE(compat::in_child([&] {
                const curandStatus_t status =
                    call.second(new_generator(algorithm.type), library::Operand<double>{16}.get());
                observe(words(algorithm.name, call.first),
                        words(status, cuCtxSynchronize() == CUDA_SUCCESS ? "runs" : "faults"));
              }) != "exits");
    }
  }
}
