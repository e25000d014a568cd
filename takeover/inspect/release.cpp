#include "takeover/inspect/release.hpp"

#define XXH_INLINE_ALL
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <iterator>

#include "base/arch/linked_code.hpp"

namespace opencudart::takeover {
namespace {

constexpr std::string_view first_line = "opencudart static runtime 1\n";
constexpr size_t relocations_in_a_line = 32;

// Takes a record apart, word by word. After the first that is not as expected, it stays failed.
class Words {
 public:
  explicit Words(std::string_view record) : is_good_{record.starts_with(first_line)} {
    if (is_good_) rest_ = record.substr(first_line.size());
  }

  explicit operator bool() const { return is_good_; }

  std::string_view word() {
    const auto is_space = [](char c) { return c == ' ' || c == '\n'; };
    const auto* start = std::ranges::find_if_not(rest_, is_space);
    const auto* end = std::find_if(start, rest_.end(), is_space);
    rest_ = {end, rest_.end()};
    is_good_ = is_good_ && start != end;
    return {start, end};
  }

  void expect(std::string_view label) { is_good_ = word() == label && is_good_; }

  uint64_t number(int base = 10) {
    const std::string_view text = word();
    uint64_t value = 0;
    is_good_ = std::from_chars(text.begin(), text.end(), value, base).ptr == text.end() && is_good_;
    return value;
  }

 private:
  bool is_good_;
  std::string_view rest_;
};

std::optional<Release::Summary> read_summary(Words& words) {
  Release::Summary summary;
  words.expect("release");
  summary.name = words.word();
  words.expect("code");
  summary.size = words.number();
  summary.checksum = words.number(16);
  words.expect("landmark");
  summary.landmark = {words.number(), words.number(16)};
  return words && version_of_release(summary.name) ? std::optional{summary} : std::nullopt;
}

}  // namespace

uint64_t checksum_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::optional<Release::Summary> Release::parse_summary(std::string_view record) {
  Words words{record};
  return read_summary(words);
}

std::optional<Release> Release::parse(std::string_view record) {
  Words words{record};
  const std::optional<Summary> summary = read_summary(words);
  if (!summary) return std::nullopt;
  Release release{*summary};

  words.expect("functions");
  for (uint64_t left = words.number(); left != 0 && words; --left) {
    release.entry_points.push_back({std::string{words.word()}, words.number()});
    if (release.entry_points.back().address >= summary->size) return std::nullopt;
  }
  words.expect("relocations");
  uint64_t offset = 0;
  for (uint64_t left = words.number(); left != 0 && words; --left)
    release.relocations.push_back(offset += words.number());
  return words && !release.entry_points.empty() ? std::optional{std::move(release)} : std::nullopt;
}

std::string Release::record() const {
  std::string text{first_line};
  auto out = std::back_inserter(text);
  fmt::format_to(out, "release {}\ncode {} {:016x}\nlandmark {} {:016x}\nfunctions {}\n", summary.name,
                 summary.size, summary.checksum, summary.landmark.offset, summary.landmark.checksum,
                 entry_points.size());
  for (const auto& [name, address] : entry_points) fmt::format_to(out, "{} {}\n", name, address);

  fmt::format_to(out, "relocations {}", relocations.size());
  for (size_t index = 0; index < relocations.size(); ++index) {
    fmt::format_to(out, "{}{}", index % relocations_in_a_line == 0 ? '\n' : ' ',
                   relocations[index] - (index != 0 ? relocations[index - 1] : 0));
  }
  return text + '\n';
}

std::string Release::masked(std::string_view code) const {
  std::string copy{code};
  for (const uint64_t offset : relocations) {
    if (offset >= copy.size()) continue;
    const uint64_t start = offset - std::min(offset, arch::relaxed_before_relocation);
    const uint64_t end = std::min<uint64_t>(offset + arch::relaxed_from_relocation, copy.size());
    std::fill(copy.data() + start, copy.data() + end, '\0');
  }
  return copy;
}

std::optional<int> version_of_release(std::string_view name) {
  unsigned char major = 0;
  unsigned char minor = 0;
  const char* dot = std::from_chars(name.begin(), name.end(), major).ptr;
  if (dot == name.end() || *dot != '.' || name.find_first_not_of("0123456789.") != std::string_view::npos)
    return std::nullopt;
  if (std::from_chars(dot + 1, name.end(), minor).ec != std::errc{} || major == 0 || major > 64 || minor > 49)
    return std::nullopt;
  return major * 1000 + minor * 10;
}

bool is_api_name(std::string_view name) {
  // The compiler puts these into the program itself.
  if (name.starts_with("__cudaRegisterLinkedBinary")) return false;
  if (name.starts_with("__")) name.remove_prefix(2);
  // With a dot, it is a part that the compiler has split off: cudaMalloc.cold.
  return name.size() > 4 && name.starts_with("cuda") && name[4] >= 'A' && name[4] <= 'Z' &&
         name.find('.') == std::string_view::npos;
}

}  // namespace opencudart::takeover
