// Operands whose type is chosen as a case runs, and a digest of what a call changed in them.
#pragma once

#include <library_types.h>

#include <bit>
#include <cstdio>

#include "compat_tests/cases/libraries/support/library_case.hpp"

namespace blas_case {

struct Type {
  char letter;
  cudaDataType name;
  size_t part_size;
  size_t parts;                // Two if it is complex.
  corpus::FloatFormat format;  // Zeros for an integer.
};

inline constexpr Type types[] = {{'s', CUDA_R_32F, 4, 1, corpus::f32}, {'d', CUDA_R_64F, 8, 1, corpus::f64},
                                 {'c', CUDA_C_32F, 4, 2, corpus::f32}, {'z', CUDA_C_64F, 8, 2, corpus::f64},
                                 {'h', CUDA_R_16F, 2, 1, corpus::f16}, {'t', CUDA_R_16BF, 2, 1, corpus::bf16},
                                 {'k', CUDA_C_16F, 2, 2, corpus::f16}, {'v', CUDA_C_16BF, 2, 2, corpus::bf16},
                                 {'b', CUDA_R_8I, 1, 1, {}},           {'a', CUDA_C_8I, 1, 2, {}},
                                 {'i', CUDA_R_32I, 4, 1, {}},          {'l', CUDA_R_64I, 8, 1, {}}};

inline const Type& type_of(char letter) { return *std::ranges::find(types, letter, &Type::letter); }

inline corpus::Bits encode(const Type& type, double value) {
  if (type.format.exponent_bits == 0) return std::isnan(value) ? 77 : static_cast<int64_t>(value);
  return std::isnan(value) ? type.format.sign() - 1 : type.format.encode(value);
}

inline double decode(const Type& type, const std::byte* place) {
  corpus::Bits bits = 0;
  std::memcpy(&bits, place, type.part_size);
  if (type.format.exponent_bits != 0) return type.format.decode(bits);
  const size_t spare = 64 - 8 * type.part_size;
  return static_cast<double>(static_cast<int64_t>(bits << spare) >> spare);
}

// The operands of one call at a time, in one block of device memory and its image on the host.
class Operands {
 public:
  void clear() {
    placed_.clear();
    used_ = margin;
  }

  // `values` has the real and imaginary parts in turn. Gives the operand's address.
  int64_t add(const std::string& name, char letter, const std::vector<double>& values, bool on_host = false) {
    const Type& type = type_of(letter);
    const size_t offset = used_;
    used_ += (values.size() * type.part_size + 255) / 256 * 256;
    for (size_t index = 0; index < values.size(); ++index) {
      const corpus::Bits bits = encode(type, values[index]);
      std::memcpy(&host_[offset + index * type.part_size], &bits, type.part_size);
    }
    placed_.push_back({name, &type, offset, values.size(), on_host});
    return static_cast<int64_t>((on_host ? fixture::address(host_.data()) : device_.address()) + offset);
  }

  void upload() {
    before_ = host_;
    PREPARE(cuMemcpyHtoD(device_.address(), host_.data(), used_));
    PREPARE(cuCtxSynchronize());
  }

  // Lists each number that has changed, so that a write to padding or to an input shows. A `step` other than
  // zero is the tolerance: numbers are compared on a grid of that size, whose lines miss simple fractions.
  [[nodiscard]] std::string changes(double step = 0) const {
    std::vector<std::byte> after(used_);
    PREPARE(cuCtxSynchronize());
    PREPARE(cuMemcpyDtoH(after.data(), device_.address(), used_));
    std::string list;
    for (const auto& [name, type, offset, count, on_host] : placed_) {
      const std::byte* const now = on_host ? host_.data() : after.data();
      for (size_t index = 0; index < count; ++index) {
        const size_t at = offset + index * type->part_size;
        if (std::memcmp(&before_[at], now + at, type->part_size) == 0) continue;
        const double was = on_grid(decode(*type, &before_[at]), step);
        const double is = on_grid(decode(*type, now + at), step);
        if (std::isnan(is) && std::isnan(was)) continue;
        if (is != was) list += fmt::format(" {}{}={}", name, index, std::isnan(is) ? NAN : is);
      }
    }
    return list;
  }

 private:
  struct Placed {
    std::string name;
    const Type* type;
    size_t offset;
    size_t count;
    bool on_host;
  };

  static double on_grid(double value, double step) {
    return (step == 0 ? value : std::floor(value / step + 0.382) * step) + 0.0;
  }

  // A call with a bad size may stray a little.
  static constexpr size_t margin = 1024;
  static constexpr size_t capacity = 65536;

  library::Operand<std::byte> device_{capacity};
  std::vector<std::byte> host_{capacity};
  std::vector<std::byte> before_;
  std::vector<Placed> placed_;
  size_t used_ = margin;
};

inline std::vector<double> whole_values(char letter, size_t count, corpus::Random& random) {
  return library::whole_numbers<double>(count * type_of(letter).parts, random, 3);
}

inline std::string digest_text(std::string_view label, const std::string& text) {
  if (corpus::details_wanted()) fmt::print(stderr, "{}:{}\n", label, text);
  return corpus::digest(std::vector<corpus::Bits>(text.begin(), text.end())).substr(0, 8);
}

template <typename T = void>
T* pointer(int64_t address) {
  return reinterpret_cast<T*>(address);
}

}  // namespace blas_case
