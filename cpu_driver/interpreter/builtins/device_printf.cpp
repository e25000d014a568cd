// Each conversion is taken apart and put together again, so that the host's printf sees only what is safe for
// it.
#include "cpu_driver/interpreter/builtins/device_printf.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "cpu_driver/interpreter/access.hpp"

namespace opencudart::cpu {
namespace {

class Printer {
 public:
  Printer(Warp& warp, unsigned lane, Address arguments, std::string& output)
      : warp_(warp), lane_(lane), next_argument_(arguments), output_(output) {}

  int print(std::string_view format) {
    for (rest_ = format; !rest_.empty();) {
      output_ += take(rest_.find('%'));
      if (!rest_.empty()) print_conversion();
    }
    return argument_count_;
  }

 private:
  static constexpr int widest = 1 << 16;

  std::string_view take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_any(std::string_view characters) { return take(rest_.find_first_not_of(characters)); }

  bool accept(char c) { return rest_.starts_with(c) && !take(1).empty(); }

  template <typename T>
  T argument() {
    const Address address = round_up(next_argument_, sizeof(T));
    next_argument_ = address + sizeof(T);
    ++argument_count_;
    T value;
    std::memcpy(&value, locate_bytes(warp_, lane_, address, sizeof value, 1, false), sizeof value);
    return value;
  }

  int take_number() {
    int number = 0;
    if (accept('*')) {
      number = argument<int>();
    } else {
      const std::string_view digits = take_any("0123456789");
      std::from_chars(digits.data(), digits.data() + digits.size(), number);
    }
    return std::clamp(number, -widest, widest);
  }

  void print_conversion() {
    const std::string_view whole = rest_;
    take(1);
    const std::string flags{take_any("-+ #0")};
    const int width = take_number();
    const int precision = accept('.') ? take_number() : -1;
    const std::string_view length = take_any("hlzjtL");
    const char kind = rest_.empty() ? '\0' : take(1)[0];

    const auto append = [&](std::string_view size, auto value) {
      const std::string format = '%' + flags + "*.*" + std::string{size} + kind;
      const size_t start = output_.size();
      output_.resize(start + std::max(std::snprintf(nullptr, 0, format.c_str(), width, precision, value), 0));
      std::snprintf(&output_[start], output_.size() - start + 1, format.c_str(), width, precision, value);
    };
    const auto is_one_of = [&](std::string_view kinds) { return kinds.find(kind) != std::string_view::npos; };
    if (is_one_of("diouxX")) {
      const bool is_short = length.empty() || length == "h" || length == "hh";
      is_short ? append(length, argument<int>()) : append("ll", argument<long long>());
    } else if (is_one_of("eEfFgGaA")) {
      append("", argument<double>());
    } else if (kind == 'c') {
      append("", argument<int>());
    } else if (kind == 'p') {
      append("", argument<void*>());
    } else if (kind == 's') {
      const auto text = argument<Address>();
      append("",
             (text == 0 ? "(null)" : read_string(warp_, lane_, text, precision < 0 ? SIZE_MAX : precision))
                 .c_str());
    } else {
      output_ += kind == '%' ? "%" : whole.substr(0, whole.size() - rest_.size());
    }
  }

  Warp& warp_;
  unsigned lane_;
  Address next_argument_;
  std::string& output_;
  std::string_view rest_;
  int argument_count_ = 0;
};

}  // namespace

std::string read_string(Warp& warp, unsigned lane, Address address, size_t most) {
  std::string text;
  while (text.size() < most) {
    const auto c = static_cast<char>(*locate_bytes(warp, lane, address + text.size(), 1, 1, false));
    if (c == '\0') break;
    text += c;
  }
  return text;
}

int device_printf(Warp& warp, unsigned lane, Address format, Address arguments, std::string& output) {
  if (format == 0) return -1;
  return Printer{warp, lane, arguments, output}.print(read_string(warp, lane, format));
}

}  // namespace opencudart::cpu
