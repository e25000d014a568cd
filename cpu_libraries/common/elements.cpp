#include "cpu_libraries/common/elements.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace opencudart::libraries {
namespace {

template <typename Body>
void with_part_type(cudaDataType type, const Body& body) {
  switch (real_type(type)) {
    case CUDA_R_16F: return body(Half{});
    case CUDA_R_16BF: return body(Bfloat16{});
    case CUDA_R_32F: return body(float{});
    case CUDA_R_64F: return body(double{});
    case CUDA_R_8I: return body(int8_t{});
    case CUDA_R_32I: return body(int32_t{});
    default: return;
  }
}

// Without F16C the compiler calls a function for each conversion, and this vectorizes.
float widened(Half half) {
  const uint32_t bits = std::bit_cast<uint16_t>(half);
  const uint32_t magnitude = bits & 0x7fff;
  const float subnormal = static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F;
  const uint32_t rebias = magnitude >= 0x7c00 ? 224 : 112;
  const uint32_t wide =
      magnitude < 0x400 ? std::bit_cast<uint32_t>(subnormal) : (magnitude << 13) + (rebias << 23);
  return std::bit_cast<float>(wide | (bits & 0x8000) << 16);
}

float widened(Bfloat16 value) { return static_cast<float>(value); }

template <typename Part>
Part widened(Part value) {
  return value;
}

template <typename Part, typename Real>
Part narrowed(Real value) {
  if constexpr (std::is_integral_v<Part>) {
    constexpr Real least = sizeof(Part) == 1 ? -128 : -0x1p62;
    constexpr Real most = sizeof(Part) == 1 ? 127 : 0x1p62;
    return std::isnan(value) ? 0 : static_cast<Part>(std::llrint(std::clamp(value, least, most)));
  } else if constexpr (std::is_floating_point_v<Part>) {
    return static_cast<Part>(value);
  } else {
    return Part{static_cast<float>(value)};
  }
}

int64_t parts_in(cudaDataType type, int64_t count) { return has_two_parts(type) ? 2 * count : count; }

}  // namespace

cudaDataType real_type(cudaDataType type) {
  switch (type) {
    case CUDA_C_16F: return CUDA_R_16F;
    case CUDA_C_16BF: return CUDA_R_16BF;
    case CUDA_C_32F: return CUDA_R_32F;
    case CUDA_C_64F: return CUDA_R_64F;
    case CUDA_C_8I: return CUDA_R_8I;
    default: return type;
  }
}

bool has_two_parts(cudaDataType type) { return real_type(type) != type; }

bool is_floating(cudaDataType type) {
  return is_working_type(type) || type == CUDA_R_16F || type == CUDA_R_16BF;
}

size_t size_of(cudaDataType type) {
  size_t size = 0;
  with_part_type(type, [&](auto part) { size = sizeof part * parts_in(type, 1); });
  return size;
}

cudaDataType working_type(cudaDataType type) {
  if (type == CUDA_R_64F || type == CUDA_R_32I) return CUDA_R_64F;
  if (type == CUDA_C_64F) return type;
  return has_two_parts(type) ? CUDA_C_32F : CUDA_R_32F;
}

template <typename Real>
void widen(cudaDataType type, const std::byte* from, Real* to, int64_t count) {
  with_part_type(type, [=, parts = parts_in(type, count)](auto part) {
    for (int64_t index = 0; index < parts; ++index) {
      std::memcpy(&part, from + index * sizeof part, sizeof part);
      to[index] = static_cast<Real>(widened(part));
    }
  });
}

template <typename Real>
void narrow(cudaDataType type, const Real* from, std::byte* to, int64_t count) {
  with_part_type(type, [=, parts = parts_in(type, count)]<typename Part>(Part part) {
    for (int64_t index = 0; index < parts; ++index) {
      part = narrowed<Part>(from[index]);
      std::memcpy(to + index * sizeof part, &part, sizeof part);
    }
  });
}

template void widen(cudaDataType, const std::byte*, float*, int64_t);
template void widen(cudaDataType, const std::byte*, double*, int64_t);
template void narrow(cudaDataType, const float*, std::byte*, int64_t);
template void narrow(cudaDataType, const double*, std::byte*, int64_t);

DoubleComplex read_number(cudaDataType type, const std::byte* from) {
  std::array<double, 2> parts{};
  widen(type, from, parts.data(), 1);
  return {parts[0], parts[1]};
}

void write_number(cudaDataType type, DoubleComplex value, std::byte* to) {
  narrow(type, std::array{value.real(), value.imag()}.data(), to, 1);
}

}  // namespace opencudart::libraries
