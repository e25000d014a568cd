#include "base/settings/kinds.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace opencudart::settings {
namespace {

constexpr std::array known_capabilities{50, 52, 53, 60, 61,  62,  70,  72,  75,  80, 86,
                                        87, 88, 89, 90, 100, 101, 103, 110, 120, 121};

std::optional<int> whole_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

bool is_name(std::string_view text, std::string_view also_allowed = {}) {
  return !text.empty() && std::ranges::all_of(folded(text), [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
           also_allowed.find(c) != std::string_view::npos;
  });
}

std::optional<Failures::Failure> parse_failure(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ":");
  if (parts.size() > 3 || !is_name(parts[0]) || (parts.size() == 3 && !is_name(parts[2])))
    return std::nullopt;
  std::string_view count = parts.size() > 1 ? parts[1] : "1";
  const bool repeats = count.ends_with('+');
  const int nth = whole_number(trimmed(count.substr(0, count.size() - (repeats ? 1 : 0)))).value_or(0);
  if (nth < 1) return std::nullopt;
  return Failures::Failure{std::string{parts[0]}, nth, repeats,
                           std::string{parts.size() == 3 ? parts[2] : ""}};
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  const size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

// ASCII only, because the host program owns the locale.
std::string folded(std::string_view text) {
  std::string result{trimmed(text)};
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    pieces.push_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::optional<std::string> Path::parse(std::string_view text) {
  return trimmed(text).empty() || Switch::parse(text) ? std::nullopt
                                                      : std::optional{std::string{trimmed(text)}};
}

std::string Path::expected() { return "a path"; }

std::optional<PathOr::Value> PathOr::parse(std::string_view text) const {
  if (folded(text) == keyword) return Value{.is_keyword = true};
  if (Switch::parse(text)) return std::nullopt;
  return Value{.path = std::string{trimmed(text)}};
}

std::string PathOr::expected() const { return fmt::format("a path or {}", keyword); }

std::optional<Destination::Value> Destination::parse(std::string_view text) const {
  const std::string word = folded(text);
  const std::optional<bool> is_on = Switch::parse(word);
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, word) != 0;
  };
  if (is_on == false || word == "none") return Value{Place::nowhere};

  Place place = Place::file;
  if (is_on || is_one_of({"stderr", "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2"}))
    place = Place::standard_error;
  if (is_one_of({"stdout", "-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"}))
    place = Place::standard_output;
  if (place != Place::file) return is_made_of_lines(format) ? std::optional{Value{place}} : std::nullopt;

  if (word.empty() || whole_number(word))
    return std::nullopt;  // It may be meant as a level, or a descriptor.
  return Value{Place::file, std::string{trimmed(text)}};
}

std::string Destination::expected() const {
  return is_made_of_lines(format) ? "a path, stderr, stdout or off"
                                  : fmt::format("a path for a file of the {}'s own", noun_for(format));
}

std::optional<bool> Switch::parse(std::string_view text) {
  const std::string word = folded(text);
  if (word == "1" || word == "on" || word == "true" || word == "yes") return true;
  if (word == "0" || word == "off" || word == "false" || word == "no") return false;
  return std::nullopt;
}

std::string Switch::expected() { return "1 or 0 (on, off, true, false, yes, no)"; }

std::optional<int> Count::parse(std::string_view text) const {
  const std::optional<int> value = Switch::parse(text) == false ? 0 : whole_number(trimmed(text));
  if (!value || *value < least || *value > most) return std::nullopt;
  return value;
}

std::string Count::expected() const { return fmt::format("a whole number from {} to {}", least, most); }

std::optional<EngineName::Value> EngineName::parse(std::string_view text) {
  const std::string word = folded(text);
  if (word == "auto") return Value::tiered;
  if (word == "interpreter") return Value::interpreter;
  if (word == "compiler" || word == "jit") return Value::compiler;
  return std::nullopt;
}

std::string EngineName::expected() { return "auto, interpreter or compiler"; }

std::optional<int> Capability::parse(std::string_view text) {
  const std::string word = folded(text);
  for (const int known : known_capabilities) {
    const int major = known / 10;
    const int minor = known % 10;
    for (const char* spelling : {"{}.{}", "{},{}", "{}{}", "sm_{}{}", "sm{}{}", "compute_{}{}"}) {
      if (word == fmt::format(fmt::runtime(spelling), major, minor)) return known;
    }
    if (minor == 0 && whole_number(word) == major) return known;
  }
  return std::nullopt;
}

std::string Capability::expected() {
  std::string list = "one of";
  for (const int known : known_capabilities) list += fmt::format(" {}.{}", known / 10, known % 10);
  return list;
}

std::optional<std::uint64_t> Size::parse(std::string_view text) {
  const std::string word = folded(text);
  const char* start = word.c_str() + (word.starts_with('+') ? 1 : 0);
  double number = 0;
  const auto [end, error] = std::from_chars(start, word.c_str() + word.size(), number);
  if (error != std::errc{}) return std::nullopt;

  std::string_view unit = trimmed(end);
  const size_t prefix = unit.empty() ? std::string_view::npos : std::string_view{"kmgt"}.find(unit.front());
  const bool scaled = prefix != std::string_view::npos;
  if (scaled) unit.remove_prefix(unit.substr(1).starts_with('i') ? 2 : 1);
  if (!unit.empty() && unit != "b" && unit != "byte" && unit != "bytes") return std::nullopt;

  const double bytes = number * static_cast<double>(1ULL << (scaled ? 10 * (prefix + 1) : 0));
  const bool fits = bytes >= 0 && bytes < 0x1p63;  // Not so a NaN.
  if (!fits) return std::nullopt;
  const auto whole = static_cast<std::uint64_t>(bytes);
  if (!scaled && static_cast<double>(whole) != bytes) return std::nullopt;  // "1.5" alone has lost its unit.
  return whole;
}

std::string Size::expected() { return "a size such as 512M, 2GiB or 1.5 GB, with no comma in the number"; }

bool NameFilter::Value::admits(std::string_view name) const {
  if (wanted.empty() && unwanted.empty()) return true;
  const std::string word = folded(name);
  const auto matches = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), word.c_str(), 0) == 0;
  };
  return (wanted.empty() || std::ranges::any_of(wanted, matches)) && std::ranges::none_of(unwanted, matches);
}

std::optional<NameFilter::Value> NameFilter::parse(std::string_view text) {
  Value filter;
  if (Switch::parse(text) == true || folded(text) == "all") return filter;
  for (std::string_view item : split(text, ",;| ")) {
    if (item.empty()) continue;
    const bool excluded = item.starts_with('!') || item.starts_with('-');
    if (excluded) item.remove_prefix(1);
    if (!is_name(item, "*?:")) return std::nullopt;
    (excluded ? filter.unwanted : filter.wanted)
        .push_back(is_name(item, ":") ? '*' + folded(item) + '*' : folded(item));
  }
  return filter;
}

std::string NameFilter::expected() {
  return "parts of function names, or patterns with * and ?, between commas; ! before one leaves it out";
}

std::optional<Failures::Value> Failures::parse(std::string_view text) {
  if (Switch::parse(text)) return std::nullopt;
  Value failures;
  for (const std::string_view item : split(text, ",;")) {
    if (item.empty()) continue;
    const auto failure = parse_failure(item);
    if (!failure) return std::nullopt;
    failures.push_back(*failure);
  }
  return failures.empty() ? std::nullopt : std::optional{failures};
}

std::string Failures::expected() {
  return "FUNCTION:N, FUNCTION:N+ or FUNCTION:N:ERROR with N from 1, such as cudaMalloc:3; commas between "
         "several";
}

}  // namespace opencudart::settings
