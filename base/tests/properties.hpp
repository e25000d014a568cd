// What must hold of each kind of value for any text at all. The fuzzer and the seeded test both check it.
#pragma once

#include <functional>
#include <stdexcept>
#include <tuple>

#include "base/settings/kinds.hpp"

namespace opencudart::settings::testing {

inline void hold(bool holds, const char* property) {
  if (!holds) throw std::logic_error{std::string{"it does not hold that "} + property};
}

// `meaning` turns a value into something to compare, and checks it on the way. Returns whether the text
// parses.
template <typename Kind, typename Meaning>
bool check_kind(const Kind& kind, const std::string& text, Meaning meaning) {
  const auto read = [&](const std::string& spelling) {
    const auto value = kind.parse(spelling);
    return value ? std::optional{meaning(*value)} : std::nullopt;
  };
  std::string shouted = text;
  for (char& c : shouted) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  const auto value = read(text);
  hold(read(" \t" + text + " \r\n") == value, "spaces around a value do not matter");
  hold(read(shouted) == value, "letter case does not matter");
  return value.has_value();
}

// Throws std::logic_error if a property does not hold. Returns how many kinds with a grammar accept the text.
inline int check_setting(std::string_view bytes) {
  const std::string text{bytes.substr(0, bytes.find('\0'))};  // The environment holds C strings.
  check_kind(Destination{OutputFormat::trace}, text,
             [](const Destination::Value& it) { return std::pair{it.place, folded(it.path)}; });
  check_kind(PathOr{"cpu"}, text,
             [](const PathOr::Value& it) { return std::pair{it.is_keyword, folded(it.path)}; });

  const auto count = [](int value) {
    hold(value >= 1 && value <= 64, "a count is within its bounds");
    return value;
  };
  const auto capability = [](int value) {
    hold(Capability::parse(std::to_string(value)) == value, "a capability reads back");
    return value;
  };
  const auto size = [](std::uint64_t value) {
    hold(Size::parse(std::to_string(value)) == value, "a size reads back");
    return value;
  };
  const auto filter = [](const NameFilter::Value& value) {
    return std::tuple{value.wanted, value.unwanted, value.admits("cudaMemcpyAsync")};
  };
  const auto failures = [](const Failures::Value& value) {
    std::string plain;
    for (const auto& [function, nth, repeats, error] : value) {
      hold(!function.empty() && nth >= 1, "a failure has a function and a turn");
      plain += folded(function) + ":" + std::to_string(nth) + (repeats ? "+" : "") +
               (error.empty() ? "" : ":") + folded(error) + ",";
    }
    hold(Failures::parse(plain).value_or(Failures::Value{}).size() == value.size(), "failures read back");
    return plain;
  };
  return check_kind(Switch{}, text, std::identity{}) + check_kind(Count{1, 64}, text, count) +
         check_kind(Capability{}, text, capability) + check_kind(Size{}, text, size) +
         check_kind(NameFilter{}, text, filter) + check_kind(Failures{}, text, failures);
}

}  // namespace opencudart::settings::testing
