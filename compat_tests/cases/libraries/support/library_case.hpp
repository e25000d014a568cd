// What the cases of cuBLAS and its like share. They use the Driver API for memory and streams.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>

#include "compat_tests/cases/driver/fixture.hpp"
#include "compat_tests/cases/kernel/support/device_program.hpp"
#include "compat_tests/cases/kernel/support/numbers.hpp"

namespace library {

// Device memory that converts to the pointer that a library wants.
template <typename T>
class Operand : public corpus::DeviceArray<T> {
 public:
  using corpus::DeviceArray<T>::DeviceArray;

  template <typename As = T>
  [[nodiscard]] As* get() const {
    return reinterpret_cast<As*>(this->address());  // NOLINT(performance-no-int-to-ptr)
  }
};

// Between -limit and limit. Their sums of products are exact in any order.
template <typename T>
std::vector<T> whole_numbers(std::size_t count, corpus::Random& random, int limit = 4) {
  std::vector<T> values(count);
  for (T& value : values) {
    const int real = random.between(-limit, limit);
    if constexpr (requires { value.imag(); }) {
      value = T(real, random.between(-limit, limit));
    } else {
      value = static_cast<T>(real);
    }
  }
  return values;
}

// A digest of exact results. The sign of a floating-point zero does not count, since it depends on the order
// of a sum.
template <typename T>
std::string digest_of(const std::vector<T>& values) {
  std::vector<corpus::Bits> words((values.size() * sizeof(T) + 7) / 8);
  std::vector<T> plain = values;
  if constexpr (std::is_floating_point_v<T> || requires { T{}.imag(); }) {
    for (T& value : plain) value += T{};
  }
  std::memcpy(words.data(), plain.data(), plain.size() * sizeof(T));
  corpus::print_details("values", words);
  return corpus::digest(words);
}

// For results that are rounded: whether each is within `tolerance` of the expected one, relative to the
// largest.
template <typename T, typename U>
std::string closeness(const std::vector<T>& seen, const std::vector<U>& expected, double tolerance) {
  using Wide = std::complex<double>;
  double scale = 0;
  for (const U& value : expected) scale = std::max(scale, std::abs(Wide(value)));
  std::size_t outside = seen.size() == expected.size() ? 0 : seen.size() + 1;
  for (std::size_t index = 0; index < std::min(seen.size(), expected.size()); ++index)
    outside += std::abs(Wide(seen[index]) - Wide(expected[index])) <= tolerance * scale ? 0 : 1;
  return fmt::format("{} outside {}", outside, tolerance);
}

}  // namespace library
