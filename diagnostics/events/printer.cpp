#include "diagnostics/events/printer.hpp"

#include <array>
#include <charconv>

namespace opencudart::diagnostics {
namespace {

// A trace is mostly numbers, and this is several times quicker than a format.
template <typename Integer>
void append_number(std::string& line, const char* prefix, Integer value, int base = 10) {
  std::array<char, 24> digits{};
  line.append(prefix).append(digits.data(),
                             std::to_chars(digits.begin(), digits.end(), value, base).ptr - digits.data());
}

}  // namespace

// The spelling ends in "values = {first, second, (Enum)2}]".
void detail::show_enumerator(std::string& line, const char* spelling, int number) {
  constexpr std::string_view opening = "values = {";
  std::string_view names = spelling;
  names.remove_prefix(names.find("values = ") + opening.size());
  for (int skipped = 0; skipped < number && !names.empty(); ++skipped) {
    names.remove_prefix(std::min(names.find(' '), names.size() - 1) + 1);
  }
  if (number < 0 || !(names.starts_with("cuda") || names.starts_with("CU")))
    return append_number(line, "", number);
  line += names.substr(0, names.find_first_of(",}>"));
}

void CommonValues::show(std::string& line, long long value) { append_number(line, "", value); }

void CommonValues::show(std::string& line, unsigned long value) { append_number(line, "", value); }

void CommonValues::show(std::string& line, float value) { append(line, "{}", value); }

void CommonValues::show(std::string& line, const char* value) {
  value != nullptr ? append(line, "\"{}\"", quotable(value)) : show_address(line, 0);
}

void CommonValues::show(std::string& line, dim3 value) {
  append_number(line, "", value.x);
  append_number(line, "x", value.y);
  append_number(line, "x", value.z);
}

void CommonValues::show_address(std::string& line, uintptr_t value) {
  if (value != 0) return append_number(line, "0x", value, 16);
  line += "null";
}

}  // namespace opencudart::diagnostics
