#include "driver_layer/cpp/core/refusal.hpp"

namespace opencudart::driver::detail {

std::string Word::copy(const char* text) { return text; }

std::string Word::text_of(const std::string& text) { return text; }

std::string Word::text_of(const Extent& extent) {
  return sentence({extent.width, " x ", extent.height, " x ", extent.depth});
}

std::string Word::text_of(const Offset& offset) {
  return sentence({"(", offset.x, ", ", offset.y, ", ", offset.z, ")"});
}

std::string sentence(std::initializer_list<Word> words) {
  std::string text;
  for (const Word& word : words) text += word.text();
  return text;
}

void refuse(CUresult code, std::initializer_list<Word> reason) { throw Error{code, sentence(reason)}; }

std::size_t times(std::size_t left, std::size_t right) {
  std::size_t product = 0;
  require(!__builtin_mul_overflow(left, right, &product), "a size of ", left, " times ", right, " overflows");
  return product;
}

std::size_t plus(std::size_t left, std::size_t right) {
  std::size_t sum = 0;
  require(!__builtin_add_overflow(left, right, &sum), "a size of ", left, " plus ", right, " overflows");
  return sum;
}

}  // namespace opencudart::driver::detail
