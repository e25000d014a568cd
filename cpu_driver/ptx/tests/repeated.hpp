// Makes large PTX from small patterns.
#pragma once

#include <string>
#include <string_view>

namespace opencudart::cpu::testing {

// The pattern `count` times, with each # replaced by the time's number.
inline std::string repeated(std::string_view pattern, size_t count) {
  std::string text;
  if (pattern.find('#') == std::string_view::npos) {
    for (text = pattern; text.size() < pattern.size() * count;) text += text;
    return text.substr(0, pattern.size() * count);
  }
  for (size_t number = 0; number < count; ++number) {
    for (const char c : pattern) c == '#' ? text += std::to_string(number) : text += c;
  }
  return text;
}

}  // namespace opencudart::cpu::testing
