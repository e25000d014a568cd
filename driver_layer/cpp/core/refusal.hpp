// How the API's own code fails: it throws an Error, which `attempt` turns into the call's Result.
#pragma once

#include <concepts>

#include "opencudart/driver/extent.hpp"
#include "opencudart/driver/result.hpp"

namespace opencudart::driver::detail {

template <typename Body>
auto attempt(const Body& body) -> Result<decltype(body())> {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return {};
    } else {
      return body();
    }
  } catch (const Error& error) {
    return error;
  }
}

// One piece of a message. It becomes text only if the message is needed.
class Word {
 public:
  Word(const char* text)
      : value_{text}, write_{[](const void* it) { return copy(static_cast<const char*>(it)); }} {}

  template <typename T>
  Word(const T& value)
      : value_{&value}, write_{[](const void* it) { return text_of(*static_cast<const T*>(it)); }} {}

  [[nodiscard]] std::string text() const { return write_(value_); }

 private:
  static std::string copy(const char* text);
  static std::string text_of(const std::string& text);
  static std::string text_of(const Extent& extent);
  static std::string text_of(const Offset& offset);
  static std::string text_of(std::integral auto number) { return std::to_string(number); }

  const void* value_;
  std::string (*write_)(const void*);
};

std::string sentence(std::initializer_list<Word> words);

// Fails a call before the driver sees it.
[[noreturn, gnu::cold]] void refuse(CUresult code, std::initializer_list<Word> reason);

template <typename... Words>
void require(bool condition, const Words&... reason) {
  if (!condition) refuse(CUDA_ERROR_INVALID_VALUE, {reason...});
}

// Arithmetic on the caller's sizes, which refuses what overflows.
std::size_t times(std::size_t left, std::size_t right);
std::size_t plus(std::size_t left, std::size_t right);

inline bool lies_within(std::size_t first, std::size_t count, std::size_t size) {
  return first <= size && count <= size - first;
}

template <std::integral Narrow>
Narrow narrow(std::integral auto value, const char* what) {
  require(std::in_range<Narrow>(value), what, " of ", value, " is out of range");
  return static_cast<Narrow>(value);
}

}  // namespace opencudart::driver::detail
