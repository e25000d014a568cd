// Reads from bytes that may be damaged or cut short.
#pragma once

#include <cstdint>
#include <string_view>

namespace opencudart {

// As much of the range as there is.
inline std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
  return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view{};
}

// What lies past the end reads as zeros.
template <typename T>
T read_at(std::string_view bytes, uint64_t offset = 0) {
  T value{};
  slice(bytes, offset).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace opencudart
