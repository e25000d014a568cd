// What cuRAND's cases share: the generators that are compared, and a way to draw from one.
#pragma once

#include <curand.h>

#include "compat_tests/cases/libraries/support/library_case.hpp"

namespace rand_case {

struct Algorithm {
  const char* name;
  curandRngType_t type;
  size_t round;  // The results after which the default ordering comes back to its first subsequence.
};

inline constexpr Algorithm algorithms[] = {{"XORWOW", CURAND_RNG_PSEUDO_XORWOW, 4096},
                                           {"MRG32k3a", CURAND_RNG_PSEUDO_MRG32K3A, 81920},
                                           {"Philox", CURAND_RNG_PSEUDO_PHILOX4_32_10, 262144}};

inline constexpr unsigned long long seed = 0x1234'5678'9abc'def0;

inline curandGenerator_t new_generator(curandRngType_t type) {
  corpus::use_device();
  curandGenerator_t generator = nullptr;
  PREPARE(curandCreateGenerator(&generator, type));
  PREPARE(curandSetPseudoRandomGeneratorSeed(generator, seed));
  return generator;
}

// The results, and two elements after them that must stay as they were.
template <typename T, typename... Parameters>
std::vector<T> draw(curandStatus_t (*generate)(curandGenerator_t, T*, size_t, Parameters...),
                    curandGenerator_t generator, size_t count,
                    std::type_identity_t<Parameters>... parameters) {
  const library::Operand<T> output{std::vector<T>(count + 2, 7)};
  PREPARE(generate(generator, output.get(), count, parameters...));
  return output.read();
}

}  // namespace rand_case
